// A USB serial port (CDC-ACM). It is polled once a pass, so none of it runs in an interrupt: the
// block answers "not yet" by itself, and the tightest deadline, a new address, is 2 ms.
#include <string.h>

#include "hardware.h"
#include "opencm.h"
#include "usb_block.h"

namespace softcrawl {
namespace opencm {
namespace {

using chip::reg;

constexpr Endpoint kControl(0, 0x3220, 0x080, 0x040), kToHost(1, 0x0021, 0x0C0, 0),
    kNotices(2, 0x0622, 0x100, 0), kFromHost(3, 0x3003, 0, 0x110);

// clang-format off
// ROBOTIS's id, FFF1:FF48, so that its udev rule and its Windows driver apply.
const uint8_t kDevice[] = {18, 1, 0x00, 0x02, 2, 0, 0, kPacketBytes, 0xF1, 0xFF, 0x48, 0xFF,
                           0x00, 0x02, 1, 2, 0, 1};
const uint8_t kConfiguration[] = {
    9, 2, 67, 0, 2, 1, 0, 0x80, 50,
    9, 4, 0, 0, 1, 2, 2, 1, 0,          // the control interface
    5, 0x24, 0, 0x10, 0x01,
    5, 0x24, 1, 0, 1,
    4, 0x24, 2, 2,
    5, 0x24, 6, 0, 1,
    7, 5, 0x82, 3, 8, 0, 255,
    9, 4, 1, 0, 2, 10, 0, 0, 0,         // the data interface
    7, 5, 0x03, 2, kPacketBytes, 0, 0,
    7, 5, 0x81, 2, kPacketBytes, 0, 0};
// clang-format on
const char16_t* const kStrings[] = {u"\u0409", u"softcrawl", u"softcrawl worm"};

struct Request {
  uint16_t kind;  // bRequest, then bmRequestType
  uint16_t value, index, length;
};
enum Kind : uint16_t {
  kDeviceStatus = 0x0080,
  kInterfaceStatus = 0x0081,
  kEndpointStatus = 0x0082,
  kClearHalt = 0x0102,
  kSetHalt = 0x0302,
  kSetAddress = 0x0500,
  kGetDescriptor = 0x0680,
  kGetConfiguration = 0x0880,
  kSetConfiguration = 0x0900,
  kGetInterface = 0x0A81,
  kSetInterface = 0x0B01,
  kSetLineCoding = 0x2021,
  kGetLineCoding = 0x21A1,
  kSetControlLines = 0x2221,
  kSendBreak = 0x2321,
};

Request request;
uint8_t answer[sizeof(kConfiguration)];
uint8_t answer_size, answer_sent;
bool answer_open;  // another packet is due, if only an empty one
uint8_t line_coding[7] = {0x00, 0xC2, 0x01, 0x00, 0, 0, 8};
uint8_t configuration;
bool just_opened;

Ring<128> input;
Ring<1024> output;
bool last_packet_full;

void send_answer() {
  const uint8_t left = answer_size - answer_sent, size = left < kPacketBytes ? left : kPacketBytes;
  kControl.write(answer + answer_sent, size);
  answer_sent += size;
  answer_open = size == kPacketBytes && answer_sent < request.length;
}

bool begin_answer(const void* data = nullptr, uint8_t size = 0) {
  if (size > 0) memmove(answer, data, size);
  answer_size = size < request.length ? size : request.length;
  answer_sent = 0;
  send_answer();
  return true;
}

bool describe(uint8_t type, uint8_t index) {
  if (type == 1) return begin_answer(kDevice, sizeof(kDevice));
  if (type == 2) return begin_answer(kConfiguration, sizeof(kConfiguration));
  if (type != 3 || index > 2) return false;
  uint8_t size = 2;
  for (const char16_t* letter = kStrings[index]; *letter; size += 2)
    memcpy(answer + size, letter++, 2);
  answer[0] = size;
  answer[1] = type;
  return begin_answer(answer, size);
}

void configure(uint8_t value) {
  configuration = value;
  const Endpoint endpoints[] = {kToHost, kNotices, kFromHost};
  for (const Endpoint& endpoint : endpoints) value != 0 ? endpoint.open() : endpoint.close();
  input.clear();
  output.clear();
}

bool endpoint_request() {
  const bool in = request.index & 0x80;
  const Endpoint* endpoint = request.index == 0x81   ? &kToHost
                             : request.index == 0x82 ? &kNotices
                             : request.index == 0x03 ? &kFromHost
                                                     : nullptr;
  const uint16_t halted = endpoint && (in ? endpoint->in() : endpoint->out()) == Endpoint::kStall;
  if (request.kind == kEndpointStatus) return begin_answer(&halted, 2);
  if (endpoint == nullptr || configuration == 0) return false;
  if (request.kind == kClearHalt) {
    endpoint->open();
  } else {
    in ? endpoint->set_in(Endpoint::kStall) : endpoint->set_out(Endpoint::kStall);
  }
  return begin_answer();
}

// False for a request that is to be refused.
bool obey() {
  const uint16_t zero = 0;
  switch (request.kind) {
    case kGetDescriptor:
      return describe(request.value >> 8, request.value);
    case kDeviceStatus:
    case kInterfaceStatus:
    case kGetInterface:
      return begin_answer(&zero, 2);
    case kEndpointStatus:
    case kClearHalt:
    case kSetHalt:
      return endpoint_request();
    case kGetConfiguration:
      return begin_answer(&configuration, 1);
    case kSetConfiguration:
      if (request.value > 1) return false;
      configure(request.value);
      return begin_answer();
    case kGetLineCoding:
      return begin_answer(line_coding, sizeof(line_coding));
    case kSetLineCoding:
      return request.length == sizeof(line_coding);  // its data comes next
    case kSetControlLines:
      just_opened = true;
      return begin_answer();
    case kSetInterface:
      return request.value == 0 && begin_answer();
    case kSetAddress:
    case kSendBreak:
      return begin_answer();
    default:
      return false;
  }
}

void poll_control() {
  if (kControl.take_sent()) {
    // The address changes only once the request has been answered under the old one.
    if (request.kind == kSetAddress) reg(chip::kUsbDaddr) = 0x80 | request.value;
    if (answer_open && !kControl.received()) send_answer();
  }
  if (!kControl.received()) return;
  const bool setup = kControl.received_setup();
  uint8_t data[kPacketBytes];
  const uint8_t size = kControl.read(data);
  if (setup) {
    memcpy(&request, data, sizeof(request));
    answer_open = false;
    if (!obey()) {
      kControl.set_in(Endpoint::kStall);
      return kControl.set_out(Endpoint::kStall);
    }
  } else if (request.kind == kSetLineCoding && size == sizeof(line_coding)) {
    memcpy(line_coding, data, size);
    begin_answer();
    if (memcmp(data, "\xB0\x04\0\0", 4) == 0) enter_bootloader();  // 1200 baud
  }
  kControl.set_out(Endpoint::kValid);
}

void poll_data() {
  uint8_t data[kPacketBytes];
  if (kFromHost.received() && input.room() >= kPacketBytes) {
    const uint8_t size = kFromHost.read(data);
    kFromHost.set_out(Endpoint::kValid);
    // As ROBOTIS's uploader asks for it.
    if (just_opened && size >= 4 && memcmp(data, "CM9X", 4) == 0) enter_bootloader();
    just_opened = false;
    for (uint8_t i = 0; i < size; ++i) input.put(data[i]);
  }
  // A burst that ends on a full packet needs an empty one, or the host may hold it back.
  if ((output.size() > 0 || last_packet_full) && kToHost.in() == Endpoint::kNak) {
    uint8_t size = 0;
    while (size < kPacketBytes && output.size() > 0) data[size++] = output.take();
    kToHost.take_sent();
    kToHost.write(data, size);
    last_packet_full = size == kPacketBytes;
  }
}

}  // namespace

void begin_usb() {
  reg(chip::kRccApb1Enr) |= 1u << 23;
  reg(chip::kUsbCntr) = 1;
  for (const uint32_t start_us = hw::now_us(); hw::now_us() - start_us < 3;) {
  }
  reg(chip::kUsbCntr) = 0;
  reg(chip::kUsbIstr) = 0;
  kUsbDetach.write(false);
}

void poll_usb() {
  constexpr uint32_t kBusReset = 1u << 10;
  if (reg(chip::kUsbIstr) & kBusReset) {
    reg(chip::kUsbIstr) = 0xFFFF & ~kBusReset;
    reg(chip::kUsbBtable) = 0;
    configure(0);
    request = {};
    kControl.open();
    reg(chip::kUsbDaddr) = 0x80;
  }
  poll_control();
  if (configuration != 0) poll_data();
}

bool usb_has_input() { return input.size() > 0; }

}  // namespace opencm

namespace hw {

int16_t serial_read() { return opencm::input.take(); }
uint8_t serial_room() { return opencm::output.room() < 255 ? opencm::output.room() : 255; }
void serial_write(uint8_t byte) { opencm::output.put(byte); }

}  // namespace hw
}  // namespace softcrawl
