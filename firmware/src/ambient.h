// Ambient pressure for an absolute sensor that sits inside a chamber.
//
// The chamber holds air for minutes and the board resets on every connect, so ambient is taken
// once and remembered, together with whether the chamber has been filled since it last read empty.
#pragma once

#include "messages.h"

namespace softcrawl {

class Ambient {
 public:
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

  Result zero(bool force);
  Fault check(int32_t absolute_pa, int32_t tolerance_pa) const;

 private:
  enum class Trend : uint8_t { kUnknown, kSteady, kDrifting };

  int32_t ambient_pa_ = 0;
  bool inflated_ = false;
  Trend trend_ = Trend::kUnknown;
  int32_t sum_pa_ = 0;
  uint8_t count_ = 0;
  int32_t means_pa_[2] = {};  // the latest first
};

}  // namespace softcrawl
