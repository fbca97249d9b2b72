// Written by scripts/generate.py from host/softcrawl/_protocol. Do not edit.
// clang-format off
#pragma once

#include <stdint.h>

namespace softcrawl {

constexpr uint8_t kVersionMajor = 0;
constexpr uint8_t kVersionMinor = 1;
constexpr uint8_t kVersionPatch = 0;
constexpr uint8_t kProtocolVersion = 1;
constexpr uint32_t kBaud = 115200;
constexpr uint8_t kSysexId = 1;
constexpr uint8_t kMaxFrameBytes = 64;
constexpr uint8_t kFirstLetter = 33;
constexpr uint32_t kLinkTimeoutMs = 500;
constexpr uint8_t kNoPin = 255;
constexpr uint8_t kVineSettingsFormat = 1;
constexpr uint32_t kServoFrameUs = 20000;
constexpr uint8_t kTurnPairs = 4;
constexpr uint8_t kSlightTurnPairs = 2;

// A cause of the safe state.
enum class Fault : uint8_t {
  kNone = 0,  // no fault
  kLinkLost = 1,  // the board heard nothing from the host for 500 ms
  kButton = 2,  // the stop button was pressed
  kOutputTimeout = 3,  // an output stayed on past its time limit
  kOverPressure = 4,  // the pressure passed its trip level
  kFillTimeout = 5,  // the fill valve was open for its whole time limit
  kNoRise = 6,  // the pressure did not rise while the fill valve was open
  kSensorAbsent = 7,  // no pressure sensor answers
  kSensorUnknown = 8,  // the chip at the sensor's address is no BMP280 or BME280
  kSensorCalibration = 9,  // the sensor's calibration words are impossible
  kSensorReset = 10,  // the sensor restarted and lost its set-up
  kSensorImplausible = 11,  // the sensor keeps giving impossible or wild readings
  kSensorFrozen = 12,  // the sensor repeats one reading while air is moving
  kI2CStuck = 13,  // the I2C bus is held low
  kNoAmbient = 14,  // the board has not yet seen a steady ambient pressure
  kAmbientChanged = 15,  // the empty body no longer reads the stored ambient pressure
  kJoystick = 16,  // the joystick was off centre when the button armed the robot
};

// Which robot an image drives.
enum class Sketch : uint8_t {
  kVine = 1,  // the vine robot
};

// Who drives the robot.
enum class Mode : uint8_t {
  kSafe = 0,  // nobody: it is disarmed
  kHost = 1,  // a host has armed it
  kManual = 2,  // the button has armed it
};

// The answer to a command.
enum class Result : uint8_t {
  kOk = 0,  // done, or begun
  kUnknown = 1,  // the sketch has no such command
  kInvalid = 2,  // its length or one of its values is wrong
  kStale = 3,  // it belongs to an earlier run
  kNoSettings = 4,  // the board has no settings
  kArmed = 5,  // the robot is armed
  kDisarmed = 6,  // the robot is not armed by this host
  kBusy = 7,  // the board is still at work on something else
  kFault = 8,  // a fault is in the way
  kTubeEnd = 9,  // the tube is too short
  kUnsteady = 10,  // the pressure is still changing
  kInflated = 11,  // the body seems to hold air
};

// What the vine is doing.
enum class Phase : uint8_t {
  kIdle = 0,  // no step is under way
  kApproaching = 1,  // reaching the next ring, and growth pressure, before a turn
  kInflating = 2,  // a balloon valve is open
  kDeflating = 3,  // the balloon is emptying
  kAdvancing = 4,  // growing
  kVenting = 5,  // letting the body's air out
};

// Bit numbers in `vine_sample.flags`.
enum class VineFlag : uint8_t {
  kBodyValve = 0,  // open
  kLeftValve = 1,  // open
  kRightValve = 2,  // open
  kVentValve = 3,  // open
  kWinch = 4,  // paying out
  kOutOfRating = 5,  // the reading is outside 30 to 110 kPa absolute
  kSteady = 6,  // disarmed, and the pressure has held for a second
  kDrifting = 7,  // disarmed, and the pressure has moved in the last second
};

enum class Id : uint8_t {
  kHello = 0x01,  // Asks for `identity`. The same in every protocol version.
  kOpen = 0x02,  // Begins a run with the header's id, and starts telemetry.
  kHeartbeat = 0x03,  // Feeds the link timeout. Not acknowledged.
  kStop = 0x04,  // Goes to the safe state, whatever its sequence number and run.
  kArm = 0x05,  // Arms the robot, once a run.
  kClear = 0x06,  // Clears the latched fault.
  kStage = 0x07,  // Sends a piece of the settings.
  kApply = 0x08,  // Checks the staged settings and puts them to use, in RAM.
  kStore = 0x09,  // Begins writing the settings in use to EEPROM.
  kFirmata = 0x0A,  // Runs a Firmata message.
  kGrow = 0x20,  // Grows straight.
  kTurn = 0x21,  // Inflates a balloon, lets it empty, and grows one module.
  kVent = 0x22,  // Opens the vent until the pressure stops falling.
  kZero = 0x23,  // Takes the present pressure as ambient.
  kRewound = 0x24,  // Says that the whole tube is back on the winch.
  kIdentity = 0x80,  // Answers `hello`. Its first two fields are the same in every protocol version.
  kAck = 0x81,  // Answers a command.
  kBooted = 0x82,  // Answers a heartbeat when no run has been opened since reset.
  kHealth = 0x83,  // Counts since reset, which wrap. Sent twice a second.
  kVineSample = 0xA0,  // The vine's telemetry.
};

#pragma pack(push, 1)

// Starts every frame from the host.
struct Header {
  uint8_t message;
  uint8_t sequence;  // one more for each new command
  uint16_t run;  // the id given to `open`
};

// Sends a piece of the settings.
struct Stage {
  uint16_t offset;
};

// Checks the staged settings and puts them to use, in RAM.
struct Apply {
  uint16_t crc;  // of the whole settings
};

// Answers `hello`. Its first two fields are the same in every protocol version.
struct Identity {
  uint8_t protocol;
  Sketch sketch;
  uint8_t major;  // firmware version
  uint8_t minor;
  uint8_t patch;
  uint8_t has_stored;  // 1 if EEPROM holds valid settings
  uint16_t stored_crc;  // of those settings
};

// Answers a command.
struct Ack {
  Header command;
  Result result;
  Fault fault;  // the one in the way
};

// Counts since reset, which wrap. Sent twice a second.
struct Health {
  uint16_t junk_bytes;
  uint16_t bad_frames;
  uint16_t readings;
  uint16_t rejected_readings;
  int16_t temperature_cdeg;  // hundredths of a degree Celsius
};

// Starts every robot's sample.
struct Status {
  uint16_t counter;  // counts dropped samples too
  uint32_t time_us;  // wraps after 71 minutes
  Mode mode;
  Fault fault;  // the latched one
  uint8_t saving;  // 1 until EEPROM is up to date
};

// Starts every robot's settings.
struct CommonSettings {
  uint8_t button_pin;
  uint8_t led_pin;  // 255 for none, as for every pin
  uint32_t sample_period_us;
};

// An on/off output.
struct OutputSettings {
  uint8_t pin;
  uint8_t active_low;
};

// Changes only while disarmed.
struct VineWiring {
  OutputSettings body;
  OutputSettings left;
  OutputSettings right;
  OutputSettings vent;
  uint8_t vent_normally_open;
  uint8_t winch_pin;
  uint8_t grow_pin;
  uint8_t steer_pin;
  uint8_t sensor_address;
};

// A bang-bang pressure loop. Pressures are gauge.
struct LoopSettings {
  int32_t low_pa;
  int32_t high_pa;
  int32_t trip_pa;
  uint16_t min_dwell_ms;
  uint16_t max_fill_ms;
  uint16_t max_no_rise_ms;
};

// A continuous servo that pays out the tube.
struct WinchSettings {
  uint16_t stop_us;
  uint16_t run_us;
  uint16_t frame_um;  // growth in one 20 ms servo frame
  uint32_t tube_um;
};

// What `stage` carries to the vine sketch, and `store` writes.
struct VineSettings {
  CommonSettings common;
  VineWiring wiring;
  LoopSettings loop;
  WinchSettings winch;
  int32_t growth_pa;
  int32_t ambient_tolerance_pa;
  uint32_t module_um;
  uint16_t slight_turn_ms;
  uint16_t turn_ms;
  uint16_t deflate_ms;
  uint16_t max_vent_ms;
};

// Grows straight.
struct Grow {
  uint16_t modules;
};

// Inflates a balloon, lets it empty, and grows one module.
struct Turn {
  int8_t pairs;  // 2 or 4; negative turns right
};

// Takes the present pressure as ambient.
struct Zero {
  uint8_t force;  // 1 skips the checks that the body is empty
};

// The vine's telemetry.
struct VineSample {
  Status status;
  Fault obstacle;  // what would refuse `arm`
  Phase phase;
  uint8_t flags;  // bits of `vine_flag`
  uint8_t sensor_id;
  int32_t absolute_pa;  // 0 for no reading
  int32_t ambient_pa;  // 0 if not yet taken
  uint32_t length_um;  // paid out since `rewound`
  uint16_t turn_module;  // where the latest turn is
  int8_t turn_pairs;  // what it opened
};

#pragma pack(pop)

}  // namespace softcrawl
