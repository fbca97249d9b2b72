"""The plots that reports share, as SVG to put in a page."""

import io
from collections.abc import Mapping

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softcrawl._report.traces import Spans

INK = "#1f6f54"
ACCENT = "#c2571a"


def time_axes(height_in: float, end_s: float) -> Axes:
    """Axes with the same margins and span as the page's others, so that their times line up."""
    axes = Figure(figsize=(9.5, height_in)).add_axes(
        (0.115, 0.5 / height_in, 0.87, 1 - 0.85 / height_in)
    )
    axes.set_xlim(0, max(end_s, 0.1))
    axes.set_xlabel("board time (s)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", color="#e6e6e6")
    axes.set_axisbelow(True)
    return axes


def timeline(rows: Mapping[str, Spans], end_s: float) -> str:
    axes = time_axes(0.9 + 0.35 * len(rows), end_s)
    for row, spans in enumerate(rows.values()):
        bars = [(start_s, stop_s - start_s) for start_s, stop_s in spans.spans]
        axes.broken_barh(bars, (row - 0.35, 0.7), facecolor=INK, edgecolor=INK, linewidth=0.2)
    axes.set_yticks(range(len(rows)), list(rows), parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    return to_svg(axes)


def to_svg(axes: Axes) -> str:
    text = io.StringIO()
    figure = axes.get_figure()
    assert isinstance(figure, Figure)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "softcrawl"}):
        nothing = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", metadata=nothing)
    return "<svg" + text.getvalue().partition("<svg")[2]
