"""A track from a video: where one point of the robot was at each time, as it went straight."""

from typing import NamedTuple

import numpy as np

from softcrawl._calibration.fits import Estimate, Fit, Floats, Series, judged
from softcrawl._calibration.movers import loss_key
from softcrawl._errors import InputError
from softcrawl._files.crawler import CrawlerFile
from softcrawl._files.sections import RobotFile
from softcrawl._files.tables import Table
from softcrawl._files.vine import VineFile
from softcrawl._files.worm import WormFile

_MIN_CYCLES = 3
_ENDS = 0.1  # of the way, left out at each end: the robot stands, starts and stops there
_MAX_BOW = 0.1  # of the way: a track that strays further from a line is no straight run
_BOB_MM = 15  # unless it is by less than this, as a segment rises and falls
_REMEDY = "Film a longer straight run, with no pause in it."


class _Track(NamedTuple):
    table: Table
    time_s: Floats
    along_mm: Floats


def fit_track(file: RobotFile, table: Table, unit: str | None) -> Fit:
    track = _read(table, unit or "m")
    if isinstance(file, VineFile):
        key, expected = "winch.speed_mm_per_s", file.winch.speed_mm_per_s
        speed, sigma, series = _speed(track, None, expected / 6, expected * 6)
        return Fit([_judged(key, speed, sigma)], series)
    if isinstance(file, CrawlerFile):
        cycle_s = file.timing.slot_s * len(file.charts(file.table_in_use)["forward"]["c1"])
        expected = file.body.step_mm / cycle_s
        speed, sigma, series = _speed(track, cycle_s, expected / 6, expected * 6)
        return Fit([_judged("body.step_mm", speed * cycle_s, sigma * cycle_s)], series)
    if isinstance(file, WormFile):
        model = file.model()
        most = model.no_slip_speed_m_per_s * 1e3
        speed, sigma, series = _speed(track, model.wave_s, most / 100, most)
        # At the speed that no slip would give it loses nothing, and standing still, both strokes.
        per_speed = 2 * model.stroke_m * 1e3 / most
        return Fit([_judged(loss_key(file), (most - speed) * per_speed, sigma * per_speed)], series)
    raise InputError(f"A {file.robot} has no steps to fit. Give a recording of it.")


def _judged(key: str, value: float, sigma: float) -> Estimate:
    if np.isnan(value):
        return Estimate(key, note=f"The track holds under {_MIN_CYCLES} steady cycles. {_REMEDY}")
    return judged(key, value, sigma, _REMEDY)


def _read(table: Table, unit: str) -> _Track:
    time_s = table.numbers("t", "s", -86_400, 86_400)  # Tracker's zero can be any frame
    axes = [table.numbers(name, unit, -1e4, 1e4) for name in ("x", "y") if name in table.cells]
    rows = np.flatnonzero(np.isfinite(time_s + sum(axes)))
    if len(rows) < 5:
        raise InputError(f"{table.path}: has under 5 rows with a time and a position. Add more.")
    if (backwards := np.diff(time_s[rows]) <= 0).any():
        raise table.refuse(
            rows[backwards.argmax() + 1],
            "its time is not after the row before. Give one run a file.",
        )
    # The camera need not be square to the run, so the line is the track's own.
    points_mm = np.array(axes).T[rows] * 1e3
    points_mm -= points_mm.mean(axis=0)
    velocity = (time_s[rows] - time_s[rows].mean()) @ points_mm
    way = velocity / (np.linalg.norm(velocity) or 1)
    along_mm = points_mm @ way
    if np.std(points_mm - np.outer(along_mm, way)) > max(_MAX_BOW * np.std(along_mm), _BOB_MM):
        raise InputError(
            f"{table.path}: the track is not straight. Film `forward`, and check the unit."
        )
    return _Track(table, time_s[rows], along_mm - along_mm[0])


def _speed(
    track: _Track, cycle_s: float | None, least: float, most: float
) -> tuple[float, float, list[Series]]:
    """The steady speed in mm/s, or NaN, and its uncertainty. One outside the bounds is refused."""
    table, time_s, along_mm = track
    way_mm = along_mm[-1]
    first_s = time_s[np.argmax(along_mm >= _ENDS * way_mm)]
    last_s = time_s[np.argmax(along_mm >= (1 - _ENDS) * way_mm)]
    cycle_s = cycle_s or (last_s - first_s) / 8.001
    cycles = int((last_s - first_s) / cycle_s) if cycle_s else 0
    if cycles < _MIN_CYCLES:
        return np.nan, np.nan, []

    # The mean over a whole cycle is free of the point's to and fro within it.
    start_s = (first_s + last_s - cycles * cycle_s) / 2
    phases = np.linspace(0, 1, max(len(time_s) // cycles, 16), endpoint=False)
    times_s = start_s + cycle_s * (np.arange(cycles)[:, None] + phases)
    means_s, means_mm = times_s.mean(axis=1), np.interp(times_s, time_s, along_mm).mean(axis=1)
    speeds = np.diff(means_mm) / cycle_s
    speed = float(speeds.mean())
    if not least <= speed <= most:
        raise InputError(
            f"{table.path}: the track's speed is {speed:.3g} mm/s, and this robot's could be "
            f"{least:.3g} to {most:.3g}. Check the video's scale and frame rate, and the "
            "robot file. If the positions are not in metres, say so with --unit."
        )
    line_mm = means_mm.mean() + speed * (means_s - means_s.mean())
    series = Series("mean position", "mm", "time (s)", means_s, means_mm, line_mm)
    return speed, float(speeds.std(ddof=1) / np.sqrt(len(speeds))), [series]
