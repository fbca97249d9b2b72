// A virtual sensor on the I2C bus, which sits in one of the plant's chambers.
#pragma once

#include "wires.h"

namespace softcrawl_sim {

class I2cDevice {
 public:
  I2cDevice(uint8_t at, int in_chamber) : address(at), chamber(in_chamber) {}
  virtual ~I2cDevice() = default;

  virtual void step(Nanoseconds now, double absolute_pa) = 0;
  virtual void select(Nanoseconds now, bool read) = 0;
  virtual void write(uint8_t byte) = 0;
  virtual uint8_t read() = 0;

  uint8_t address;
  int chamber;
  bool plugged = true;
};

}  // namespace softcrawl_sim
