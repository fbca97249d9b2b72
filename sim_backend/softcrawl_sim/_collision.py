"""Watches a simulated robot against a map. Nothing pushes back: the first touch ends the run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import shapely
from shapely.geometry.base import BaseGeometry

from softcrawl._errors import InputError, RobotError
from softcrawl._files.crawler import CrawlerFile
from softcrawl._files.maps import Map
from softcrawl._files.vine import VineFile
from softcrawl._planning.bodies import body_of, crawler_spine, line
from softcrawl_sim._crawler import CrawlerWorld
from softcrawl_sim._vine import VineWorld
from softcrawl_sim._world import World

if TYPE_CHECKING:
    from softcrawl_sim._ports import VirtualPort

_PERIOD_S = 0.04


def watch(port: VirtualPort, map: Map) -> Callable[[], None]:
    """Start to watch. The function returned raises RobotError once the robot has touched."""
    radius_m = body_of(port.world.file).radius_m
    distance_m, nearest = map.nearest(_spine(port.world))
    if distance_m < radius_m:
        raise InputError(
            f"The robot starts at the origin facing +x, where its body overlaps {nearest}. "
            "Correct the map."
        )
    report = ""

    def look() -> None:
        nonlocal report
        distance_m, nearest = map.nearest(_spine(port.world))
        if distance_m < radius_m:
            report = (
                f"The simulated robot hit {nearest} at {port.now_s():.1f} s, at "
                f"{port.world.pose()}. Find a way round with `softcrawl plan`."
            )
        else:
            port.at(port.now_s() + _PERIOD_S, look)

    def check() -> None:
        if report:
            raise RobotError(report, "collision")

    look()
    return check


def _spine(world: World) -> BaseGeometry:
    """From the plant, which knows nothing of the steps that were sent."""
    if isinstance(world, VineWorld):
        assert isinstance(world.file, VineFile)
        left, right = world.plant.opened_left, world.plant.opened_right
        modules = range(max([-1, *left, *right]) + 1)
        pairs = [left.get(module, 0) - right.get(module, 0) for module in modules]
        return line(world.file.model().shape(pairs, world.plant.length_m))
    assert isinstance(world, CrawlerWorld)
    assert isinstance(world.file, CrawlerFile)
    plant = world.plant
    extension_pa, left_pa, right_pa = plant.chamber_pa
    bend_rad = (right_pa - left_pa) * plant.bend_rad_per_pa
    extension_m = extension_pa * plant.extension_m_per_pa
    return shapely.LineString(crawler_spine(world.file, world.pose(), bend_rad, extension_m))
