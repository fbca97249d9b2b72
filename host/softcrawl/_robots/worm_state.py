"""A worm's telemetry in users' units."""

from dataclasses import dataclass

from softcrawl._files.worm import WormFile
from softcrawl._protocol import worm as protocol
from softcrawl._protocol.worm import NO_ANGLE, SERVOS_PER_FRAME, Move, WormPhase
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


_PHASES = {phase.value: phase.label for phase in WormPhase}
_VERBS = {move.value: move.label if move else None for move in Move}
_MOVES = [move.label for move in Move if move]
_WIDTH = len(protocol.SERVO_READING.names)


class WormDecoder:
    def __init__(self, file: WormFile) -> None:
        self.file = file
        self._ids, self._stroke_ddeg = file.ids, file.stroke_deg * 10
        frames = -(-len(self._ids) // SERVOS_PER_FRAME)
        self._readings = [NO_ANGLE, 0, 0, 0] * SERVOS_PER_FRAME * frames
        self._counters: tuple[int, ...] = ()  # as last seen: they wrap
        self._counts = [0] * (1 + len(_MOVES))
        self._travelled = dict.fromkeys(_MOVES, 0.0)

    def take_readings(self, payload: bytes) -> None:
        first, *readings = protocol.SERVO_READINGS.struct.unpack_from(payload, 1)
        if first % SERVOS_PER_FRAME == 0 and first < len(self._ids):
            self._readings[first * _WIDTH : first * _WIDTH + len(readings)] = readings

    def state(self, values: tuple[int, ...], time_s: float, lost_samples: int) -> WormState:
        _, _, mode, fault, _, _, _, phase, move, _ = values[:10]
        if (counters := values[10:]) != self._counters:
            for index, (old, new) in enumerate(zip(self._counters, counters, strict=False)):
                self._counts[index] += (new - old) & 0xFFFF
            self._counters = counters
            strokes = zip(_MOVES, self._counts[1:], strict=True)
            self._travelled = {verb: count / self.file.body.segments for verb, count in strokes}
        wound: dict[int, float | None] = {}
        position, load, voltage, temperature = (
            wound.copy(),
            wound.copy(),
            wound.copy(),
            wound.copy(),
        )
        readings = iter(self._readings)
        for id, ddeg, permille, dv, celsius in zip(self._ids, *[readings] * _WIDTH, strict=False):
            homed = ddeg != NO_ANGLE
            wound[id] = ddeg * 10_000 // self._stroke_ddeg / 10_000 if homed else None
            position[id] = ddeg / 10 if homed else None
            load[id] = permille / 10 if dv else None
            voltage[id] = dv / 10 if dv else None
            temperature[id] = celsius if dv else None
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
            wound=wound,
            position_deg=position,
            load_pct=load,
            voltage_v=voltage,
            temperature_c=temperature,
            lost_samples=lost_samples,
        )
