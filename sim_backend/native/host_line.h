// A servo bus that Python carries: to a USB adapter and real servos.
#pragma once

#include <deque>
#include <string>

#include "wires.h"

namespace softcrawl_sim {

class HostLine final : public ServoLine {
 public:
  void send(Nanoseconds, uint8_t byte, uint32_t new_baud) override {
    baud = new_baud;
    sent.push_back(byte);
  }
  Nanoseconds next_answer() const override { return answers.empty() ? kNever : 0; }
  uint8_t take_answer(uint32_t) override {
    const uint8_t byte = answers.front();
    answers.pop_front();
    return byte;
  }

  uint32_t baud = 0;
  std::string sent;
  std::deque<uint8_t> answers;
};

}  // namespace softcrawl_sim
