#include "ambient.h"

namespace softcrawl {
namespace {

constexpr uint8_t kWindow = 64;  // readings: half a second
// Between means a second apart. A body that leaks down from its band loses 15 to 60 Pa in that
// time.
constexpr int32_t kSteadyPa = 6;
constexpr int32_t kEmptyPa = 300;
// From 5,500 m up to the highest pressure that weather has brought at sea level.
constexpr int32_t kLowestAmbientPa = 50000;
constexpr int32_t kHighestAmbientPa = 108500;

}  // namespace

void Ambient::watch(int32_t absolute_pa) {
  sum_pa_ += absolute_pa;
  if (++count_ < kWindow) return;
  const int32_t mean_pa = (sum_pa_ + kWindow / 2) / kWindow;
  sum_pa_ = count_ = 0;

  if (means_pa_[1] != 0) {
    const int32_t change_pa = mean_pa - means_pa_[1];
    trend_ = change_pa >= -kSteadyPa && change_pa <= kSteadyPa ? Trend::kSteady : Trend::kDrifting;
  }
  means_pa_[1] = means_pa_[0];
  means_pa_[0] = mean_pa;

  if (ambient_pa_ == 0) {
    zero(false);
  } else if (mean_pa - ambient_pa_ < kEmptyPa) {
    inflated_ = false;
  }
}

void Ambient::forget_trend() {
  trend_ = Trend::kUnknown;
  sum_pa_ = count_ = 0;
  means_pa_[0] = means_pa_[1] = 0;
}

Result Ambient::zero(bool force) {
  const int32_t mean_pa = means_pa_[0];
  if (trend_ == Trend::kUnknown) return Result::kBusy;
  if (!force) {
    const bool holds_air = inflated_ && mean_pa - ambient_pa_ >= kEmptyPa;
    if (holds_air || mean_pa > kHighestAmbientPa) return Result::kInflated;
    if (drifting() || mean_pa < kLowestAmbientPa) return Result::kUnsteady;
  }
  ambient_pa_ = mean_pa;
  inflated_ = false;
  return Result::kOk;
}

Fault Ambient::check(int32_t absolute_pa, int32_t tolerance_pa) const {
  if (ambient_pa_ == 0) return Fault::kNoAmbient;
  // Nothing but the outside air can take the reading below ambient, or raise an empty chamber's.
  const int32_t gauge_pa = absolute_pa - ambient_pa_;
  const bool changed = gauge_pa < -tolerance_pa || (gauge_pa > tolerance_pa && !inflated_);
  return changed ? Fault::kAmbientChanged : Fault::kNone;
}

}  // namespace softcrawl
