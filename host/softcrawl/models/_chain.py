"""The caterpillar's solvers: a chain of nodes on elastic feet, with and without inertia."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_NEAR = 1 - 1e-9  # this share of a threshold has reached it


class Chain(NamedTuple):
    body_n_per_m: float
    foot_n_per_m: float
    forward_m: float
    backward_m: float
    swing_s: float | None  # how long a foot that has detached stays off. None for feet that slide
    knots_s: Array  # of one cycle. Between them the contractions change linearly
    contractions_m: Array  # a row for each knot, and a column for each spring

    @property
    def nodes(self) -> int:
        return int(self.contractions_m.shape[1]) + 1

    def springs(self) -> tuple[Array, Array]:
        """The body's stiffness matrix, and the muscles' force on each node at each knot."""
        stretch = np.diff(np.eye(self.nodes), axis=0)
        forces_n = -self.body_n_per_m * self.contractions_m @ stretch
        return self.body_n_per_m * stretch.T @ stretch, forces_n

    def load(self, stretch_m: Array) -> Array:
        """Each foot's stretch over its threshold on that side."""
        share: Array = np.maximum(stretch_m / self.forward_m, -stretch_m / self.backward_m)
        return share


# The time, each node's displacement, and whether its foot holds from then until the next row.
Row = tuple[float, Array, Array]


def quasi_static(chain: Chain, cycles: int) -> list[Row]:
    """Exact. Between two events every node moves steadily, so there is a row for each event."""
    stiffness, forces_n = chain.springs()
    inverses: dict[bytes, Array] = {}

    def respond(holding: Array, force_n: Array) -> Array:
        if (key := holding.tobytes()) not in inverses:
            # With no foot holding, the pseudo-inverse leaves the body's centre where it is.
            invert = np.linalg.inv if holding.any() else np.linalg.pinv
            inverses[key] = invert(stiffness + np.diag(chain.foot_n_per_m * holding))
        moved: Array = inverses[key] @ force_n
        return moved

    u_m, stretch_m = np.zeros((2, chain.nodes))
    holding, lands_s = np.ones(chain.nodes, bool), np.zeros(chain.nodes)
    now_s, rows = 0.0, []
    rates = np.diff(forces_n, axis=0) / np.diff(chain.knots_s)[:, None]
    for cycle in range(cycles):
        ends_s = cycle * chain.knots_s[-1] + chain.knots_s[1:]
        for end_s, rate in zip(ends_s, rates, strict=True):
            while now_s < end_s:
                if chain.swing_s is None:
                    holding = _not_sliding(chain, holding, stretch_m, rate, respond)
                else:
                    holding = lands_s <= now_s
                    while (load := chain.load(stretch_m)).max() >= _NEAR:
                        rows.append((now_s, u_m, holding.copy()))
                        foot = load.argmax()
                        holding[foot], lands_s[foot] = False, now_s + chain.swing_s
                        freed_n = chain.foot_n_per_m * stretch_m * ~holding
                        jump_m = respond(holding, freed_n)
                        u_m, stretch_m = u_m + jump_m, (stretch_m + jump_m) * holding
                rows.append((now_s, u_m, holding))
                speed = respond(holding, rate)
                room_m = np.where(speed > 0, chain.forward_m, -chain.backward_m) - stretch_m
                loading = holding & (np.abs(speed) > 1e-9 * np.abs(speed).max())
                step_s = min(
                    (room_m[loading] / speed[loading]).min(initial=end_s - now_s),
                    (lands_s[lands_s > now_s] - now_s).min(initial=math.inf),
                )
                u_m, stretch_m = u_m + speed * step_s, stretch_m + speed * step_s * holding
                now_s = min(max(now_s + step_s, math.nextafter(now_s, math.inf)), end_s)
    return [*rows, (now_s, u_m, holding)]


def _not_sliding(
    chain: Chain,
    holding: Array,
    stretch_m: Array,
    rate: Array,
    respond: Callable[[Array, Array], Array],
) -> Array:
    """A foot at its threshold slides only if its node goes on outwards.

    Changing the first wrong guess each time is Murty's rule, which cannot go round in circles.
    """
    outwards = np.sign(stretch_m) * (chain.load(stretch_m) >= _NEAR)
    holding = holding.copy()
    while True:
        speed = respond(holding, rate)
        wrong = np.where(holding, outwards, -outwards) * speed > 1e-9 * np.abs(speed).max()
        if not wrong.any():
            return holding
        holding[wrong.argmax()] ^= True


def dynamic(
    chain: Chain, cycles: int, mass_kg: float, damping_n_s_per_m: float, rows: int, steps: int
) -> list[Row]:
    """By central differences, with `rows` rows to a cycle and `steps` steps to a row."""
    stiffness, forces_n = chain.springs()
    cycle_s = float(chain.knots_s[-1])
    step_s = cycle_s / (rows * steps)
    drag = damping_n_s_per_m * step_s / (2 * mass_kg)
    kept, gain = (1 - drag) / (1 + drag), step_s**2 / (mass_kg * (1 + drag))
    times_s = np.arange(rows * steps) * step_s
    pushes_m = gain * np.column_stack([np.interp(times_s, chain.knots_s, f) for f in forces_n.T])
    springs, feet = gain * stiffness, gain * chain.foot_n_per_m

    u_m, move_m, stretch_m, lands_s = np.zeros((4, chain.nodes))
    holding, result = np.ones(chain.nodes, bool), []
    for row, pushes in enumerate(list(np.split(pushes_m, rows)) * cycles):
        now_s = row * cycle_s / rows
        result.append((now_s, u_m, holding))
        for push_m in pushes:
            now_s += step_s
            move_m = kept * move_m + push_m - springs @ u_m - feet * stretch_m
            u_m, trial_m = u_m + move_m, stretch_m + move_m
            stretch_m = np.minimum(np.maximum(trial_m, -chain.backward_m), chain.forward_m)
            holding = stretch_m == trial_m
            if chain.swing_s is not None:
                lands_s[~holding] = now_s + chain.swing_s
                holding = lands_s <= now_s
                stretch_m *= holding
    return [*result, (cycles * cycle_s, u_m, holding)]
