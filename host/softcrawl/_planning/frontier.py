"""The search's bookkeeping, on arrays: the poses that wait, and the cells that have been seen."""

import math

import numpy as np
from numpy.typing import NDArray

from softcrawl._planning.bodies import Body, Floats

Indices = NDArray[np.intp]

_TABLE_BITS = 22


class Queue:
    """Gives the entries of lowest rank. Those far from their turn are set aside, unsorted."""

    def __init__(self) -> None:
        self._near = np.empty((2, 0))  # ranks, then indices
        self._far: list[Floats] = []
        self._least_far = math.inf

    def __bool__(self) -> bool:
        return bool(self._near.size or self._far)

    def add(self, indices: Indices, ranks: Floats) -> None:
        self._near = np.hstack([self._near, [ranks, indices]])

    def take(self, count: int) -> Indices:
        if self._far and (self._near[0] <= self._least_far).sum() < count:
            self._near = np.hstack([self._near, *self._far])
            self._far, self._least_far = [], math.inf
        if self._near.shape[1] > 32 * count:
            self._near, far = _split(self._near, 16 * count)
            self._far.append(far)
            self._least_far = min(self._least_far, far[0].min())
        taken, self._near = _split(self._near, count)
        return np.array(taken[1], np.intp)


def _split(entries: Floats, count: int) -> tuple[Floats, Floats]:
    order = np.argpartition(entries[0], min(count, entries.shape[1]) - 1)
    return entries[:, order[:count]], entries[:, order[count:]]


class Seen:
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
