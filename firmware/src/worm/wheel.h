// An AX servo in wheel mode, which takes a power and cannot count turns.
//
// Its angle is reckoned from the time and power that it is given, and corrected by each reading
// that agrees with that. It reads nonsense in 60 degrees of every turn, which are crossed blind. So
// an error never outlives the next reading, and nothing drifts.
#pragma once

#include <stdint.h>

namespace softcrawl {

class Wheel {
 public:
  // Moves the reckoning on.
  void advance(float no_load_deg_per_s, uint32_t now_us);
  // False if the readings no longer follow the reckoning, which then starts afresh.
  bool see(uint16_t ticks, float deg_per_tick);
  // The speed as a share of the no-load speed. Returns the power that should give it, from -1 to 1.
  float drive(float share);

  // Counter-clockwise, from anywhere, and over any number of turns.
  float angle_deg() const { return angle_deg_; }

 private:
  bool lock_on(bool plausible, float read_deg);
  bool believable(float error_deg);
  void correct(float error_deg);

  float angle_deg_ = 0;
  float deg_per_s_ = 0;
  float power_ = 0;
  float drag_[2] = {0.05f, 0.05f};  // the power that makes no speed, each way: learnt as it turns
  uint32_t time_us_ = 0;

  bool locked_ = false;    // whether the next is known
  float offset_deg_ = 0;   // a true reading, less the angle
  float seen_deg_ = 0;     // the angle at the last reading that counted
  float blind_deg_ = 0;    // the way gone since
  float tried_deg_ = 0;    // the angle at which the offset was guessed
  float read_at_deg_ = 0;  // the angle at the last reading of any kind
  float doubted_deg_ = 0;
  uint8_t doubts_ = 0;
  uint8_t refused_ = 0;
};

}  // namespace softcrawl
