"""How fast a filled chamber loses its pressure."""

import statistics
from collections.abc import Callable
from typing import Any

from softcrawl._doctor.findings import Finding, warning_if
from softcrawl._robots.robot import Robot

_HOLD_S, _SETTLE_S, _LEAST_HOLD_S = 6.0, 0.3, 0.5
_LEAK_SHARE_PER_S = 0.02  # assumed: more than this of the gauge pressure is worth a search
_EMPTY_KPA = 0.2


def leak_test(
    robot: Robot[Any], name: str, read: Callable[[Any], tuple[float | None, bool]]
) -> Finding:
    """From the longest stretch with its valves shut. `read` gives the pressure, and if they are."""
    stretches: list[list[tuple[float, float]]] = [[]]
    opened_s = robot.state.time_s
    end_s = opened_s + _HOLD_S
    while (state := robot.state).time_s < end_s:
        kpa, shut = read(state)
        if kpa is None or not shut:
            opened_s = state.time_s
            stretches.append([])
        elif state.time_s > opened_s + _SETTLE_S:
            stretches[-1].append((state.time_s, abs(kpa)))
        robot.sleep(0.01)
    longest, topic = max(stretches, key=len), f"leak, {name}"
    remedy = "Brush soapy water on its joints and seams, and check that its vent shuts."
    if not longest or longest[-1][0] - longest[0][0] < _LEAST_HOLD_S:
        return Finding(
            "warning", topic, "its valves never stayed shut long enough to tell.", remedy
        )
    times_s, kpas = zip(*longest, strict=True)
    loss, level = -statistics.linear_regression(times_s, kpas).slope, statistics.fmean(kpas)
    text = f"it loses {loss:z.3f} kPa/s at {level:.1f} kPa from ambient."
    return warning_if(loss > _LEAK_SHARE_PER_S * level or level < _EMPTY_KPA, topic, text, remedy)
