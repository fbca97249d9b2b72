"""Faults that a simulation can suffer, given as NAME@SECONDS."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from softcrawl._errors import InputError, shown, suggest

if TYPE_CHECKING:
    from softcrawl_sim._ports import VirtualPort

MAX_FAULTS = 100
MAX_TIME_S = 1_000_000


def _press_button(port: VirtualPort) -> None:
    bench, pin = port.world.bench, port.world.file.controls.button_pin
    bench.hold(pin, 0)
    port.at(port.now_s() + 0.2, lambda: bench.hold(pin, -1))


FAULTS: dict[str, Callable[[VirtualPort], None]] = {
    "link-cut": lambda port: setattr(port, "cut", True),
    "board-reset": lambda port: port.board.reset(external=True),
    "button": _press_button,
    "sensor-unplugged": lambda port: setattr(port.world.sensor, "plugged", False),
    "sensor-frozen": lambda port: setattr(port.world.sensor, "frozen", True),
    "sensor-reset": lambda port: port.world.sensor.restart(),
    "i2c-stuck": lambda port: setattr(port.world.bench, "bus_stuck", True),
    "valve-stuck-open": lambda port: setattr(port.world.plant, "body_valve_stuck_open", True),
    "valve-stuck-shut": lambda port: setattr(port.world.plant, "body_valve_stuck_shut", True),
    # Twenty times the fill valve: more than it can make up for.
    "leak": lambda port: setattr(
        port.world.plant, "body_leak_c", 20 * port.world.plant.body_fill_c
    ),
    "supply-lost": lambda port: setattr(port.world.plant, "supply_pa", 0.0),
}


class PlannedFault(NamedTuple):
    name: str
    time_s: float

    def schedule(self, port: VirtualPort) -> None:
        port.at(self.time_s, lambda: FAULTS[self.name](port))


def parse_faults(texts: Sequence[str]) -> list[PlannedFault]:
    if len(texts) > MAX_FAULTS:
        raise InputError(f"There are {len(texts):,} faults. Give {MAX_FAULTS} at most.")
    return [_parse(text) for text in texts]


def _parse(text: str) -> PlannedFault:
    name, _, seconds = text.lower().partition("@")
    name = name.strip().replace("_", "-")
    if name not in FAULTS:
        raise InputError(
            f"{shown(name)} is not a fault that can be simulated. {suggest(name, FAULTS)}"
        )
    try:
        time_s = float(seconds)
    except ValueError:
        time_s = math.nan
    if not 0 <= time_s <= MAX_TIME_S:
        raise InputError(
            f"The fault {shown(text)} needs a time from 0 to {MAX_TIME_S:,} s, as in {name}@5."
        )
    return PlannedFault(name, time_s)
