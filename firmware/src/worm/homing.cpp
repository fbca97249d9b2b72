#include "homing.h"

#include "../numbers.h"

namespace softcrawl {
namespace {

constexpr float kDegPerS = 150;
constexpr float kStretchDeg = 45;   // two of them take a wheel out of its blind gap
constexpr float kBaselineDeg = 35;  // of certain slack, in which the free load is measured
constexpr float kSettleDeg = 10;    // the load of getting up to speed is no tension
constexpr float kThereDeg = 4;
constexpr uint8_t kTautReadings = 3;

}  // namespace

void Homing::start(Cable* cable, uint32_t now_us) {
  // After a stop it goes back to where it began, or each new try would pay out further.
  if (!cable->begin_search()) start_deg_ = cable->angle_deg();
  begin(Leg::kReturn, start_deg_ - cable->angle_deg(), cable, now_us);
}

void Homing::begin(Leg leg, float by_deg, Cable* cable, uint32_t now_us) {
  leg_ = leg;
  leg_start_deg_ = cable->angle_deg();
  mean_load_ = loads_ = 0;
  taut_readings_ = 0;
  cable->move_to(leg_start_deg_ + by_deg, now_us, 1000 + magnitude(by_deg) * (1e6f / kDegPerS));
}

bool Homing::update(Cable* cable, const WormSettings& settings, uint32_t now_us) {
  const float gone_deg = magnitude(cable->angle_deg() - leg_start_deg_);
  const bool there = magnitude(cable->left_deg()) < kThereDeg;
  const float back_deg = start_deg_ - cable->angle_deg();
  switch (leg_) {
    case Leg::kReturn:
      if (there) begin(Leg::kOut, -2 * kStretchDeg, cable, now_us);
      return true;
    case Leg::kOut:
      if (gone_deg > kStretchDeg) note_load(*cable);
      if (!there) return true;
      out_load_ = mean_load_;
      begin(Leg::kIn, kStretchDeg, cable, now_us);
      return true;
    case Leg::kIn:
      if (gone_deg > kSettleDeg) note_load(*cable);
      if (!there) return true;
      if ((out_load_ + mean_load_) / 2 < settings.taut_permille) {
        begin(Leg::kClear, -kStretchDeg - kBaselineDeg, cable, now_us);
      } else if (back_deg < settings.stroke_ddeg * 0.125f + kStretchDeg) {
        begin(Leg::kOut, -2 * kStretchDeg, cable, now_us);
      } else {
        return false;  // no cable is wound that far, so this would wind it the other way round
      }
      return true;
    case Leg::kClear:
      if (there) begin(Leg::kSeek, back_deg + settings.max_slack_ddeg * 0.1f, cable, now_us);
      return true;
    case Leg::kSeek:
      if (gone_deg > kSettleDeg) seek(cable, settings);
      // Back to where it began, where someone can look at it.
      if (there && !cable->homed()) begin(Leg::kGiveUp, back_deg, cable, now_us);
      return true;
    case Leg::kGiveUp:
      if (!there) return true;
  }
  return false;
}

void Homing::seek(Cable* cable, const WormSettings& settings) {
  if (cable->angle_deg() - leg_start_deg_ < kBaselineDeg - kThereDeg) {
    note_load(*cable);
  } else if (cable->load_permille() < mean_load_ + settings.taut_permille) {
    taut_readings_ = 0;
  } else {
    if (taut_readings_ == 0) taut_deg_ = cable->angle_deg();
    if (++taut_readings_ == kTautReadings) cable->set_slack(taut_deg_);
  }
}

}  // namespace softcrawl
