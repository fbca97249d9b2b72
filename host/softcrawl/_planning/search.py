"""Weighted A* over a robot's steps, on arrays: each round expands a batch of the best poses.

Poses stay exact. Of those that fall in one cell of place and heading, only the cheapest goes on.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from softcrawl._files.maps import Point
from softcrawl._planning.bodies import Body, Floats, Move
from softcrawl._planning.field import Field
from softcrawl._pose import Pose

Indices = NDArray[np.intp]
# Takes x, y and heading, each by step from the latest back and by candidate. Says which may stand.
Rule = Callable[[Floats], NDArray[np.bool_]]

# Costs, in straight steps.
_CHANGE_COST = 0.25  # of one verb for another
_TIGHT_COST = 1.0  # of a step that only just clears a solid
_MISS_COST = 2.0  # of ending at the edge of the tolerance
_SHORT_COST = 1e7  # of ending outside it
_COMFORT_M = 0.025  # with this much more room, a step is not tight
_TABLE_BITS = 22


class Goal(NamedTuple):
    point: Point
    heading_deg: float | None
    tolerance_m: float
    tolerance_deg: float

    def errors(self, poses: Floats) -> tuple[Floats, Floats]:
        """Metres and degrees, for rows of x, y and heading in radians."""
        miss_m = np.hypot(poses[0] - self.point[0], poses[1] - self.point[1])
        if self.heading_deg is None:
            return miss_m, np.zeros_like(miss_m)
        return miss_m, np.abs((np.degrees(poses[2]) - self.heading_deg + 180) % 360 - 180)


class Effort(NamedTuple):
    greed: float  # the weight of the estimate
    cells_per_stride: float
    poses: int  # the most to expand


class Found(NamedTuple):
    moves: list[Move]
    score: float
    exhausted: bool = False  # no pose was left to try

    @property
    def reached(self) -> bool:
        return self.score < _SHORT_COST


def cover(move: Move, radius_m: float) -> Floats:
    """Points whose discs, at `covering_radius_m`, hold all that the body sweeps."""
    west, south, east, north = move.swept.bounds
    x_m, y_m = np.mgrid[west:east:radius_m, south:north:radius_m].reshape(2, -1)
    inner = np.column_stack([x_m, y_m])[shapely.contains_xy(move.swept, x_m, y_m)]
    edge = shapely.get_coordinates(move.swept.segmentize(radius_m / 3))
    return np.unique(np.round(np.vstack([edge, inner]), 4), axis=0)


def covering_radius_m(radius_m: float) -> float:
    return math.hypot(radius_m, radius_m / 6)


@dataclass
class Search:
    body: Body
    start: Pose
    goal: Goal
    field: Field | None
    max_steps: int
    deadline_s: float  # by time.monotonic

    def __post_init__(self) -> None:
        moves = self.body.moves
        ends = [(m.end.x_m, m.end.y_m, math.radians(m.end.heading_deg)) for m in moves]
        self._ends = np.array(ends).T
        self._costs = np.array([move.cost for move in moves])
        self._cost_per_m = 1 / (np.hypot(*self._ends[:2]) / self._costs).max()
        self._cost_per_deg = 1 / max((np.degrees(abs(self._ends[2])) / self._costs).max(), 0.01)
        self._covers = [cover(move, self.body.radius_m).T for move in moves]
        self._reach_m = max(np.hypot(*points).max() for points in self._covers)

    def run(self, effort: Effort, rule: Rule | None, best: Found | None = None) -> Found:
        """The best that this effort finds, or `best` if that is no worse."""
        count = len(self._costs)
        size = (effort.poses + 10_000) * count
        poses, costs, bounds = np.empty((3, size)), np.empty(size), np.empty(size)
        parents, verbs, depths = np.empty((3, size), np.intp)
        poses[:, 0] = self.start.x_m, self.start.y_m, math.radians(self.start.heading_deg)
        costs[0], bounds[0], parents[0], verbs[0], depths[0] = 0, 0, 0, -1, 0
        seen = _Seen(self.body, effort.cells_per_stride)
        best = best or Found([], float(self._end_costs(poses[:, :1])[0]))
        waiting, ranks = np.zeros(min(self.max_steps, 1), np.intp), np.zeros(1)
        used, expanded, reached_before = 1, 0, best.reached

        while len(waiting) and expanded < effort.poses and time.monotonic() < self.deadline_s:
            take = min(max(128, len(waiting) // 40), 8192, len(waiting))
            order = np.argpartition(ranks, take - 1)
            batch, waiting, ranks = (
                waiting[order[:take]],
                waiting[order[take:]],
                ranks[order[take:]],
            )
            batch = batch[bounds[batch] < best.score]
            expanded += len(batch)

            parent, verb = np.repeat(batch, count), np.tile(np.arange(count), len(batch))
            new = _after(poses[:, parent], self._ends[:, verb])
            changed = (verbs[parent] != verb) & (parent > 0)
            cost = costs[parent] + self._costs[verb] + _CHANGE_COST * changed
            score = cost + self._end_costs(new)
            keep = np.flatnonzero(seen.lacks(new, cost) | (score < best.score))
            cost[keep] += self._tight_costs(poses[:, parent[keep]], verb[keep])
            keep = keep[np.isfinite(cost[keep])]
            if rule is not None and len(keep):
                trail = [parent[keep]]
                for _ in range(depths[trail[0]].max()):
                    trail.append(parents[trail[-1]])
                keep = keep[rule(np.concatenate([new[:, None, keep], poses[:, trail]], axis=1))]
            if not len(keep):
                continue

            scores = cost[keep] + self._end_costs(new[:, keep])
            if scores.min() < best.score - 1e-9:
                last = keep[scores.argmin()]
                backwards, node = [verb[last]], parent[last]
                while node:
                    backwards.append(verbs[node])
                    node = parents[node]
                best = Found([self.body.moves[i] for i in backwards[::-1]], float(scores.min()))
                if best.reached and not reached_before:
                    return best

            keep = keep[depths[parent[keep]] + 1 < self.max_steps]
            keep = keep[seen.add(new[:, keep], cost[keep])]
            added, ahead = np.arange(used, used + len(keep)), self._estimates(new[:, keep])
            poses[:, added], costs[added] = new[:, keep], cost[keep]
            parents[added], verbs[added] = parent[keep], verb[keep]
            depths[added], bounds[added] = depths[parent[keep]] + 1, cost[keep] + ahead
            used += len(keep)
            waiting = np.concatenate([waiting, added])
            ranks = np.concatenate([ranks, cost[keep] + effort.greed * ahead])
        return best._replace(exhausted=not len(waiting))

    def _end_costs(self, poses: Floats) -> Floats:
        miss_m, off_deg = self.goal.errors(poses)
        miss, off = miss_m / self.goal.tolerance_m, off_deg / self.goal.tolerance_deg
        # The last tenth of the tolerance is left for the robot's own error, if it can be.
        near = _MISS_COST * (miss + off / 2 + 5 * (miss > 0.9))
        short = _SHORT_COST + 10 * miss_m / self.body.stride_m + 2 * np.maximum(off - 1, 0)
        return np.where((miss <= 1) & (off <= 1), near, short)

    def _estimates(self, poses: Floats) -> Floats:
        aim = self.field.aim if self.field else self.goal.point
        way_m = np.hypot(poses[0] - aim[0], poses[1] - aim[1])
        if self.field:
            way_m += self.field.detour_m(poses[0], poses[1])
        turn_deg = self.goal.errors(poses)[1] - self.goal.tolerance_deg
        return np.asarray(np.maximum(way_m * self._cost_per_m, turn_deg * self._cost_per_deg))

    def _tight_costs(self, poses: Floats, verbs: Indices) -> Floats:
        """Of each verb from its pose. It is infinite if the body would not get through."""
        costs = np.zeros(len(verbs))
        if (field := self.field) is None:
            return costs
        clear_m = self._reach_m + field.keep_m + _COMFORT_M
        near = field.least_distance_m(poses[0], poses[1]) < clear_m
        for verb, points in enumerate(self._covers):
            chosen = near & (verbs == verb)
            x_m, y_m = _placed(poses[:, chosen, None], points)
            room_m = field.room_m(x_m, y_m)
            tight = _TIGHT_COST * np.maximum(1 - room_m / _COMFORT_M, 0)
            costs[chosen] = np.where(room_m < 0, np.inf, tight)
        inset = np.minimum(poses[:2] - field.window[:2, None], field.window[2:, None] - poses[:2])
        return np.where(inset.min(axis=0) < clear_m, np.inf, costs)


class _Seen:
    """The least cost in each cell. It is a hash table that forgets a cell when another collides."""

    def __init__(self, body: Body, cells_per_stride: float) -> None:
        self._cell_m = body.stride_m / cells_per_stride
        turn_deg = min([*body.turns_deg, 10]) * 3 / cells_per_stride
        self._headings = math.ceil(360 / max(turn_deg, 0.25))
        self._keys = np.zeros(1 << _TABLE_BITS, np.uint64)
        self._costs = np.zeros(1 << _TABLE_BITS, np.float32)

    def lacks(self, poses: Floats, costs: Floats) -> NDArray[np.bool_]:
        keys, slots = self._find(poses)
        return np.asarray((self._keys[slots] != keys) | (costs < self._costs[slots] - 0.1))

    def add(self, poses: Floats, costs: Floats) -> Indices:
        """Which of them are now the cheapest of their cells."""
        order = np.argsort(costs, kind="stable")
        order = order[self.lacks(poses, costs)[order]]
        keys, slots = self._find(poses[:, order])
        first = np.unique(keys, return_index=True)[1]
        self._keys[slots[first]], self._costs[slots[first]] = keys[first], costs[order[first]]
        return order[first]

    def _find(self, poses: Floats) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        x, y = np.rint(poses[:2] / self._cell_m).astype(np.int64) + (1 << 23)
        heading = np.rint(poses[2] / math.tau * self._headings).astype(np.int64) % self._headings
        keys = (x << 36 ^ y << 12 ^ heading).astype(np.uint64)
        return keys, keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _TABLE_BITS)


def _placed(poses: Floats, points: Floats) -> tuple[Floats, Floats]:
    cos, sin = np.cos(poses[2]), np.sin(poses[2])
    return (
        poses[0] + cos * points[0] - sin * points[1],
        poses[1] + sin * points[0] + cos * points[1],
    )


def _after(poses: Floats, steps: Floats) -> Floats:
    return np.array([*_placed(poses, steps), poses[2] + steps[2]])
