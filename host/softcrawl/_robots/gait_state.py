"""The telemetry of a rig or crawler, in users' units and by users' names."""

from dataclasses import dataclass
from typing import Any

from softcrawl._files.layout import Layout
from softcrawl._protocol.rig import (
    MAX_CHANNELS,
    MAX_OUTPUTS,
    NO_PRESSURE,
    PRESSURE_UNIT_PA,
    RIG_IO,
    Activity,
    OutputKind,
)
from softcrawl._robots.telemetry import FAULTS, MODES

_PHASES = {activity.value: activity.label for activity in Activity}
_VOLTS_PER_COUNT = 5 / 1024


@dataclass(kw_only=True)
class _GaitState:
    time_s: float  # the board's, since connecting
    mode: str
    phase: str
    fault: str | None
    holding: bool  # disarmed, with outputs on until `release`
    gait: str | None
    slot: int | None  # from 1
    cycles: int  # finished since connecting
    outputs: dict[str, float | None]  # 0 or 1; a duty; degrees, or None for a servo that is off
    pressure_kpa: dict[str, float | None]  # gauge, by channel
    setpoint_kpa: dict[str, float | None]
    out_of_rating: bool  # of any channel
    lost_samples: int


@dataclass(kw_only=True)
class RigState(_GaitState):
    """One sample from the board."""

    inputs: dict[str, float]  # volts, or 0 or 1


@dataclass(kw_only=True)
class CrawlerState(_GaitState):
    """One sample from the board. Its outputs are "c1" to "c9"."""

    power_w: float  # of the relays that are on, as the robot file rates them


class SampleDecoder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._gaits = dict(enumerate(layout.gaits))
        self._graded = [
            (index, name, output)
            for index, (name, output) in enumerate(layout.outputs.items())
            if output.kind is not OutputKind.SWITCH
        ]
        self._io = (0,) * len(RIG_IO.names)
        self._switches: tuple[int, dict[str, float | None]] = (-1, {})
        self._last_cycles: int | None = None
        self._cycles = 0

    def take_io(self, values: tuple[int, ...]) -> None:
        self._io = values

    def inputs(self) -> dict[str, float]:
        levels, *counts = self._io[MAX_OUTPUTS:]
        return {
            name: round(counts[each.pin - 14] * _VOLTS_PER_COUNT, 4)
            if each.type == "analog"
            else levels >> each.pin & 1
            for name, each in self._layout.inputs.items()
        }

    def fields(self, values: tuple[int, ...], time_s: float, lost_samples: int) -> dict[str, Any]:
        """Those that both robots' states have."""
        _, _, mode, fault, _, _, _, _, activity, gait, slot, _, cycles, flags, on, *rest = values
        if self._last_cycles is not None:
            self._cycles += (cycles - self._last_cycles) & 0xFFFF
        self._last_cycles = cycles
        if on != self._switches[0]:
            self._switches = on, {n: on >> i & 1 for i, n in enumerate(self._layout.outputs)}
        outputs = self._switches[1].copy()
        for index, name, output in self._graded:
            outputs[name] = output.decode(self._io[index])
        pressures, setpoints = {}, {}
        for index, (name, channel) in enumerate(self._layout.channels.items()):
            known = rest[index] != NO_PRESSURE
            pressures[name] = rest[index] * PRESSURE_UNIT_PA / 1e3 if known else None
            setpoints[name] = channel.decode(rest[MAX_CHANNELS + index])
        return {
            "time_s": time_s,
            "mode": MODES[mode],
            "phase": _PHASES[activity],
            "fault": FAULTS[fault],
            "holding": flags >> MAX_CHANNELS & 1 == 1,
            "gait": self._gaits.get(gait),
            "slot": slot + 1 if gait in self._gaits else None,
            "cycles": self._cycles,
            "outputs": outputs,
            "pressure_kpa": pressures,
            "setpoint_kpa": setpoints,
            "out_of_rating": flags % (1 << MAX_CHANNELS) != 0,
            "lost_samples": lost_samples,
        }
