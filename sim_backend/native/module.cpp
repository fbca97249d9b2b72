// softcrawl_sim._native. The stub beside the package gives its types.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bmp280.h"
#include "native_board.h"
#include "vine_plant.h"
#include "virtual_bmp280.h"

namespace nb = nanobind;
using namespace softcrawl_sim;

#define FIELD(name) def_rw(#name, &Bound::name)

namespace {

void bind_bench(nb::module_& m) {
  using Bound = Bench;
  nb::class_<Bench>(m, "Bench")
      .def(nb::init<std::shared_ptr<Plant>>())
      .def("add_device", [](Bench& b, std::shared_ptr<I2cDevice> d) { b.devices.push_back(d); })
      .def("wires_address",
           [](Bench& b) { return reinterpret_cast<uintptr_t>(static_cast<Wires*>(&b)); })
      .def("write",
           [](Bench& b, nb::bytes data) {
             b.to_board.insert(b.to_board.end(), data.c_str(), data.c_str() + data.size());
           })
      .def("read",
           [](Bench& b) {
             nb::bytes data(b.from_board.data(), b.from_board.size());
             b.from_board.clear();
             return data;
           })
      .def("unread_bytes", [](Bench& b) { return b.to_board.size(); })
      .def("level", [](Bench& b, int pin) { return static_cast<int>(b.driven.at(pin)); })
      .def("hold", [](Bench& b, int pin, int level) { b.held.at(pin) = static_cast<Level>(level); })
      .def("set_millivolts", [](Bench& b, int pin, int mv) { b.millivolts.at(pin) = mv; })
      .def("cut_power", &Bench::cut_power)
      .def("advance", &Bench::advance)
      .def("drive_pin", [](Bench& b, Nanoseconds at, uint8_t pin,
                           int level) { b.drive_pin(at, pin % kPins, static_cast<Level>(level)); })
      .def("i2c_address", &Bench::i2c_address)
      .def("i2c_write", &Bench::i2c_write)
      .def("i2c_read", &Bench::i2c_read)
      .FIELD(eeprom)
      .FIELD(eeprom_writes)
      .FIELD(bus_stuck)
      .FIELD(tracing)
      .FIELD(edges)
      .FIELD(frame_ends_s);

  nb::class_<NativeBoard>(m, "NativeBoard")
      .def(nb::init<std::shared_ptr<Bench>, std::string>())
      .def("run_until", &NativeBoard::run_until)
      .def("reset", &NativeBoard::reset, nb::arg("external"))
      .def_rw("clock_start_us", &NativeBoard::clock_start_us);
}

void bind_sensors(nb::module_& m) {
  nb::class_<I2cDevice>(m, "I2cDevice")
      .def_rw("address", &I2cDevice::address)
      .def_rw("plugged", &I2cDevice::plugged);

  using Bound = VirtualBmp280;
  nb::class_<VirtualBmp280, I2cDevice>(m, "VirtualBmp280")
      .def(nb::init<uint8_t, int, uint32_t>())
      .def("restart", &VirtualBmp280::restart)
      .FIELD(chip_id)
      .FIELD(calibration)
      .FIELD(temperature_c)
      .FIELD(noise_pa)
      .FIELD(extra_conversion_s)
      .FIELD(frozen)
      .FIELD(wild_samples)
      .FIELD(wild_pa)
      .FIELD(forced_raw);

  // The driver's own arithmetic, before telemetry rounds it.
  m.def("bmp280_compensate", [](std::array<int, 12> words, int raw_t, int raw_p) {
    std::array<uint16_t, 12> stored;
    std::copy(words.begin(), words.end(), stored.begin());
    softcrawl::Bmp280Calibration calibration;
    std::copy_n(reinterpret_cast<char*>(stored.data()), sizeof(calibration),
                reinterpret_cast<char*>(&calibration));
    const auto reading = softcrawl::bmp280_compensate(calibration, raw_t, raw_p);
    return std::make_pair(reading.temperature_c, reading.absolute_pa);
  });
}

void bind_parts(nb::module_& m) {
  nb::class_<Plant>(m, "Plant");
  nb::class_<Solenoid>(m, "Solenoid").def(nb::init<int, bool, double>());
  nb::class_<ServoSignal>(m, "ServoSignal").def(nb::init<int>());
  using Bound = Chamber;
  nb::class_<Chamber>(m, "Chamber")
      .def(nb::init<double, double, double>())
      .def("volume_m3", &Chamber::volume_m3)
      .FIELD(rest_m3)
      .FIELD(pa);
}

void bind_vine(nb::module_& m) {
  using Bound = VinePlant;
  // clang-format off
  nb::class_<VinePlant, Plant>(m, "VinePlant").def(nb::init<>())
      .FIELD(ambient_pa).FIELD(supply_pa).FIELD(growth_pa)
      .FIELD(section_m2).FIELD(module_m).FIELD(tube_m)
      .FIELD(body_fill_c).FIELD(body_leak_c).FIELD(body_vent_c)
      .FIELD(balloon_fill_c).FIELD(balloon_leak_c).FIELD(balloon_vent_c)
      .FIELD(two_pairs_m3).FIELD(four_pairs_m3)
      .FIELD(winch_stop_us).FIELD(winch_m_per_s_per_us)
      .FIELD(vent_normally_open).FIELD(body_valve_stuck_open).FIELD(body_valve_stuck_shut)
      .FIELD(body_valve).FIELD(left_valve).FIELD(right_valve).FIELD(vent_valve).FIELD(winch)
      .FIELD(body).FIELD(left).FIELD(right)
      .FIELD(paid_out_m).FIELD(length_m).FIELD(opened_left).FIELD(opened_right);
  // clang-format on
}

}  // namespace

NB_MODULE(_native, m) {
  nb::set_leak_warnings(false);  // a script may end with its robot still connected
  bind_parts(m);
  bind_sensors(m);
  bind_bench(m);
  bind_vine(m);
}
