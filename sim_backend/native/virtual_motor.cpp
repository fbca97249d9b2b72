// The physics of a virtual servo. Torques are shares of the stall torque.
#include "virtual_servo.h"

namespace softcrawl_sim {
namespace {

constexpr double kFriction = 0.04;
constexpr double kIdleFriction = 0.1;  // gears are harder to turn from the horn
constexpr double kLagS = 0.02;
constexpr double kHeldLagS = 0.006;  // inside its own speed loop
constexpr double kApproachS = 0.025;
constexpr double kAmbientC = 25, kStallRiseC = 400, kCoolingS = 120;
constexpr double kStrain = 0.7;
constexpr int kStrainMs = 1000;
constexpr uint8_t kVoltage = 0x01, kHeat = 0x04, kOverload = 0x20;

double from_sign_bit(int value) { return value & 0x400 ? -(value & 0x3FF) : value; }

}  // namespace

// In a mode that holds a speed or a position: the speed that it wants, in degrees a second.
double VirtualServo::order() const {
  const bool second = protocol() == 2;
  const double per_unit = 6 * (second ? 0.229 : spec_->ax ? 0.111 : 0.114);
  if (second && table_[98] == 0xFF) return 0;
  if (mode() == Mode::kSpeed) {
    return per_unit * (second ? get(104, 4, true) : from_sign_bit(get(32, 2)));
  }
  const int units = second ? get(112, 4) : get(32, 2) & 0x3FF;
  const double top = units == 0 ? 1e4 : units * per_unit;
  const double left = (second ? get(116, 4, true) : get(30, 2, true)) + 0.5 * !spec_->ax - ticks();
  return std::abs(left) < 0.4 ? 0 : std::clamp(left * deg_per_tick() / kApproachS, -top, top);
}

double VirtualServo::duty(double pull) const {
  const bool second = protocol() == 2;
  const double limit = second ? std::abs(get(100, 2, true)) / 885.0 : get(34, 2) / 1023.0;
  const double no_load = 6 * spec_->no_load_rpm * speed_ratio;
  double wanted;
  if (mode() == Mode::kPower) {
    wanted = second ? get(100, 2, true) / 885.0 : from_sign_bit(get(32, 2)) / 1023;
  } else if (mode() == Mode::kTorque) {
    const double milliamps = second ? get(102, 2, true) * 3.36 : from_sign_bit(get(71, 2)) * 4.5;
    wanted = (milliamps / 4100 + deg_per_s / no_load) * 12 / supply_v;
  } else {
    const double speed = order();
    const double friction = speed == 0 ? 0 : std::copysign(kFriction, speed);
    wanted = jammed && speed != 0 ? speed : (speed / no_load + friction - pull) * 12 / supply_v;
  }
  return std::clamp(wanted, -limit, limit);
}

void VirtualServo::step() {
  const bool driven = powered && table_[torque_address()] != 0;
  const double pull = torque_nm / spec_->stall_nm;
  duty_ = driven ? duty(pull) : 0;
  const double drive = duty_ * supply_v * (1.0 / 12), push = drive + pull;
  const double friction = duty_ == 0 ? kIdleFriction : kFriction;
  const double share =
      std::abs(push) > friction && !jammed ? push - std::copysign(friction, push) : 0;
  load_ = duty_ != 0 ? drive - share : 0;

  const double rate = driven && mode() != Mode::kPower ? kStepS / kHeldLagS : kStepS / kLagS;
  deg_per_s += (share * 6 * spec_->no_load_rpm * speed_ratio - deg_per_s) * rate;
  if (jammed || std::abs(deg_per_s) < 1e-6) deg_per_s = 0;
  angle_deg += deg_per_s * kStepS;
  temperature_c += (kAmbientC + kStallRiseC * load_ * load_ - temperature_c) * (kStepS / kCoolingS);
  if (powered) protect();
}

void VirtualServo::protect() {
  const bool second = protocol() == 2;
  ++uptime_ms_ &= 0x7FFF;
  deaf_ms_ -= deaf_ms_ > 0;
  strained_ms_ = std::abs(load_) > kStrain ? strained_ms_ + 1 : 0;
  const double dv = supply_v * 10;
  const bool bad_supply = dv < table_[second ? 34 : 12] || dv > table_[second ? 32 : 13];
  const uint8_t now =
      (bad_supply ? kVoltage : 0) | (temperature_c >= table_[second ? 31 : 11] + 1 ? kHeat : 0) |
      (std::exchange(overloaded, false) || strained_ms_ > kStrainMs ? kOverload : 0);
  errors_ = now | (second ? errors_ : errors_ & kOverload);
  if (errors_ & table_[second ? 63 : 18]) second ? set(64, 1, 0) : set(34, 2, 0);

  const int watchdog = second ? table_[98] : 0;
  unheard_ms_ = watchdog != 0 && watchdog != 0xFF && table_[64] != 0 ? unheard_ms_ + 1 : 0;
  if (unheard_ms_ > 20 * watchdog) table_[98] = 0xFF;
}

}  // namespace softcrawl_sim
