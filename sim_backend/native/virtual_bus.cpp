#include "virtual_bus.h"

namespace softcrawl_sim {
namespace {

enum Instruction {
  kPing = 1,
  kRead = 2,
  kWrite = 3,
  kRegWrite = 4,
  kAction = 5,
  kFactoryReset = 6,
  kReboot = 8,
  kClear = 0x10,
  kSyncRead = 0x82,
  kSyncWrite = 0x83,
  kBulkRead = 0x92,
  kBulkWrite = 0x93,
};
constexpr int kBroadcast = 254;
constexpr uint8_t kHeader[] = {0xFF, 0xFF, 0xFD, 0x00};
constexpr Nanoseconds kGapNs = 100000000;
constexpr size_t kMaxPacket[] = {143, 1024};

// What follows the first `size` bytes of a packet, low byte first.
int check_value(int protocol, const uint8_t* packet, size_t size) {
  static const auto table = [] {
    std::array<uint16_t, 256> made;
    for (int i = 0; i < 256; ++i) {
      made[i] = i << 8;
      for (int bit = 0; bit < 8; ++bit) made[i] = made[i] << 1 ^ (made[i] & 0x8000 ? 0x8005 : 0);
    }
    return made;
  }();
  uint16_t value = 0;
  for (size_t i = protocol == 1 ? 2 : 0; i < size; ++i) {
    value = protocol == 1 ? value + packet[i] : value << 8 ^ table[value >> 8 ^ packet[i]];
  }
  return protocol == 1 ? ~value & 0xFF : value;
}

}  // namespace

void VirtualBus::send(Nanoseconds end, uint8_t byte, uint32_t baud) {
  if (baud != baud_ || end - last_ > kGapNs) heard_[0].clear(), heard_[1].clear();
  baud_ = baud;
  last_ = end;
  answers_.clear();  // whoever talks over an answer loses it
  taken_ = 0;
  if (cut) return;
  take(1, byte);
  take(2, byte);
}

uint8_t VirtualBus::take_answer(uint32_t baud) {
  const uint8_t value = answers_[taken_++].value;
  return baud == baud_ ? value : value ^ 0x5A;
}

void VirtualBus::take(int protocol, uint8_t byte) {
  Data& packet = heard_[protocol - 1];
  const size_t header = 2 * protocol, start = header + 1 + protocol;
  const bool third_ff = packet.size() == 2 && byte == 0xFF;
  if (third_ff) return;
  if (packet.size() < header && byte != kHeader[packet.size()]) {
    packet.assign(byte == 0xFF, 0xFF);
    return;
  }
  packet.push_back(byte);
  if (packet.size() < start) return;
  const size_t size = start + (protocol == 1 ? packet[3] : packet[5] | packet[6] << 8);
  if (size < start + 1 + protocol || size > kMaxPacket[protocol - 1]) return packet.clear();
  if (packet.size() < size) return;

  const size_t end = size - protocol;
  const int given = protocol == 1 ? packet[end] : packet[end] | packet[end + 1] << 8;
  const bool intact = given == check_value(protocol, packet.data(), end);
  if (tracing && intact) packets.emplace_back(last_ / 1e9 - size * 10.0 / baud_, packet);
  protocol_ = protocol;
  parameters_.clear();
  for (size_t i = start + 1; i < end; ++i) {
    const bool stuffing =
        protocol == 2 && i >= start + 3 && std::equal(kHeader, kHeader + 3, &packet[i - 3]);
    if (!stuffing) parameters_.push_back(packet[i]);
  }
  dispatch(packet[header], packet[start], intact);
  packet.clear();
}

void VirtualBus::dispatch(int id, int instruction, bool intact) {
  const bool everyone = id == kBroadcast;
  if (everyone && !intact) return;
  for (const auto& servo : servos) {
    if (!everyone && servo->id() != id) continue;
    if (!servo->hears(protocol_, baud_)) continue;
    servo->note_packet();
    if (everyone && instruction >= kSyncRead) continue;
    // The answer has the id, baud rate and return level from before the instruction.
    const int level = servo->return_level(), old_id = servo->id();
    data_.clear();
    const Refusal refusal = intact ? obey(*servo, instruction, &data_) : Refusal::kChecksum;
    const int level_needed = instruction == kPing ? 0 : instruction == kRead ? 1 : 2;
    if (everyone ? instruction == kPing && protocol_ == 2 : level >= level_needed) {
      answer(*servo, old_id, refusal, data_, !everyone);
    }
  }
  if (everyone && instruction >= kSyncRead) share_out(instruction);
}

VirtualBus::Refusal VirtualBus::obey(VirtualServo& servo, int instruction, Data* data) {
  const int size = parameters_.size(), wide = protocol_;
  switch (instruction) {
    case kPing:
      if (protocol_ == 2)
        data->assign(
            {uint8_t(servo.get(0, 1)), uint8_t(servo.get(1, 1)), uint8_t(servo.get(6, 1))});
      return Refusal::kNone;
    case kRead:
      return size == 2 * wide ? servo.read(word(0), word(wide), data) : Refusal::kLength;
    case kWrite:
      if (size <= wide) return Refusal::kLength;
      return servo.write(word(0), &parameters_[wide], size - wide);
    case kRegWrite:
      if (size <= wide) return Refusal::kLength;
      servo.hold_write(word(0), &parameters_[wide], size - wide);
      return Refusal::kNone;
    case kAction:
      return servo.act();
    case kFactoryReset: {
      const int keep = protocol_ == 2 && size == 1 ? parameters_[0] : 0xFF;
      servo.factory_reset(keep == 1 || keep == 2, keep == 2);
      return Refusal::kNone;
    }
    case kReboot:
      if (servo.is_ax()) return Refusal::kInstruction;
      servo.power_on();
      return Refusal::kNone;
    case kClear:
      if (protocol_ == 1 || parameters_ != Data{1, 'D', 'X', 'L', 0x22}) break;
      servo.clear_turns();
      return Refusal::kNone;
  }
  return Refusal::kInstruction;
}

// The instructions that give each servo its own part.
void VirtualBus::share_out(int instruction) {
  const bool sync = instruction == kSyncRead || instruction == kSyncWrite;
  const bool writing = instruction == kSyncWrite || instruction == kBulkWrite;
  const bool known = instruction == kSyncWrite || instruction == kBulkRead ||
                     (protocol_ == 2 && (sync || writing));
  const size_t size = parameters_.size(), wide = protocol_;
  const size_t head = sync ? 1 : 1 + 2 * wide;
  for (size_t at = sync ? 2 * wide : 2 - wide; known && at + head <= size;) {
    // Protocol 1.0's bulk read has its own order: count, id, address.
    const bool odd = !sync && protocol_ == 1;
    const int id = parameters_[at + odd];
    const int address = word(sync ? 0 : odd ? at + 2 : at + 1);
    const size_t count = word(sync ? wide : odd ? at : at + 3);
    at += head;
    if (writing) {
      if (at + count > size) return;
      for (const auto& servo : servos) {
        if (servo->id() == id && servo->hears(protocol_, baud_)) {
          servo->write(address, parameters_.data() + at, count);
        }
      }
      at += count;
      continue;
    }
    VirtualServo* servo = find(id);
    if (servo == nullptr || servo->is_ax() || servo->return_level() < 1) return;  // the rest wait
    data_.clear();
    const Refusal refusal = servo->read(address, count, &data_);
    answer(*servo, id, refusal, data_, false);
  }
}

VirtualServo* VirtualBus::find(int id) {
  for (const auto& servo : servos) {
    if (servo->id() == id && servo->hears(protocol_, baud_)) return servo.get();
  }
  return nullptr;
}

void VirtualBus::answer(VirtualServo& servo, int id, Refusal refusal, const Data& data,
                        bool collide) {
  if (servo.loses_one_answer_in > 0 && servo.reads % servo.loses_one_answer_in == 0) return;
  Data& out = status_;
  out.assign(kHeader, kHeader + 2 * protocol_);
  out.push_back(id);
  const size_t length_at = out.size();
  out.resize(length_at + protocol_);
  if (protocol_ == 2) out.push_back(0x55);
  out.push_back(servo.error_byte(refusal));
  for (const uint8_t byte : data) {
    out.push_back(byte);
    if (protocol_ == 2 && std::equal(kHeader, kHeader + 3, out.end() - 3)) out.push_back(0xFD);
  }
  const int length = out.size() - length_at;
  for (int i = 0; i < protocol_; ++i) out[length_at + i] = length >> 8 * i;
  const int check = check_value(protocol_, out.data(), out.size());
  for (int i = 0; i < protocol_; ++i) out.push_back(check >> 8 * i);

  // Two servos with one id pull the same wire.
  const size_t shared = collide ? std::min(answers_.size(), out.size()) : 0;
  for (size_t i = 0; i < shared; ++i) answers_[i].value &= out[i];
  const Nanoseconds byte_ns = 10000000000 / baud_;
  Nanoseconds end = (answers_.empty() ? last_ : answers_.back().end) + servo.return_delay();
  for (size_t i = shared; i < out.size(); ++i) {
    answers_.push_back({end += byte_ns, out[i]});
  }
}

}  // namespace softcrawl_sim
