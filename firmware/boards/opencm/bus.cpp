// The Dynamixel bus on USART1. A pin turns two buffers round, so the board hears no echo.
#include "hardware.h"
#include "opencm.h"
#include "worm/servos.h"

namespace softcrawl {
namespace {

using chip::reg;

constexpr chip::Pin kTransmit = {chip::kPortB, 5}, kOut = {chip::kPortB, 6},
                    kIn = {chip::kPortB, 7};
// In SR, and their interrupts in CR1.
enum : uint32_t { kOverrun = 0x08, kReceived = 0x20, kAllSent = 0x40, kRoom = 0x80 };
constexpr uint32_t kEnabled = 0x200C;
constexpr uint32_t kListening = kEnabled | kReceived;

opencm::Ring<256> received;
const uint8_t* volatile next;
const uint8_t* volatile end;
volatile bool sending;

void set_baud(uint32_t baud) { reg(chip::kUsartBrr) = (72000000 + baud / 2) / baud; }

void await(uint32_t flag) {
  while (!(reg(chip::kUsartSr) & flag)) {
  }
}

}  // namespace

void opencm::begin_bus() {
  reg(chip::kAfioMapr) =
      0x02000004;  // USART1 on PB6 and PB7, and SWD kept. It cannot be read back.
  kTransmit.set_up(chip::Pin::kFastOutput, false);
  kIn.set_up(chip::Pin::kPulledInput, true);  // it floats while the board sends
  set_baud(kServoBauds[0]);
  reg(chip::kUsartCr1) = kListening;
  kOut.set_up(chip::Pin::kAlternate, true);
  reg(chip::kNvicIser + 4) = 1u << (37 - 32);
}

void opencm::on_bus() {
  const uint32_t status = reg(chip::kUsartSr);
  if (status & (kReceived | kOverrun)) received.put(reg(chip::kUsartDr));
  if (!sending) return;
  if (next != end) {
    if (!(status & kRoom)) return;
    reg(chip::kUsartDr) = *next;
    next = next + 1;
    if (next == end) reg(chip::kUsartCr1) = kListening | kAllSent;
  } else if (status & kAllSent) {
    kTransmit.write(false);
    reg(chip::kUsartCr1) = kListening;
    sending = false;
  }
}

void opencm::halt_servos() {
  // A packet that was cut short would swallow the first of ours.
  asm volatile("cpsid i" ::: "memory");
  for (; sending && next != end; next = next + 1) {
    chip::feed_watchdog();
    await(kRoom);
    reg(chip::kUsartDr) = *next;
  }
  for (uint8_t round = 0; round < 3; ++round) {
    for (const uint32_t baud : kServoBauds) {
      chip::feed_watchdog();
      await(kAllSent);
      set_baud(baud);
      kTransmit.write(true);
      for (const uint8_t byte : kHaltPackets) {
        await(kRoom);
        reg(chip::kUsartDr) = byte;
      }
    }
  }
  await(kAllSent);
  kTransmit.write(false);
}

namespace hw {

void bus_begin(uint32_t baud) { set_baud(baud); }

void bus_send(const uint8_t* data, uint16_t size) {
  asm volatile("" ::: "memory");  // the interrupt reads the bytes
  next = data;
  end = data + size;
  sending = true;
  kTransmit.write(true);
  reg(chip::kUsartCr1) = kListening | kRoom;
}

bool bus_sending() { return sending; }
int16_t bus_read() { return received.take(); }

}  // namespace hw
}  // namespace softcrawl
