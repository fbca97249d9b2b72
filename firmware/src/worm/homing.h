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
  enum class Leg : uint8_t { kReturn, kOut, kIn, kClear, kSeek, kGiveUp };

  void note_load(const Cable& cable) {
    mean_load_ += (cable.load_permille() - mean_load_) / ++loads_;
  }
  void begin(Leg leg, float by_deg, Cable* cable, uint32_t now_us);
  void seek(Cable* cable, const WormSettings& settings);

  Leg leg_ = Leg::kOut;
  uint8_t taut_readings_ = 0;
  uint16_t loads_ = 0;
  float mean_load_ = 0;
  float start_deg_ = 0;
  float leg_start_deg_ = 0;
  union {
    float out_load_ = 0;  // while winding in again
    float taut_deg_;      // while seeking
  };
};

}  // namespace softcrawl
