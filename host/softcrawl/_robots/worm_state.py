"""A worm's telemetry in users' units."""

from dataclasses import dataclass
from itertools import zip_longest

from softcrawl._files.worm import WormFile
from softcrawl._protocol import worm as protocol
from softcrawl._protocol.worm import MAX_SERVOS, NO_ANGLE, Move, WormPhase
from softcrawl._robots.telemetry import FAULTS, MODES


@dataclass(kw_only=True)
class WormState:
    """One sample from the board. Each dict is by servo id, from the head, with None for unknown."""

    time_s: float  # the board's, since connecting
    mode: str  # "safe", "host" or "manual"
    phase: str
    fault: str | None
    verb: str | None  # of the latest wave on the body
    waves: int  # that have entered the body since connecting
    travelled: dict[str, float]  # waves of each verb, by the strokes that segments have finished
    step_s: float
    amplitude: float
    wound: dict[int, float | None]  # from 0 at the slack point to 1 at the end of the stroke
    position_deg: dict[int, float | None]  # the same, as the spool's angle
    load_pct: dict[int, float | None]  # of stall torque; positive while it pulls the cable
    voltage_v: dict[int, float | None]
    temperature_c: dict[int, float | None]
    lost_samples: int  # since connecting


_ById = dict[int, float | None]
_PHASES = {phase.value: phase.label for phase in WormPhase}
_VERBS = {move.value: move.label if move else None for move in Move}
_MOVES = [move.label for move in Move if move]
_WIDTH = len(protocol.SERVO_READING.names)


class WormDecoder:
    def __init__(self, file: WormFile) -> None:
        self.file = file
        self._ids, self._stroke_ddeg = file.ids, file.stroke_deg * 10
        self._readings = [NO_ANGLE, 0, 0, 0] * MAX_SERVOS
        # Each of a reading's fields as it last came, and what it meant. Few change at once.
        self._raw: list[list[int]] = [[]] * _WIDTH
        self._wound: _ById = {}
        self._position = self._load = self._voltage = self._temperature = self._wound
        self._counters: tuple[int, ...] = ()  # as last seen: they wrap
        self._counts = [0] * (1 + len(_MOVES))
        self._travelled = dict.fromkeys(_MOVES, 0.0)

    def take_readings(self, values: tuple[int, ...]) -> None:
        if values[0] < len(self._ids):
            start = values[0] * _WIDTH
            self._readings[start : start + len(values) - 1] = values[1:]

    def _convert_readings(self) -> None:
        ids, readings, end = self._ids, self._readings, len(self._ids) * _WIDTH
        ddeg, permille = readings[0:end:_WIDTH], readings[1:end:_WIDTH]
        dv, celsius = readings[2:end:_WIDTH], readings[3:end:_WIDTH]
        if ddeg != self._raw[0]:
            self._wound, self._position = self._wound.copy(), self._position.copy()
            for id, new, old in zip_longest(ids, ddeg, self._raw[0]):
                if new != old:
                    homed = new != NO_ANGLE
                    self._wound[id] = round(new * 1e4 / self._stroke_ddeg) / 1e4 if homed else None
                    self._position[id] = new / 10 if homed else None
        self._load = {id: x / 10 if v else None for id, x, v in zip(ids, permille, dv, strict=True)}
        if dv != self._raw[2] or celsius != self._raw[3]:
            self._voltage = {id: v / 10 or None for id, v in zip(ids, dv, strict=True)}
            self._temperature = {
                i: c if v else None for i, c, v in zip(ids, celsius, dv, strict=True)
            }
        self._raw = [ddeg, permille, dv, celsius]

    def state(self, values: tuple[int, ...], time_s: float, lost_samples: int) -> WormState:
        _, _, mode, fault, _, _, _, phase, move, _ = values[:10]
        if (counters := values[10:]) != self._counters:
            for index, (old, new) in enumerate(zip(self._counters, counters, strict=False)):
                self._counts[index] += (new - old) & 0xFFFF
            self._counters = counters
            strokes = zip(_MOVES, self._counts[1:], strict=True)
            self._travelled = {verb: count / self.file.body.segments for verb, count in strokes}
        self._convert_readings()
        return WormState(
            time_s=time_s,
            mode=MODES[mode],
            phase=_PHASES[phase],
            fault=FAULTS[fault],
            verb=_VERBS[move],
            waves=self._counts[0],
            travelled=self._travelled,
            step_s=self.file.wave.step_s,
            amplitude=self.file.wave.amplitude,
            wound=self._wound,
            position_deg=self._position,
            load_pct=self._load,
            voltage_v=self._voltage,
            temperature_c=self._temperature,
            lost_samples=lost_samples,
        )
