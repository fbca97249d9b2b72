#include "bmp280.h"

#include <string.h>

#include "hardware.h"

namespace softcrawl {
namespace {

enum Register : uint8_t {
  kCalibrationRegister = 0x88,
  kIdRegister = 0xD0,
  kResetRegister = 0xE0,
  kStatusRegister = 0xF3,
  kControlRegister = 0xF4,
  kConfigRegister = 0xF5,
};

// Normal mode, no oversampling, no filter, least standby: a conversion every 6.9 ms at worst.
// A filter's lag would become overshoot in a bang-bang loop.
constexpr uint8_t kControl = 0x27;
constexpr uint8_t kConfig = 0x00;
constexpr uint32_t kPeriodUs = 8000;

// One burst from 0xF4 gives the set-up, which shows a reset, and the six data bytes.
constexpr uint8_t kDataOffset = 3;
constexpr uint8_t kBurstSize = 9;
constexpr int32_t kRawAfterReset = 0x80000;

constexpr uint32_t kTransferLimitUs = ms_to_us(10);
constexpr uint32_t kRetryUs = ms_to_us(100);
constexpr int32_t kWildPa = 1000;
constexpr uint8_t kFrozenRepeats = 40;

// A good reading takes one strike back. Three bad ones in a row fail, and so does one in eight.
constexpr uint8_t kStrike = 8;
constexpr uint8_t kStrikeLimit = 3 * kStrike;

int32_t raw_value(const uint8_t* bytes) {
  return int32_t{bytes[0]} << 12 | int32_t{bytes[1]} << 4 | bytes[2] >> 4;
}

int32_t median(int32_t a, int32_t b, int32_t c) {
  const int32_t low = a < b ? a : b;
  const int32_t high = a < b ? b : a;
  return c < low ? low : c > high ? high : c;
}

constexpr float half_to_the(int power) { return power == 0 ? 1 : half_to_the(power - 1) / 2; }
template <int kPower>
float scaled(float value) {
  constexpr float kFactor = half_to_the(kPower);
  return value * kFactor;
}

}  // namespace

// The data sheet's polynomials. In 32-bit floats they are right to 0.1 Pa.
Bmp280Reading bmp280_compensate(const Bmp280Calibration& cal, int32_t raw_t, int32_t raw_p) {
  const float x = scaled<4>(raw_t - 16 * int32_t{cal.t1});
  const float fine = scaled<10>(x * (cal.t2 + scaled<16>(cal.t3 * x)));
  const float v = fine * 0.5f - 64000;
  const float drift = scaled<13>(v * (cal.p5 + scaled<16>(cal.p6 * v)));
  const float sensitivity = cal.p1 * (1 + scaled<34>(v * (cal.p2 + scaled<19>(cal.p3 * v))));
  const float q = 6250 * ((0x100000 - raw_p - 16 * int32_t{cal.p4}) - drift) / sensitivity;
  const float bend = scaled<19>(q * (cal.p8 + scaled<16>(cal.p9 * q)));
  return {fine * (1.0f / 5120), q + (scaled<4>(cal.p7) + bend)};
}

void Bmp280::attach(uint8_t address) {
  if (address == address_) return;
  if (transferring_) hw::i2c_recover();
  *this = Bmp280();
  address_ = address;
  go_to(Step::kIdentify, hw::now_us());
}

bool Bmp280::poll(uint32_t now_us, bool air_moving) {
  if (!transferring_) {
    if (step_ == Step::kOff || !reached(now_us, next_us_)) return false;
    begin_transfer();
    transferring_ = true;
    transfer_deadline_us_ = now_us + kTransferLimitUs;
    return false;
  }

  const hw::I2c status = hw::i2c_status();
  if (status == hw::I2c::kBusy && !reached(now_us, transfer_deadline_us_)) return false;
  transferring_ = false;
  next_us_ += kPeriodUs;
  if (status == hw::I2c::kBusy) {
    hw::i2c_recover();
    go_to(step_, now_us);
    strike(Fault::kI2CStuck, kStrike, now_us);
  } else if (status == hw::I2c::kFailed) {
    strike(Fault::kSensorAbsent, kStrike, now_us);
  } else if (finish_transfer(now_us)) {
    const bool same = memcmp(last_data_, buffer_ + kDataOffset, sizeof(last_data_)) == 0;
    memcpy(last_data_, buffer_ + kDataOffset, sizeof(last_data_));
    repeats_ = same ? repeats_ + air_moving : 0;
    if (repeats_ >= kFrozenRepeats) fail(Fault::kSensorFrozen, now_us);
    return absolute_pa_ != 0;
  }
  return false;
}

void Bmp280::describe(Health* health) const {
  health->readings = readings_;
  health->rejected_readings = rejected_;
  health->temperature_cdeg = temperature_cdeg_;
}

void Bmp280::begin_transfer() {
  const auto read = [this](uint8_t first, uint8_t size) {
    buffer_[0] = first;
    hw::i2c_begin(address_, buffer_, 1, size);
  };
  switch (step_) {
    case Step::kIdentify:
      return read(kIdRegister, 1);
    case Step::kReset:
      buffer_[0] = kResetRegister;
      buffer_[1] = 0xB6;
      return hw::i2c_begin(address_, buffer_, 2, 0);
    case Step::kAwaitCopy:
      return read(kStatusRegister, 1);
    case Step::kCalibrate:
      return read(kCalibrationRegister, sizeof(calibration_));
    case Step::kConfigure:
      // In this order: the chip may ignore its configuration once it runs.
      buffer_[0] = kConfigRegister;
      buffer_[1] = kConfig;
      buffer_[2] = kControlRegister;
      buffer_[3] = kControl;
      return hw::i2c_begin(address_, buffer_, 4, 0);
    default:
      return read(kControlRegister, kBurstSize);
  }
}

bool Bmp280::finish_transfer(uint32_t now_us) {
  switch (step_) {
    case Step::kIdentify:
      chip_id_ = buffer_[0];
      if ((chip_id_ >= 0x56 && chip_id_ <= 0x58) || chip_id_ == 0x60) {
        go_to(Step::kReset, now_us);
      } else {
        fail(Fault::kSensorUnknown, now_us);
      }
      return false;
    case Step::kReset:
      go_to(Step::kAwaitCopy, now_us + ms_to_us(3));
      return false;
    case Step::kAwaitCopy:
      if (buffer_[0] & 1) {
        strike(Fault::kSensorCalibration, kStrike, now_us);
      } else {
        go_to(Step::kCalibrate, now_us);
      }
      return false;
    case Step::kCalibrate:
      memcpy(&calibration_, buffer_, sizeof(calibration_));
      // Bosch's windows for these two words. Working parts fall outside its window for T3.
      if (calibration_.t1 >= 19000 && calibration_.t1 <= 35000 && calibration_.p1 >= 30000 &&
          calibration_.p1 <= 42000) {
        go_to(Step::kConfigure, now_us);
      } else {
        fail(Fault::kSensorCalibration, now_us);
      }
      return false;
    case Step::kConfigure:
      go_to(Step::kSample, now_us + kPeriodUs);
      return false;
    default:
      return take_sample(now_us);
  }
}

bool Bmp280::take_sample(uint32_t now_us) {
  const int32_t raw_p = raw_value(buffer_ + kDataOffset);
  const int32_t raw_t = raw_value(buffer_ + kDataOffset + 3);
  if (buffer_[0] != kControl) {
    strike(buffer_[0] == 0xFF ? Fault::kSensorImplausible : Fault::kSensorReset, kStrike, now_us);
    return false;
  }
  if (raw_p == kRawAfterReset && raw_t == kRawAfterReset) {
    // This pair decodes to a believable 57 to 82 kPa. A first conversion gets longer to finish.
    strike(Fault::kSensorReset, recent_pa_[0] == 0 ? 1 : kStrike, now_us);
    return false;
  }
  const Bmp280Reading reading = bmp280_compensate(calibration_, raw_t, raw_p);
  // Written so that NaN fails too.
  if (!(raw_p != 0 && reading.temperature_c >= -40 && reading.temperature_c <= 85 &&
        reading.absolute_pa >= 20000 && reading.absolute_pa <= 200000)) {
    strike(Fault::kSensorImplausible, kStrike, now_us);
    return false;
  }
  temperature_cdeg_ = reading.temperature_c * 100;
  add_reading(reading.absolute_pa + 0.5f, now_us);
  return true;
}

void Bmp280::add_reading(int32_t absolute_pa, uint32_t now_us) {
  ++readings_;
  recent_pa_[2] = recent_pa_[1];
  recent_pa_[1] = recent_pa_[0];
  recent_pa_[0] = absolute_pa;
  if (recent_pa_[2] == 0) return;
  absolute_pa_ = median(recent_pa_[0], recent_pa_[1], recent_pa_[2]);
  failure_ = Fault::kNone;

  // A spike stands apart from both its neighbours. A step or a fast ramp does not.
  const int32_t spike_pa = recent_pa_[1] - absolute_pa_;
  if (spike_pa > kWildPa || spike_pa < -kWildPa) {
    strike(Fault::kSensorImplausible, kStrike, now_us);
  } else if (strikes_ > 0) {
    --strikes_;
  }
}

void Bmp280::go_to(Step step, uint32_t at_us) {
  step_ = step;
  next_us_ = at_us;
}

void Bmp280::strike(Fault cause, uint8_t weight, uint32_t now_us) {
  ++rejected_;
  strikes_ += weight;
  if (strikes_ >= kStrikeLimit) fail(cause, now_us);
}

void Bmp280::fail(Fault cause, uint32_t now_us) {
  failure_ = cause;
  absolute_pa_ = 0;
  memset(recent_pa_, 0, sizeof(recent_pa_));
  strikes_ = repeats_ = 0;
  go_to(Step::kIdentify, now_us + kRetryUs);
}

}  // namespace softcrawl
