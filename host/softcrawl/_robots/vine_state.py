"""The vine's telemetry in users' units, and the shape that follows from it."""

from dataclasses import dataclass

from softcrawl._pose import Pose, seen_from
from softcrawl._protocol.vine import Phase, VineFlag
from softcrawl._robots.telemetry import FAULTS, MODES
from softcrawl.models.vine import VineModel


@dataclass(kw_only=True)
class VineState:
    """One sample from the board. A pressure is None while there is no reading."""

    time_s: float  # the board's, since connecting
    mode: str  # "safe", "host" or "manual"
    phase: str
    fault: str | None
    pressure_kpa: float | None  # gauge
    absolute_kpa: float | None
    ambient_kpa: float | None  # absolute
    out_of_rating: bool
    body_valve: bool
    left_valve: bool
    right_valve: bool
    vent_valve: bool
    winch: bool
    length_m: float  # paid out since the tube was rewound
    turn_module: int  # where the latest turn is, from 0 at the base
    turn_pairs: int  # what it opened: positive left, and 0 if there has been no turn
    lost_samples: int  # since connecting


_PHASES = {phase.value: phase.label for phase in Phase}
_BODY, _LEFT, _RIGHT, _VENT, _WINCH, _OUT_OF_RATING = (
    1 << VineFlag[name]
    for name in ("BODY_VALVE", "LEFT_VALVE", "RIGHT_VALVE", "VENT_VALVE", "WINCH", "OUT_OF_RATING")
)


def decode_sample(values: tuple[int, ...], time_s: float, lost_samples: int) -> VineState:
    _, _, mode, fault, _, _, phase, flags, _, absolute_pa, ambient_pa, length_um, module, pairs = (
        values
    )
    return VineState(
        time_s=time_s,
        mode=MODES[mode],
        phase=_PHASES[phase],
        fault=FAULTS[fault],
        pressure_kpa=(absolute_pa - ambient_pa) / 1000 if absolute_pa and ambient_pa else None,
        absolute_kpa=absolute_pa / 1000 or None,
        ambient_kpa=ambient_pa / 1000 or None,
        out_of_rating=flags & _OUT_OF_RATING != 0,
        body_valve=flags & _BODY != 0,
        left_valve=flags & _LEFT != 0,
        right_valve=flags & _RIGHT != 0,
        vent_valve=flags & _VENT != 0,
        winch=flags & _WINCH != 0,
        length_m=length_um / 1e6,
        turn_module=module,
        turn_pairs=pairs,
        lost_samples=lost_samples,
    )


class DeadReckoning:
    """The body grown since the first sample, or since a rewind."""

    def __init__(self, model: VineModel) -> None:
        self._model = model
        self.pairs: list[int] = []  # by module, from the base
        self.start_m = self.length_m = float("inf")

    def update(self, length_m: float, turn_module: int, turn_pairs: int) -> None:
        if length_m < self.length_m:
            self.pairs = []
            self.start_m = length_m
        self.length_m = length_m
        if turn_pairs:
            self.pairs += [0] * (turn_module + 1 - len(self.pairs))
            self.pairs[turn_module] = turn_pairs

    def pose_at(self, length_m: float) -> Pose:
        start, tip = (self._model.shape(self.pairs, at_m)[-1] for at_m in (self.start_m, length_m))
        return seen_from(start, tip)
