"""A place and a direction in the plane."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Pose:
    """A robot starts at the origin facing +x. Left is positive, and headings do not wrap."""

    x_m: float = 0.0
    y_m: float = 0.0
    heading_deg: float = 0.0

    def __str__(self) -> str:
        return f"x {self.x_m:z.3f} m, y {self.y_m:z.3f} m, heading {self.heading_deg:z.1f} deg"


def seen_from(origin: Pose, pose: Pose) -> Pose:
    """`pose` in the frame that stands at `origin`."""
    turn_rad = math.radians(origin.heading_deg)
    cos, sin = math.cos(turn_rad), math.sin(turn_rad)
    dx_m, dy_m = pose.x_m - origin.x_m, pose.y_m - origin.y_m
    return Pose(
        cos * dx_m + sin * dy_m, cos * dy_m - sin * dx_m, pose.heading_deg - origin.heading_deg
    )
