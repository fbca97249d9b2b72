// Ambient pressure for an absolute sensor that sits inside a chamber.
//
// The chamber holds air for minutes and the board resets on every connect, so ambient is taken
// once and remembered, together with whether the chamber has been filled since it last read empty.
#pragma once

#include "messages.h"

namespace softcrawl {

class Ambient {
 public:
  // `direction` is the way that filling moves the pressure: 1, or -1 for vacuum.
  void attach(int8_t direction, uint8_t steady_pa) {
    direction_ = direction;
    steady_pa_ = steady_pa;
    forget_trend();
  }
  // How far the chamber is filled.
  int32_t filled_pa(int32_t absolute_pa) const {
    return direction_ < 0 ? ambient_pa_ - absolute_pa : absolute_pa - ambient_pa_;
  }
  void restore(int32_t ambient_pa, bool inflated) {
    ambient_pa_ = ambient_pa;
    inflated_ = inflated;
  }
  int32_t pa() const { return ambient_pa_; }  // 0 until it has been taken
  bool inflated() const { return inflated_; }
  void note_filling() { inflated_ = true; }

  // Give it each reading taken while nothing fills the chamber, and forget_trend() after a gap.
  void watch(int32_t absolute_pa);
  void forget_trend();
  bool steady() const { return trend_ == Trend::kSteady; }
  bool drifting() const { return trend_ == Trend::kDrifting; }

  Result can_zero(bool force) const;
  void zero();
  Fault check(int32_t absolute_pa, int32_t tolerance_pa, int32_t trip_pa) const;

 private:
  enum class Trend : uint8_t { kNoMean, kOneMean, kTwoMeans, kSteady, kDrifting };

  int32_t ambient_pa_ = 0;
  int8_t direction_ = 1;
  uint8_t steady_pa_ = 0;  // between means a second apart
  bool inflated_ = false;
  int32_t sum_pa_ = 0;
  uint8_t count_ = 0;
  int32_t mean_pa_ = 0;
  int16_t last_change_pa_ = 0;  // from the mean before
  Trend trend_ = Trend::kNoMean;
};

}  // namespace softcrawl
