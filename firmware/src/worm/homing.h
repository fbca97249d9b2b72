// Finds a cable's slack point from its servo's load.
//
// Friction opposes the motion and tension does not, so the mean of the loads out and in over one
// stretch is the tension. It pays out until that is gone, then winds in until the load rises.
#pragma once

#include "cable.h"

namespace softcrawl {

class Homing {
 public:
  void start(Cable* cable, uint32_t now_us);
  // Call it after each reading, until the cable is homed. False if it has failed.
  bool update(Cable* cable, const WormSettings& settings, uint32_t now_us);

 private:
  enum class Leg : uint8_t { kOut, kIn, kClear, kSeek, kGiveUp };

  class Mean {
   public:
    void add(int16_t value) {
      sum_ += value;
      ++count_;
    }
    float get() const { return count_ == 0 ? 0 : static_cast<float>(sum_) / count_; }

   private:
    int32_t sum_ = 0;
    uint16_t count_ = 0;
  };

  void begin(Leg leg, float by_deg, Cable* cable, uint32_t now_us);
  void seek(Cable* cable, const WormSettings& settings);

  Leg leg_ = Leg::kOut;
  float start_deg_ = 0;
  float leg_start_deg_ = 0;
  Mean load_;
  float out_load_ = 0;
  uint8_t taut_readings_ = 0;
  float taut_deg_ = 0;
};

}  // namespace softcrawl
