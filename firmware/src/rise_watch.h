// Catches a fill that its sensor cannot see, long before the fill's own time limit.
#pragma once

#include "clock.h"

namespace softcrawl {

class RiseWatch {
 public:
  void cancel() { watching_ = false; }

  bool stalled(bool must_rise, int32_t filled_pa, uint16_t limit_ms, uint32_t now_us) {
    if (must_rise && (!watching_ || filled_pa >= next_pa_)) {
      next_pa_ = filled_pa + kRisePa;
      deadline_us_ = now_us + ms_to_us(limit_ms);
    }
    watching_ = must_rise;
    return watching_ && reached(now_us, deadline_us_);
  }

 private:
  static constexpr int32_t kRisePa = 100;  // above a sensor's noise

  bool watching_ = false;
  int32_t next_pa_ = 0;
  uint32_t deadline_us_ = 0;
};

}  // namespace softcrawl
