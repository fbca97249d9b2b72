"""What the page shows of one kind of robot. The page itself knows no robot."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from softcrawl._planning.planner import Start
from softcrawl._pose import Pose

Json = dict[str, Any]
Point = tuple[float, float]
# A value, or a value with the bottom and the top of its band.
Reading = float | tuple[float | None, float | None, float | None] | None


class Plot(NamedTuple):
    title: str
    traces: dict[str, Callable[[Any], Reading]]  # each reads a state
    lanes: bool = False  # a bar for each trace while it is on, in place of lines


class Knob(NamedTuple):
    label: str
    value: Any
    key: str  # in the robot file
    arguments: Callable[[Any], Json]  # of `tune`, for a value
    step: float = 0.1


class View(ABC):
    plans = True  # whether a click on the map asks for a plan

    def __init__(self, robot: Any) -> None:
        self.robot = robot

    @property
    def file(self) -> Any:
        """As it has been tuned."""
        return self.robot._loaded.file

    @abstractmethod
    def plots(self) -> list[Plot]: ...

    @abstractmethod
    def shapes(self, state: Any, pose: Pose) -> list[Json]:
        """The robot from above, in metres."""

    @abstractmethod
    def knobs(self) -> list[Knob]: ...

    def start(self, pose: Pose) -> Start:
        return Start(pose)

    def tables(self) -> Json:
        """By gait: its key in the robot file, and its rows."""
        return {}

    def settables(self) -> list[Json]:
        """What can be given a value directly, and by which verb."""
        return []


def stroke(kind: str, points: Iterable[Point], width_m: float = 0) -> Json:
    """A line with round ends, in a colour of the page's. One point makes a disc."""
    rounded = [(round(x_m, 4), round(y_m, 4)) for x_m, y_m in points]
    return {"kind": kind, "points": rounded, "width": width_m}


def beside(pose: Pose, ahead_m: float, left_m: float = 0) -> Point:
    cos, sin = math.cos(math.radians(pose.heading_deg)), math.sin(math.radians(pose.heading_deg))
    return pose.x_m + ahead_m * cos - left_m * sin, pose.y_m + ahead_m * sin + left_m * cos
