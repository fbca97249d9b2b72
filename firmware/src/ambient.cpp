#include "ambient.h"

namespace softcrawl {
namespace {

constexpr uint8_t kWindow = 64;  // readings: half a second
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

  const int32_t change_pa = mean_pa - mean_pa_;
  if (trend_ < Trend::kTwoMeans) {
    trend_ = trend_ == Trend::kNoMean ? Trend::kOneMean : Trend::kTwoMeans;
  } else {
    const int32_t second_pa = change_pa + last_change_pa_;
    trend_ =
        second_pa >= -steady_pa_ && second_pa <= steady_pa_ ? Trend::kSteady : Trend::kDrifting;
  }
  mean_pa_ = mean_pa;
  last_change_pa_ = change_pa < -30000 ? -30000 : change_pa > 30000 ? 30000 : change_pa;

  if (ambient_pa_ == 0) {
    if (can_zero(false) == Result::kOk) zero();
  } else if (filled_pa(mean_pa) < kEmptyPa) {
    inflated_ = false;
  }
}

void Ambient::forget_trend() {
  trend_ = Trend::kNoMean;
  sum_pa_ = count_ = 0;
}

Result Ambient::can_zero(bool force) const {
  if (!steady() && !drifting()) return Result::kBusy;
  if (!force) {
    const bool holds_air = inflated_ && filled_pa(mean_pa_) >= kEmptyPa;
    if (holds_air || mean_pa_ > kHighestAmbientPa) return Result::kInflated;
    if (drifting() || mean_pa_ < kLowestAmbientPa) return Result::kUnsteady;
  }
  return Result::kOk;
}

void Ambient::zero() {
  ambient_pa_ = mean_pa_;
  inflated_ = false;
}

Fault Ambient::check(int32_t absolute_pa, int32_t tolerance_pa, int32_t trip_pa) const {
  if (ambient_pa_ == 0) return Fault::kNoAmbient;
  const int32_t gauge_pa = filled_pa(absolute_pa);
  if (gauge_pa >= trip_pa) return Fault::kOverPressure;  // even if it was never filled on purpose
  // Nothing but the outside air can take the reading below ambient, or raise an empty chamber's.
  const bool changed = gauge_pa < -tolerance_pa || (gauge_pa > tolerance_pa && !inflated_);
  return changed ? Fault::kAmbientChanged : Fault::kNone;
}

}  // namespace softcrawl
