// The vine robot: its blocks wired together, as the Robot of a Firmware.
#pragma once

#include "ambient.h"
#include "bmp280.h"
#include "growth.h"
#include "journal.h"
#include "joystick.h"
#include "link.h"
#include "pins.h"
#include "pressure_loop.h"
#include "vent.h"
#include "wire.h"

namespace softcrawl {

class Vine {
 public:
  using Settings = VineSettings;
  using Sample = VineSample;
  static constexpr Sketch kSketch = Sketch::kVine;
  static constexpr Id kSampleId = Id::kVineSample;
  static constexpr uint8_t kSettingsFormat = kVineSettingsFormat;
  static const char* name() { return "softcrawl-vine"; }

  // Claims its pins, and says whether the rest makes sense.
  static bool check(const Settings& settings, PinClaims* pins);

  explicit Vine(const Settings& settings) : settings_(settings), growth_(settings) {}

  void recall();
  // Drives every output to its off level.
  void attach();
  Answer can_arm(Mode mode) const;
  void arm();
  void make_safe();
  Answer command(Id id, Bytes body, Mode mode, uint32_t now_us);

  // What moves pins. It is quick, and comes first in every pass.
  Fault control(Mode mode, uint32_t now_us);
  bool edge_within(uint32_t now_us, uint32_t span_us) const {
    return growth_.edge_within(now_us, span_us);
  }
  // What can wait a tick: the sensor and the EEPROM.
  void background(Mode mode, uint32_t now_us);

  bool saving() const { return !kept_.holds(memory()); }
  void describe(Sample* sample) const;
  void describe(Health* health) const { sensor_.describe(health); }

 private:
  // What a reset must not forget.
  struct __attribute__((packed)) Memory {
    int32_t ambient_pa;
    uint8_t inflated;
    Progress progress;
  };
  static_assert(sizeof(Memory) + kSlotOverhead <= kMemoryPlace.slot_bytes, "memory too large");
  static constexpr uint8_t kMemoryFormat = 1;

  Memory memory() const;
  Fault obstacle() const;
  int32_t gauge_pa() const { return sensor_.absolute_pa() - ambient_.pa(); }
  Answer step_command(Id id, Bytes body);
  Answer service_command(Id id, Bytes body, uint32_t now_us);

  const Settings& settings_;
  Bmp280 sensor_;
  Ambient ambient_;
  PressureLoop loop_;
  Vent vent_;
  Growth growth_;
  Joystick joystick_;
  Kept<Memory> kept_{kMemoryPlace, kSketch, kMemoryFormat};
  Timer save_pause_;
};

}  // namespace softcrawl
