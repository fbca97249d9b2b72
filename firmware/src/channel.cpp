#include "channel.h"

#include "numbers.h"

namespace softcrawl {
namespace {

constexpr int16_t kFull = 255;
constexpr int32_t kEmptyPa = 100;  // venting to 0 ends here, since the pressure only nears it

}  // namespace

void Channel::set(uint16_t setpoint, const Parts& parts) {
  const bool was_active = active();
  setpoint_ = setpoint;
  if (active() && !was_active) {
    effort_ = 0;
    integral_ = 0;
    started_ = false;
    mark_us_ = parts.now_us;
    rise_.cancel();
  } else if (was_active && !active()) {
    parts.outputs.rest(parts.wiring.fill, parts.now_us);
    if (parts.wiring.vent != kNoIndex) parts.outputs.rest(parts.wiring.vent, parts.now_us);
  }
}

Fault Channel::take_reading(int32_t filled_pa, const Parts& parts) {
  if (filled_pa >= int32_t{parts.settings.trip} * kPressureUnitPa) return Fault::kOverPressure;
  if (!active()) return Fault::kNone;

  const int32_t error_pa = int32_t{setpoint_} * kPressureUnitPa - filled_pa;
  const int32_t half_band_pa = int32_t{parts.settings.half_band} * kPressureUnitPa;
  if (has_flag(parts.wiring.flags, ChannelFlag::kPid)) {
    pid(error_pa, filled_pa, parts);
    // Making up for a leak is no fill, however long it lasts.
    if (error_pa <= half_band_pa) parts.outputs.renew(parts.wiring.fill, parts.now_us);
  } else {
    bang_bang(error_pa, parts);
  }
  const bool must_rise =
      effort_ == kFull && error_pa > half_band_pa && parts.outputs.value(parts.wiring.fill) != 0;
  const bool stalled =
      rise_.stalled(must_rise, filled_pa, parts.settings.max_no_rise_ms, parts.now_us);
  return stalled ? Fault::kNoRise : Fault::kNone;
}

// A valve opens outside the band, and shuts at the set-point.
void Channel::bang_bang(int32_t error_pa, const Parts& parts) {
  if (!reached(parts.now_us, mark_us_)) return;
  mark_us_ = parts.now_us;
  const int32_t half_band_pa = int32_t{parts.settings.half_band} * kPressureUnitPa;
  int16_t effort = effort_;
  if (effort > 0) {
    if (error_pa <= 0) effort = 0;
  } else if (effort < 0) {
    if (error_pa >= (setpoint_ == 0 ? -kEmptyPa : 0)) effort = 0;
  } else if (error_pa > half_band_pa && setpoint_ != 0) {
    effort = kFull;
  } else if (error_pa < -half_band_pa && parts.wiring.vent != kNoIndex) {
    effort = -kFull;
  }
  if (effort != effort_) mark_us_ += ms_to_us(parts.settings.dwell_ms);
  effort_ = effort;
}

void Channel::pid(int32_t error_pa, int32_t filled_pa, const Parts& parts) {
  // Gains are thousandths of full effort for each kPa.
  constexpr float kToEffort = kFull / (1000.0f * kGainScale);
  const ChannelSettings& gains = parts.settings;
  const float lowest = parts.wiring.vent == kNoIndex ? 0 : -kFull;
  const float error = error_pa * kToEffort;
  float effort = gains.kp * error + integral_;
  const uint16_t ticks = parts.now_us >> 4;
  if (started_) {
    const float step_s = static_cast<uint16_t>(ticks - last_ticks_) * 16e-6f;
    const int16_t rise_pa = static_cast<uint16_t>(filled_pa) - last_pa_;
    // On the reading, not the error, so that a new set-point gives no kick.
    if (gains.kd != 0) effort -= gains.kd * (rise_pa * kToEffort) / step_s;
    // The integral stands still while it could only push further into a limit.
    if (error > 0 ? effort < kFull : effort > lowest) integral_ += gains.ki * error * step_s;
  }
  started_ = true;
  last_pa_ = filled_pa;
  last_ticks_ = ticks;
  effort_ = clamped(effort, lowest, setpoint_ == 0 ? 0 : kFull);
  if (setpoint_ == 0 && filled_pa <= kEmptyPa) effort_ = integral_ = 0;
}

uint8_t Channel::value_for(uint8_t output, int16_t effort, const Parts& parts) {
  if (effort <= 0) return 0;
  if (effort == kFull || parts.outputs.is_pwm(output)) return effort;
  // A period of n ms is near enough to n * 4 us for each step of effort.
  const uint32_t left_us = mark_us_ - parts.now_us;
  return left_us <= uint32_t{parts.settings.dwell_ms} * 4 * effort ? kFull : 0;
}

void Channel::drive(const Parts& parts) {
  if (!active()) return;
  const ChannelWiring& wiring = parts.wiring;
  if (has_flag(wiring.flags, ChannelFlag::kPid) && reached(parts.now_us, mark_us_)) {
    mark_us_ = parts.now_us + ms_to_us(parts.settings.dwell_ms);
  }
  // An interlock may keep a valve shut. The loop then waits its turn.
  const uint8_t fill = value_for(wiring.fill, effort_, parts);
  if (fill == 0) parts.outputs.set(wiring.fill, 0, parts.now_us);
  if (wiring.vent != kNoIndex) {
    const uint8_t vent = value_for(wiring.vent, -effort_, parts);
    const bool inverted = has_flag(wiring.flags, ChannelFlag::kVentNormallyOpen);
    parts.outputs.set(wiring.vent, inverted ? kFull - vent : vent, parts.now_us);
  }
  if (fill != 0) parts.outputs.set(wiring.fill, fill, parts.now_us);
}

}  // namespace softcrawl
