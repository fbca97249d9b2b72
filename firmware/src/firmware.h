// What every sketch shares: the main loop, the safety rules, settings and telemetry.
// `Robot` supplies the rest; vine.h shows what it must have.
#pragma once

#include "button.h"
#include "firmata.h"
#include "link.h"
#include "output.h"
#include "settings.h"

namespace softcrawl {

template <typename Robot>
class Firmware {
 public:
  void begin() {
    hw::begin();
    firmata_.begin(Robot::name());
    if (settings_.load()) use_staged_settings();
    fault_ = kept_fault_.load();
    robot_.recall();
  }

  void poll() {
    uint32_t now_us = control();
    if (receive()) now_us = control();
    // Just before a timed edge nothing slow may start, and the board stays awake.
    const bool relaxed = !robot_.edge_within(now_us, hw::kTickUs);
    if (relaxed) background(now_us);
    hw::end_of_pass(relaxed);
  }

 private:
  using Settings = typename Robot::Settings;
  static constexpr uint8_t kFaultFormat = 1;
  static constexpr uint32_t kHealthPeriodUs = ms_to_us(500);
  static constexpr uint32_t kDefaultSamplePeriodUs = ms_to_us(10);
  static constexpr uint32_t kBlinkBit = 1UL << 17;  // of the clock: four blinks a second

  // Safety

  uint32_t control() {
    const uint32_t now_us = hw::now_us();
    const Fault fault = robot_.control(mode_, now_us);
    if (fault != Fault::kNone) trip(fault);

    const bool host_present = link_.host_present(now_us);
    if (host_was_present_ && !host_present && mode_ != Mode::kManual) {
      trip(mode_ == Mode::kHost ? Fault::kLinkLost : Fault::kNone);
    }
    host_was_present_ = host_present;

    obey_button(button_.poll(now_us));
    return now_us;
  }

  void obey_button(Button::Event event) {
    if (event == Button::Event::kPressed) {
      if (mode_ != Mode::kSafe) button_.spend();
      // Under a host the stop is latched, or the script's next step would arm again.
      trip(mode_ == Mode::kHost ? Fault::kButton : Fault::kNone);
    } else if (event == Button::Event::kHeld) {
      // With no host to tell, a refusal to arm is latched, so that it shows.
      fault_ = fault_ != Fault::kNone ? Fault::kNone : arm(Mode::kManual).fault;
    }
  }

  Answer arm(Mode mode) {
    if (mode_ != Mode::kSafe) return Result::kArmed;
    if (fault_ != Fault::kNone) return fault_;
    const Answer answer = robot_.can_arm(mode);
    if (answer.result != Result::kOk) return answer;
    robot_.arm();
    mode_ = mode;
    link_.forbid_arming();
    return Result::kOk;
  }

  // Goes to the safe state. The first cause stays latched.
  void trip(Fault cause) {
    robot_.make_safe();
    mode_ = Mode::kSafe;
    link_.forbid_arming();
    if (fault_ == Fault::kNone) fault_ = cause;
  }

  // Commands

  // One message a pass, so that a flood of them cannot hold up control.
  bool receive() {
    const WireReader::Got got = wire_.read();
    if (got == WireReader::Got::kNothing) return false;
    const uint32_t now_us = hw::now_us();
    Header header;
    if (got == WireReader::Got::kFirmata) {
      // With a host on the line, a plain message may be a damaged frame.
      firmata_.handle(wire_.message(), !link_.host_present(now_us), now_us);
    } else if (!wire_.message().starts_with(&header)) {
      return false;
    } else if (static_cast<Id>(header.message) == Id::kHello) {
      send_identity();
    } else if (link_.admit(header, mode_ == Mode::kHost, now_us)) {
      const Bytes body = wire_.message().after(sizeof(header));
      link_.answer(header, run(static_cast<Id>(header.message), body, now_us));
    }
    return true;
  }

  Answer run(Id id, Bytes body, uint32_t now_us) {
    Apply apply;
    switch (id) {
      case Id::kOpen:
        return Result::kOk;
      case Id::kStop:
        trip(Fault::kNone);
        return Result::kOk;
      case Id::kClear:
        fault_ = Fault::kNone;
        return Result::kOk;
      case Id::kFirmata:
        firmata_.handle(body, true, now_us);
        return Result::kOk;
      case Id::kStage:
        if (settings_.storing()) return Result::kBusy;
        return settings_.stage(body) ? Result::kOk : Result::kInvalid;
      case Id::kApply:
        if (settings_.storing()) return Result::kBusy;
        if (!body.is(&apply) || apply.crc != settings_.staged_crc()) return Result::kInvalid;
        return use_staged_settings();
      default:
        return settings_.usable() ? run_with_settings(id, body, now_us) : Result::kNoSettings;
    }
  }

  Answer run_with_settings(Id id, Bytes body, uint32_t now_us) {
    if (id == Id::kArm) {
      if (button_.down()) return Fault::kButton;
      return link_.may_arm() ? arm(Mode::kHost) : Result::kStale;
    }
    if (id == Id::kStore) {
      if (settings_.storing()) return Result::kBusy;
      settings_.store();
      return Result::kOk;
    }
    return robot_.command(id, body, mode_, now_us);
  }

  // Settings

  Result use_staged_settings() {
    const Settings& staged = settings_.staged();
    const Settings& old = settings_.in_use();
    PinClaims pins;
    pins.need(staged.common.button_pin, kQuietPins);
    pins.may_use(staged.common.led_pin, kFreePins);
    if (!Robot::check(staged, &pins) || !pins.valid()) return Result::kInvalid;
    if (staged.common.sample_period_us < 1000) return Result::kInvalid;

    const bool rewired = !settings_.usable() || staged.common.button_pin != old.common.button_pin ||
                         staged.common.led_pin != old.common.led_pin ||
                         memcmp(&staged.wiring, &old.wiring, sizeof(old.wiring)) != 0;
    if (rewired && mode_ != Mode::kSafe) return Result::kArmed;
    settings_.use_staged();
    if (rewired) rewire(pins.taken());
    return Result::kOk;
  }

  void rewire(PinSet pins) {
    robot_.make_safe();
    for (uint8_t pin = 0; pin < kPinCount; ++pin) {
      if (contains(owned_pins_, pin)) hw::pin_release(pin, false);
    }
    owned_pins_ = pins;
    firmata_.set_pins(kFreePins & ~pins);  // it lets go of pins before the robot drives them
    robot_.attach();
    button_.attach(settings_.in_use().common.button_pin);
    led_.attach({settings_.in_use().common.led_pin, 0});
  }

  // Work that can wait

  void background(uint32_t now_us) {
    robot_.background(mode_, now_us);
    settings_.poll();
    kept_fault_.keep(fault_);
    kept_fault_.poll();
    firmata_.poll(now_us);
    send_telemetry(now_us);

    const bool lit = fault_ != Fault::kNone ? (now_us & kBlinkBit) != 0 : mode_ != Mode::kSafe;
    if (!lit) led_.turn_off();
    if (lit && !led_.on()) led_.hold_on();
  }

  void send_identity() {
    const Identity identity = {kProtocolVersion,      Robot::kSketch, kVersionMajor,
                               kVersionMinor,         kVersionPatch,  settings_.has_stored(),
                               settings_.stored_crc()};
    send_frame(Id::kIdentity, &identity, sizeof(identity));
  }

  void send_telemetry(uint32_t now_us) {
    if (!link_.host_listening(now_us)) {
      sample_beat_.start(now_us);
      health_beat_.start(now_us);
      return;
    }
    const uint32_t period_us =
        settings_.usable() ? settings_.in_use().common.sample_period_us : kDefaultSamplePeriodUs;
    const uint8_t samples_due = sample_beat_.beats(now_us, period_us);
    if (samples_due > 0) {
      sample_counter_ += samples_due;
      const bool saving = settings_.storing() || !kept_fault_.holds(fault_) || robot_.saving();
      typename Robot::Sample sample;
      sample.status = {sample_counter_, now_us, mode_, fault_, saving};
      robot_.describe(&sample);
      send_frame(Robot::kSampleId, &sample, sizeof(sample), kRoomForAnswers);
    } else if (health_beat_.beats(now_us, kHealthPeriodUs) > 0) {
      Health health = {wire_.junk_bytes(), wire_.bad_frames(), 0, 0, 0};
      robot_.describe(&health);
      send_frame(Id::kHealth, &health, sizeof(health), kRoomForAnswers);
    }
  }

  SettingsStore<Settings> settings_{Robot::kSketch, Robot::kSettingsFormat};
  Robot robot_{settings_.in_use()};
  PinSet owned_pins_ = 0;

  Mode mode_ = Mode::kSafe;
  Fault fault_ = Fault::kNone;
  // Every connect resets an Uno, so a latch in RAM alone would never be seen.
  Kept<Fault> kept_fault_{kFaultPlace, Robot::kSketch, kFaultFormat};
  Button button_;
  Output led_;

  WireReader wire_;
  Link link_;
  Firmata firmata_;
  bool host_was_present_ = false;
  Metronome sample_beat_;
  Metronome health_beat_;
  uint16_t sample_counter_ = 0;
};

}  // namespace softcrawl
