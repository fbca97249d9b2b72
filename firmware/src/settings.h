// A robot's settings: staged from the host, in use in RAM, and stored in EEPROM.
#pragma once

#include "crc.h"
#include "hardware.h"
#include "journal.h"
#include "wire.h"

namespace softcrawl {

template <typename T>
class SettingsStore {
  static_assert(sizeof(T) + kSlotOverhead <= kSettingsPlace.slot_bytes, "settings too large");

 public:
  SettingsStore(Sketch sketch, uint8_t format)
      : journal_(kSettingsPlace, sketch, format, sizeof(T)) {}

  // Stages what EEPROM holds. False if it holds nothing valid.
  bool load() {
    has_stored_ = journal_.load(&staged_);
    stored_crc_ = has_stored_ ? staged_crc() : 0;
    return has_stored_;
  }

  bool stage(Bytes body) {
    Stage stage;
    if (!body.starts_with(&stage)) return false;
    const Bytes piece = body.after(sizeof(stage));
    if (stage.offset > sizeof(T) || piece.size > sizeof(T) - stage.offset) return false;
    memcpy(reinterpret_cast<uint8_t*>(&staged_) + stage.offset, piece.data, piece.size);
    return true;
  }
  const T& staged() const { return staged_; }
  uint16_t staged_crc() const { return crc16(&staged_, sizeof(T)); }

  void use_staged() {
    in_use_ = staged_;
    usable_ = true;
  }
  bool usable() const { return usable_; }
  const T& in_use() const { return in_use_; }

  void store() {
    journal_.save(&in_use_);
    storing_ = true;
  }
  bool storing() const { return storing_; }
  void poll() {
    journal_.poll();
    if (storing_ && !journal_.busy() && hw::eeprom_ready()) {
      load();  // so that the handshake tells what the EEPROM really holds
      storing_ = false;
    }
  }
  bool has_stored() const { return has_stored_; }
  uint16_t stored_crc() const { return stored_crc_; }

 private:
  Journal journal_;
  T staged_ = {};
  T in_use_ = {};
  bool usable_ = false;
  bool storing_ = false;
  bool has_stored_ = false;
  uint16_t stored_crc_ = 0;
};

}  // namespace softcrawl
