// The computer's side of USB. It enumerates the board as Linux does, and gives up on one that
// answers wrongly, which then has no serial port.
#pragma once

#include <deque>

#include "usb_block.h"
#include "wires.h"

namespace softcrawl_sim {

class UsbHost {
 public:
  using Data = UsbBlock::Data;
  using Reply = UsbBlock::Reply;

  // A program opens or closes the port, or sets its baud rate.
  void set_line(bool open, uint32_t baud) {
    if (configured_ && baud != baud_) requests_.push_back(line_coding(baud));
    if (configured_ && open != open_) requests_.push_back(control_lines(open));
    open_ = open;
    baud_ = baud;
  }

  // One frame, of a millisecond.
  void frame(Nanoseconds now, bool attached, UsbBlock& block, Wires& wires) {
    if (!attached || failed_) {
      requests_.clear();
      configured_ = enumerating_ = false;
      failed_ &= attached;
    } else if (!enumerating_) {
      enumerate();
    } else if (pause_ms_ > 0) {
      --pause_ms_;
    } else if (!requests_.empty()) {
      transfer(block);
    } else {
      carry(now, block, wires);
    }
    while (!configured_ && wires.serial_waiting()) wires.serial_take(now);
  }

 private:
  enum class Stage { kSetup, kData, kStatus };
  struct Request {
    Data setup = {}, data = {};  // no setup is a bus reset
    int expected = -1;           // the size of its answer; -2 for a stall
  };

  static Request get(uint8_t type, uint8_t index, uint8_t length, int expected) {
    return {{0x80, 6, index, type, 0, 0, length, 0}, {}, expected};
  }
  static Request control_lines(bool open) {
    return {{0x21, 0x22, uint8_t(open * 3), 0, 0, 0, 0, 0}};
  }
  static Request line_coding(uint32_t baud) {
    return {{0x21, 0x20, 0, 0, 0, 0, 7, 0},
            {uint8_t(baud), uint8_t(baud >> 8), uint8_t(baud >> 16), 0, 0, 0, 8}};
  }

  void enumerate() {
    enumerating_ = true;
    pause_ms_ = 100;
    stage_ = Stage::kSetup;
    waited_ms_ = 0;
    requests_ = {{},
                 get(1, 0, 64, 18),
                 {},
                 {{0x00, 5, 9, 0, 0, 0, 0, 0}},
                 get(1, 0, 18, 18),
                 get(6, 0, 10, -2),
                 get(2, 0, 9, 9),
                 get(2, 0, 255, -1),
                 get(3, 0, 255, 4),
                 get(3, 2, 255, -1),
                 get(3, 1, 255, -1),
                 {{0x00, 9, 1, 0, 0, 0, 0, 0}},
                 line_coding(9600)};
  }

  void transfer(UsbBlock& block) {
    const Request& request = requests_.front();
    if (request.setup.empty()) {
      block.bus_reset();
      address_ = 0;
      pause_ms_ = 20;
      return requests_.pop_front();
    }
    const bool reading = request.setup[0] & 0x80;
    const size_t length = request.setup[6];
    for (Reply reply = Reply::kAck; reply == Reply::kAck;) {
      const Stage stage = stage_;
      if (stage == Stage::kSetup) {
        reply = block.setup(address_, request.setup);
        answer_.clear();
        toggle_ = true;
      } else if (reading == (stage == Stage::kData)) {
        bool toggle;
        reply = block.in(address_, 0, &toggle, &packet_);
        if (reply == Reply::kAck) {
          failed_ |= toggle != (stage == Stage::kStatus || std::exchange(toggle_, !toggle_));
          answer_.insert(answer_.end(), packet_.begin(), packet_.end());
          if (packet_.size() == 64 && answer_.size() < length) continue;
        }
      } else {
        reply = block.out(address_, 0, true, stage == Stage::kData ? request.data : Data());
      }
      if (reply == Reply::kStall || (reply == Reply::kAck && stage == Stage::kStatus)) {
        return finish(reply == Reply::kStall);
      }
      if (reply == Reply::kAck)
        stage_ = stage == Stage::kSetup && length ? Stage::kData : Stage::kStatus;
      // Silence gets three tries, and "not yet" 50 ms.
      waited_ms_ = reply == Reply::kAck ? 0 : waited_ms_ + (reply == Reply::kNone ? 20 : 1);
    }
    failed_ |= waited_ms_ > 50 && !configured_;
  }

  void finish(bool stalled) {
    const Request request = requests_.front();
    requests_.pop_front();
    stage_ = Stage::kSetup;
    const int size = stalled ? -2 : answer_.size();
    failed_ |=
        request.expected == -1 ? stalled || size > request.setup[6] : size != request.expected;
    if (request.setup[1] == 5) address_ = request.setup[2], pause_ms_ = 2;
    if (request.setup[1] == 6 && request.setup[3] == 2 && size > 9) find_endpoints();
    if (request.setup[1] != 9) return;
    configured_ = true;
    in_toggle_ = out_toggle_ = false;
    unsent_.clear();
    if (!open_) return;
    requests_.push_back(control_lines(true));
    if (baud_ != 1200) requests_.push_back(line_coding(baud_));
  }

  void find_endpoints() {
    failed_ |= answer_[2] != answer_.size();
    for (size_t at = 0; at + 3 < answer_.size() && answer_[at] > 0; at += answer_[at]) {
      if (answer_[at + 1] != 5 || answer_[at + 3] != 2) continue;
      (answer_[at + 2] & 0x80 ? in_number_ : out_number_) = answer_[at + 2] & 0xF;
    }
  }

  void carry(Nanoseconds now, UsbBlock& block, Wires& wires) {
    if (unsent_.empty()) {
      while (unsent_.size() < 64 && wires.serial_waiting())
        unsent_.push_back(wires.serial_take(now));
    }
    if (!unsent_.empty() && block.out(address_, out_number_, out_toggle_, unsent_) == Reply::kAck) {
      out_toggle_ = !out_toggle_;
      unsent_.clear();
    }
    bool toggle;
    if (!open_ || block.in(address_, in_number_, &toggle, &packet_) != Reply::kAck) return;
    if (toggle != in_toggle_) return;
    in_toggle_ = !in_toggle_;
    // A read ends only on a short packet, or when its buffer is full.
    unread_.insert(unread_.end(), packet_.begin(), packet_.end());
    if (packet_.size() == 64 && unread_.size() < 128) return;
    for (const uint8_t byte : unread_) wires.serial_send(byte);
    unread_.clear();
  }

  bool open_ = true;
  uint32_t baud_ = 115200;
  bool enumerating_ = false, configured_ = false, failed_ = false;
  std::deque<Request> requests_;
  Stage stage_ = Stage::kSetup;
  int address_ = 0, pause_ms_ = 0, waited_ms_ = 0, in_number_ = 0, out_number_ = 0;
  bool toggle_ = false, in_toggle_ = false, out_toggle_ = false;
  Data answer_, packet_, unsent_, unread_;
};

}  // namespace softcrawl_sim
