"""Each robot's model of its steps, as a function of the values that trials can show."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from softcrawl._calibration.fits import Floats
from softcrawl._errors import InputError
from softcrawl._files.crawler import CrawlerFile
from softcrawl._files.sections import RobotFile
from softcrawl._files.vine import PAIRS, VineFile
from softcrawl._files.worm import WormFile
from softcrawl._pose import Pose
from softcrawl._protocol.vine import SLIGHT_TURN_PAIRS, TURN_PAIRS


class Unknown(NamedTuple):
    key: str
    guess: float
    verbs: Sequence[str]  # that show it
    is_angle: bool


class Mover(NamedTuple):
    unknowns: list[Unknown]
    end: Callable[[Floats, list[str]], tuple[Pose, float]]


def mover_of(file: RobotFile) -> Mover:
    if isinstance(file, VineFile):
        return _vine(file)
    if isinstance(file, CrawlerFile):
        return _crawler(file)
    if isinstance(file, WormFile):
        return _worm(file)
    raise InputError(f"A {file.robot} has no steps to fit. Give a recording of it.")


def _vine(file: VineFile) -> Mover:
    model, speed_mm_per_s = file.model(), file.winch.speed_mm_per_s

    def end(values: Floats, verbs: list[str]) -> tuple[Pose, float]:
        ratio = values[0] / speed_mm_per_s
        # The board counts modules by time, and a balloon opens whichever ring is then nearest.
        pairs = [0] * (round(len(verbs) * ratio) + 1)
        for index, verb in enumerate(verbs):
            pairs[round(index * ratio)] = PAIRS[verb] or pairs[round(index * ratio)]
        turns_deg = {TURN_PAIRS: values[1], SLIGHT_TURN_PAIRS: values[2]}
        length_m = len(verbs) * ratio * model.module_m
        return replace(model, measured_turns_deg=turns_deg).shape(pairs, length_m)[-1], length_m

    slight_deg = model.turn_deg(SLIGHT_TURN_PAIRS)
    unknowns = [
        Unknown("winch.speed_mm_per_s", speed_mm_per_s, list(PAIRS), False),
        Unknown("steering.turn_deg", model.turn_deg(TURN_PAIRS), ["left", "right"], True),
        Unknown("steering.slight_turn_deg", slight_deg, ["slight-left", "slight-right"], True),
    ]
    return Mover(unknowns, end)


def _crawler(file: CrawlerFile) -> Mover:
    def end(values: Floats, verbs: list[str]) -> tuple[Pose, float]:
        model = replace(file.model(), step_m=values[0] / 1e3, turn_deg=values[1])
        return reduce(model.after, verbs, Pose()), 0

    unknowns = [
        Unknown("body.step_mm", file.body.step_mm, ["forward", "back"], False),
        Unknown("body.turn_deg", file.body.turn_deg, ["left", "right"], True),
    ]
    return Mover(unknowns, end)


def _worm(file: WormFile) -> Mover:
    model, steers = file.model(), "left" in file.verbs()

    def end(values: Floats, verbs: list[str]) -> tuple[Pose, float]:
        turn_deg = values[1] if steers else None
        tried = replace(model, loss_m=values[0] / 1e3, measured_turn_deg=turn_deg)
        return reduce(tried.after, verbs, Pose()), 0

    # A loss that leaves no stride, or is none, would give the search no slope to follow.
    loss_mm = min(max(model.loss_m, 0.3 * model.stroke_m), 1.2 * model.stroke_m) * 1e3
    unknowns = [
        Unknown(loss_key(file), loss_mm, ["forward", "back"], False),
        Unknown("steering.turn_deg", max(model.turn_deg, 1), ["left", "right"], True),
    ]
    return Mover(unknowns[: 1 + steers], end)


def loss_key(file: WormFile) -> str:
    return f"surfaces.{file.surface.lower()}.loss_mm"
