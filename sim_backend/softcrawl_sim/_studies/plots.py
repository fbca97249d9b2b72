"""The pictures of a sweep and of a search."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatter

from softcrawl._report.figures import ACCENT, INK
from softcrawl._report.pictures import panels, save_picture
from softcrawl_sim._studies.space import Axis
from softcrawl_sim._studies.study import Row

_MAX_RESULTS, _MAX_KEYS, _MAX_TICKS = 9, 6, 7
_PLAIN: Any = {
    "text.parse_math": False,
    "axes.formatter.useoffset": False,
}  # users' text stays text


def is_number(value: object) -> bool:
    return type(value) in (int, float)


@matplotlib.rc_context(_PLAIN)
def draw_sweep(axes: Sequence[Axis], rows: Sequence[Row], is_grid: bool, path: Path) -> None:
    """Each result that varies: a map over a grid of two keys, or else against each key."""
    keys = {"point", *(axis.key for axis in axes)}
    names = list({n: 0 for row in rows for n, v in row.items() if is_number(v) and n not in keys})
    values = {name: np.array([row.get(name, np.nan) for row in rows], float) for name in names}
    varying = [
        n for n, v in values.items() if np.nanmax(v) - np.nanmin(v) > 1e-9 * np.nanmax(abs(v))
    ]
    names = (varying or names)[:_MAX_RESULTS]
    if len(axes) == 1 or (len(axes) == 2 and is_grid):
        columns = min(len(names), 3)
        figure, every = panels(math.ceil(len(names) / columns), columns, (4.2, 3.2))
        for panel, name in zip(every, names, strict=False):
            if len(axes) == 1:
                _against(panel, axes[0], rows, name, values[name])
                continue
            table = values[name].reshape(len(axes[0].values), -1).T
            figure.colorbar(panel.imshow(table, origin="lower", aspect="auto"))
            panel.set_title(name)
            panel.grid(False)
            for side, axis in zip((panel.xaxis, panel.yaxis), axes, strict=True):
                _label(side, axis)
        for spare in every[len(names) :]:
            spare.remove()
    else:
        shown = axes[:_MAX_KEYS]
        figure, every = panels(len(names), len(shown), (3.6, 2.4))
        for index, panel in enumerate(every):
            name = names[index // len(shown)]
            _against(panel, shown[index % len(shown)], rows, name, values[name])
    save_picture(figure, path)


@matplotlib.rc_context(_PLAIN)
def draw_search(
    axes: Sequence[Axis],
    rows: Sequence[Row],
    front: Sequence[Row],
    chosen: Row,
    goals: tuple[str, str],
    path: Path,
) -> None:
    """The front among all that was tried, and then each setting along the front."""
    shown = axes[: _MAX_RESULTS - 1]
    columns = min(len(shown) + 1, 3)
    figure, (first, *others) = panels(math.ceil((len(shown) + 1) / columns), columns, (4.4, 3.6))
    marks = (
        ("tried", rows, "#bbbbbb", 8),
        ("front", front, INK, 20),
        ("chosen", [chosen], ACCENT, 60),
    )
    for label, some, color, size in marks:
        x, y = ([row.get(name, np.nan) for row in some] for name in goals)
        first.scatter(x, y, size, color, label=label)
        for panel, axis in zip(others, shown, strict=False):
            panel.scatter(x, _places(axis, some), size, color)
    first.set(xlabel=goals[0], ylabel=goals[1])
    figure.legend(loc="outside upper left", ncols=3, frameon=False)
    for panel, axis in zip(others, shown, strict=False):
        panel.set_xlabel(goals[0])
        _label(panel.yaxis, axis, by_place=not _is_numeric(axis))
    for spare in others[len(shown) :]:
        spare.remove()
    save_picture(figure, path)


def _against(panel: Axes, axis: Axis, rows: Sequence[Row], name: str, values: Any) -> None:
    panel.plot(
        _places(axis, rows), values, "o", color=INK, markersize=4 if len(rows) < 300 else 1.5
    )
    panel.set_ylabel(name)
    _label(panel.xaxis, axis, by_place=not _is_numeric(axis))
    if axis.log:
        panel.set_xscale("log")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.xaxis.set_minor_formatter(LogFormatter())


def _is_numeric(axis: Axis) -> bool:
    return all(map(is_number, axis.values))


def _places(axis: Axis, rows: Sequence[Row]) -> list[float]:
    values = [row[axis.key] for row in rows]
    return values if _is_numeric(axis) else [axis.values.index(value) for value in values]


def _label(side: Any, axis: Axis, *, by_place: bool = True) -> None:
    side.set_label_text(axis.key[:60])
    if by_place:
        room = _MAX_TICKS * (2 if side.axis_name == "y" else 1)
        places = range(0, len(axis.values), math.ceil(len(axis.values) / room))
        values = [axis.values[place] for place in places]
        side.set_ticks(places, [f"{v:.3g}" if is_number(v) else str(v)[:20] for v in values])
