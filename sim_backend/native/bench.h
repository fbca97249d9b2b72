// Everything around a board: its plant, its sensors, the host's serial line and the EEPROM.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "i2c_device.h"
#include "plant.h"

namespace softcrawl_sim {

class Bench final : public Wires {
 public:
  explicit Bench(std::shared_ptr<Plant> plant) : plant_(std::move(plant)) {
    driven.fill(Level::kFloating);
    held.fill(Level::kFloating);
    held[18] = held[19] = Level::kHigh;  // the I2C bus's pull-ups
    millivolts.fill(2500);
    eeprom.fill(0xFF);
  }

  void advance(Nanoseconds now) override {
    while (stepped_ + kStepNs <= now) {
      stepped_ += kStepNs;
      plant_->step(stepped_);
      for (const auto& device : devices)
        device->step(stepped_, plant_->absolute_pa(device->chamber));
    }
  }

  void drive_pin(Nanoseconds at, int pin, Level level) override {
    if (driven[pin] == level) return;
    driven[pin] = level;
    advance(at);
    plant_->on_pin(at, pin, level);
    if (tracing) edges.emplace_back(at / 1e9, pin, static_cast<int>(level));
  }
  Level sense_pin(int pin) const override {
    return pin == 18 && bus_stuck ? Level::kLow : held[pin];
  }
  int analog_mv(int pin) const override { return millivolts[pin]; }

  bool serial_waiting() const override { return !to_board.empty(); }
  uint8_t serial_take(Nanoseconds arrival) override {
    const uint8_t byte = to_board.front();
    to_board.pop_front();
    if (tracing && byte == 0xF7) frame_ends_s.push_back(arrival / 1e9);
    return byte;
  }
  void serial_send(uint8_t byte) override { from_board.push_back(byte); }

  bool i2c_stuck() const override { return bus_stuck; }
  bool i2c_address(Nanoseconds now, uint8_t address, bool read) override {
    advance(now);
    selected_ = nullptr;
    for (const auto& device : devices) {
      if (device->address == address && device->plugged) selected_ = device.get();
    }
    if (selected_) selected_->select(now, read);
    return selected_ != nullptr;
  }
  void i2c_write(uint8_t byte) override {
    if (selected_) selected_->write(byte);
  }
  uint8_t i2c_read() override { return selected_ && selected_->plugged ? selected_->read() : 0xFF; }

  bool eeprom_busy(Nanoseconds now) const override { return now < eeprom_done_; }
  uint8_t eeprom_read(int address) const override { return eeprom[address]; }
  void eeprom_write(Nanoseconds now, int address, uint8_t value) override {
    eeprom[address] = value;
    eeprom_address_ = address;
    eeprom_done_ = now + 3400000;
    ++eeprom_writes;
  }

  // The EEPROM byte that was being written is left as `debris`.
  void cut_power(uint8_t debris) {
    if (eeprom_busy(stepped_)) eeprom[eeprom_address_] = debris;
    eeprom_done_ = 0;
  }

  std::vector<std::shared_ptr<I2cDevice>> devices;
  std::array<Level, kPins> driven;
  std::array<Level, kPins> held;  // by a switch, from outside
  std::array<int, kPins> millivolts;
  std::array<uint8_t, kEepromBytes> eeprom;
  int eeprom_writes = 0;
  bool bus_stuck = false;
  std::deque<uint8_t> to_board;
  std::string from_board;

  // A logic analyser. It is off by default, so that a long run's memory stays flat.
  bool tracing = false;
  std::vector<std::tuple<double, int, int>> edges;  // seconds, pin, level
  std::vector<double> frame_ends_s;

 private:
  std::shared_ptr<Plant> plant_;
  I2cDevice* selected_ = nullptr;
  Nanoseconds stepped_ = 0;
  Nanoseconds eeprom_done_ = 0;
  int eeprom_address_ = 0;
};

}  // namespace softcrawl_sim
