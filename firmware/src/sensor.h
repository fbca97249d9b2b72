// A pressure sensor of any kind: its filter, and the judgement of when it has failed.
#pragma once

#include "bmp280.h"
#include "clock.h"
#include "mprls.h"
#include "pins.h"

namespace softcrawl {

class Sensor {
 public:
  static bool check(const SensorSettings& settings, PinClaims* pins);
  void attach(const SensorSettings* settings);

  // The median of the last three readings, so that one wild one moves nothing. 0 if there is none.
  int32_t absolute_pa() const { return absolute_pa_; }
  bool out_of_rating() const;
  // Stands until the chip, which is set up again and again, gives good readings.
  Fault failure() const { return failure_; }
  uint8_t chip_id() const { return bmp280_.chip_id(); }
  int16_t temperature_cdeg() const { return bmp280_.temperature_cdeg(); }
  // How well means of its readings agree when nothing changes. A vine that leaks down from its
  // band loses 15 to 60 Pa a second.
  uint8_t steady_pa() const;

  // For the bus.
  const SensorSettings& settings() const { return *settings_; }
  bool due(uint32_t now_us) const { return reached(now_us, next_us_); }
  Transfer ask(uint8_t* buffer);
  Outcome hear(const uint8_t* buffer);
  Outcome read_analog() const;
  // Equal readings mean a frozen chip only while `air_moving`. False if the outcome counts against
  // it.
  bool take(const Outcome& outcome, bool air_moving, uint32_t now_us);

 private:
  // False for a spike.
  bool filter(int32_t absolute_pa);
  void fail(Fault cause, uint32_t now_us);

  const SensorSettings* settings_ = nullptr;
  Bmp280 bmp280_;
  Mprls mprls_;
  uint32_t next_us_ = 0;
  uint16_t signature_ = 0;
  uint8_t repeats_ = 0;
  uint8_t strikes_ = 0;
  Fault failure_ = Fault::kNone;
  int32_t recent_pa_[2] = {};
  int32_t absolute_pa_ = 0;
};

}  // namespace softcrawl
