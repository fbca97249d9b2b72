// The chip's USB block: endpoint registers, in which some bits toggle, and its packet memory.
#pragma once

#include "stm32f103.h"

namespace softcrawl {
namespace opencm {

constexpr uint8_t kPacketBytes = 64;

class Endpoint {
 public:
  enum State : uint32_t { kDisabled, kStall, kNak, kValid };

  constexpr Endpoint(uint8_t number, uint16_t initial, uint16_t in_buffer, uint16_t out_buffer)
      : number_(number), initial_(initial), in_buffer_(in_buffer), out_buffer_(out_buffer) {}

  // Back to DATA0, with nothing under way.
  void open() const {
    table(0) = in_buffer_;
    table(1) = 0;
    table(2) = out_buffer_;
    table(3) = 0x8400;  // room for 64 bytes
    control() = (control() & 0x7070) ^ initial_;
  }
  void close() const { control() = control() & 0x7070; }

  void set_in(State state) const { control() = ((control() & 0x073F) ^ state << 4) | 0x8080; }
  void set_out(State state) const { control() = ((control() & 0x370F) ^ state << 12) | 0x8080; }
  State in() const { return static_cast<State>(control() >> 4 & 3); }
  State out() const { return static_cast<State>(control() >> 12 & 3); }

  bool received() const { return control() & 0x8000; }
  bool received_setup() const { return control() & 0x0800; }
  // It takes no more until `set_out(kValid)`.
  uint8_t read(uint8_t* data) const {
    control() = (control() & 0x070F) | 0x0080;
    const uint8_t size = (table(3) & 0x3FF) < kPacketBytes ? table(3) : kPacketBytes;
    for (uint8_t i = 0; i < size; ++i) data[i] = memory(out_buffer_ + (i & ~1)) >> i % 2 * 8;
    return size;
  }

  // True once for each packet that the host has taken.
  bool take_sent() const {
    if (!(control() & 0x0080)) return false;
    control() = (control() & 0x070F) | 0x8000;
    return true;
  }
  void write(const uint8_t* data, uint8_t size) const {
    for (uint8_t i = 0; i < size; i += 2) {
      memory(in_buffer_ + i) = data[i] | (i + 1 < size ? data[i + 1] << 8 : 0);
    }
    table(1) = size;
    set_in(kValid);
  }

 private:
  // Each 16 bits of it lie in 32 of the address space.
  static volatile uint32_t& memory(uint16_t offset) {
    return chip::reg(chip::kUsbMemory + 2 * offset);
  }
  volatile uint32_t& table(uint8_t field) const { return memory(8 * number_ + 2 * field); }
  volatile uint32_t& control() const { return chip::reg(chip::kUsbEp + 4 * number_); }

  uint8_t number_;
  uint16_t initial_, in_buffer_, out_buffer_;
};

}  // namespace opencm
}  // namespace softcrawl
