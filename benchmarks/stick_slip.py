"""50 stick-slip cycles, by softcrawl and by SciPy's solve_ivp: python benchmarks/stick_slip.py"""

import math
import time
from collections.abc import Callable
from typing import Any

from scipy.integrate import solve_ivp

from softcrawl.models.vibration import StickSlip

CYCLES, ROUNDS = 50, 7
CASES = (0.8, 0.7), (0.6, 0.5), (0.2, 0.5)  # E1, E3, and E4, in which no two slides are alike


def by_softcrawl(A: float, k: float) -> float:
    return sum(slide.distance for slide in StickSlip(A, k).simulate(CYCLES))


def by_scipy(A: float, k: float, rtol: float = 1e-6) -> float:
    """One call for each slide, ended by an event. Sticks are skipped, as softcrawl skips them."""
    now, position, way = math.asin(A * k), 0.0, 1

    def rates(t: float, state: Any) -> Any:
        return state[1], math.sin(t) - (A * k if way > 0 else -A)

    def speed(t: float, state: Any) -> float:
        return float(way * state[1]) if t > now else 1.0

    vars(speed).update(terminal=True, direction=-1)
    while now < CYCLES * math.tau:
        # The first step is given because from rest the solver's own is needlessly short.
        options: Any = {"rtol": rtol, "atol": rtol / 100, "first_step": 0.3, "events": speed}
        solved = solve_ivp(rates, (now, now + math.tau), (0.0, 0.0), "DOP853", **options)
        now, position, way = float(solved.t[-1]), position + float(solved.y[0, -1]), -way
        if -A <= math.sin(now) <= A * k:
            waits = {1: math.asin(A * k) - now, -1: math.pi + math.asin(A) - now}
            way = min(waits, key=lambda each: waits[each] % math.tau)
            now += waits[way] % math.tau
    return position


def cpu_s(work: Callable[[float, float], float], A: float, k: float, times: int) -> float:
    start_s = time.process_time()
    for _ in range(times):
        work(A, k)
    return (time.process_time() - start_s) / times


def main() -> None:
    for case in CASES:
        rounds = [
            (cpu_s(by_softcrawl, *case, 50), cpu_s(by_scipy, *case, 1)) for _ in range(ROUNDS)
        ]
        ours_s, peer_s = map(min, zip(*rounds, strict=True))
        tight = by_scipy(*case, rtol=1e-13)
        ours, peer = (abs(work(*case) / tight - 1) for work in (by_softcrawl, by_scipy))
        print(
            f"{StickSlip(*case).region}: {ours_s * 1e3:.2f} ms against {peer_s * 1e3:.0f} ms, "
            f"{peer_s / ours_s:.0f} times as fast (target 100); error {ours:.0e} against {peer:.0e}"
        )


if __name__ == "__main__":
    main()
