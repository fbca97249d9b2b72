// A BMP280 or BME280, read at 125 Hz with no waiting and no clamping.
#pragma once

#include "clock.h"
#include "messages.h"

namespace softcrawl {

// As the chip stores it. Every supported processor is little-endian too.
struct Bmp280Calibration {
  uint16_t t1;
  int16_t t2, t3;
  uint16_t p1;
  int16_t p2, p3, p4, p5, p6, p7, p8, p9;
};

struct Bmp280Reading {
  float temperature_c;
  float absolute_pa;
};

Bmp280Reading bmp280_compensate(const Bmp280Calibration& cal, int32_t raw_t, int32_t raw_p);

class Bmp280 {
 public:
  void attach(uint8_t address);
  // True when there is a new reading. Equal readings mean a frozen chip only while `air_moving`.
  bool poll(uint32_t now_us, bool air_moving);

  // The median of the last three readings, so that one wild one moves nothing. 0 if there is none.
  int32_t absolute_pa() const { return absolute_pa_; }
  bool out_of_rating() const {
    return absolute_pa_ != 0 && (absolute_pa_ < 30000 || absolute_pa_ > 110000);
  }
  // Stands until the chip, which is set up again and again, gives good readings.
  Fault failure() const { return failure_; }
  uint8_t chip_id() const { return chip_id_; }
  void describe(Health* health) const;

 private:
  enum class Step : uint8_t {
    kOff,
    kIdentify,
    kReset,
    kAwaitCopy,
    kCalibrate,
    kConfigure,
    kSample
  };

  void begin_transfer();
  bool finish_transfer(uint32_t now_us);
  bool take_sample(uint32_t now_us);
  void add_reading(int32_t absolute_pa, uint32_t now_us);
  void go_to(Step step, uint32_t at_us);
  void strike(Fault cause, uint8_t weight, uint32_t now_us);
  void fail(Fault cause, uint32_t now_us);

  uint8_t address_ = 0;
  Step step_ = Step::kOff;
  bool transferring_ = false;
  uint32_t next_us_ = 0;
  uint32_t transfer_deadline_us_ = 0;
  uint8_t buffer_[sizeof(Bmp280Calibration)] = {};
  Bmp280Calibration calibration_ = {};
  uint8_t chip_id_ = 0;

  uint8_t last_data_[6] = {};
  uint8_t repeats_ = 0;
  uint8_t strikes_ = 0;
  Fault failure_ = Fault::kNone;

  int32_t recent_pa_[3] = {};
  int32_t absolute_pa_ = 0;
  int16_t temperature_cdeg_ = 0;
  uint16_t readings_ = 0;
  uint16_t rejected_ = 0;
};

}  // namespace softcrawl
