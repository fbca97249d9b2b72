// One servo and the cable on its spool. Angles are in degrees, and winding is positive.
#pragma once

#include "../clock.h"
#include "control_table.h"
#include "wheel.h"

namespace softcrawl {

class Cable {
 public:
  Cable() = default;
  Cable(const ControlTable* table, uint8_t id, bool clockwise, uint32_t now_us)
      : table_(table), id_(id), sense_(clockwise ? -1 : 1), heard_us_(now_us) {}
  uint8_t id() const { return id_; }

  // What the bus brings

  // The read that is due: its present values, or why it has shut down.
  Item question() const { return asks_cause_ ? table_->shutdown_cause : table_->present; }
  void hear(const StatusReader& status, uint32_t now_us);
  void miss(uint32_t now_us);
  bool heard() const { return voltage_dv_ != 0; }
  bool silent() const { return silent_; }

  // Driving

  // The set-up has left it standing at that position, with its torque on.
  void take_over(uint32_t raw_position, uint32_t now_us);
  // Its mode or its count of turns may have changed, so it is not driven again until set up.
  void forget();
  bool ready() const { return ready_; }
  void move_to(float angle_deg, uint32_t now_us, uint32_t span_us);
  void stop();
  // Adds its part of a sync write to `drive`.
  void put_drive(Packet* packet, uint32_t now_us);

  // From the slack point once homed, and until then from anywhere.
  float angle_deg() const { return sense_ * spool_deg_ - slack_deg_; }
  float goal_deg() const { return goal_deg_; }
  float left_deg() const { return goal_deg_ - angle_deg(); }
  int16_t load_permille() const { return load_permille_; }
  void set_slack(float angle_deg);
  void forget_slack() { slack_ = Slack::kUnknown; }
  bool homed() const { return slack_ == Slack::kFound; }
  // True if a search was under way already, and its angles still hold.
  bool begin_search() {
    const bool resumed = slack_ == Slack::kSought;
    slack_ = Slack::kSought;
    return resumed;
  }

  // What keeps it from being armed, and what else stops it once it is.
  Fault obstacle(const WormSettings& settings) const;
  Fault check(const WormSettings& settings, uint32_t now_us);
  ServoReading reading() const;

 private:
  enum class Slack : uint8_t { kUnknown, kSought, kFound };

  float position_deg(uint32_t raw) const;
  void follow(uint32_t raw_position, uint32_t now_us);

  // In an order that wastes no RAM: there are 32 of these, and the ROBOTIS core leaves little.
  const ControlTable* table_ = nullptr;
  uint8_t id_ = 0;
  int8_t sense_ = 1;

  int16_t load_permille_ = 0;
  uint8_t voltage_dv_ = 0;
  uint8_t temperature_c_ = 0;
  uint8_t errors_ = 0;  // in the bits that both protocols share
  uint8_t misses_ = 0;
  bool silent_ = false;
  bool asks_cause_ = false;

  bool ready_ = false;
  Slack slack_ = Slack::kUnknown;
  bool lost_ = false;
  bool moving_ = false;
  bool arrived_ = false;
  bool due_ = true;  // the time for its move is up

  uint32_t heard_us_ = 0;
  Wheel wheel_;
  float spool_deg_ = 0;  // counter-clockwise
  float slack_deg_ = 0;
  float goal_deg_ = 0;
  float deg_per_s_ = 0;
  uint32_t due_us_ = 0;

  // When it was last seen to turn, and with a load that is allowed.
  float turned_deg_ = 0;
  uint32_t turned_us_ = 0;
  uint32_t eased_us_ = 0;
};

}  // namespace softcrawl
