"""The vine's part of a report: its shape growing, its pressure, and its valves."""

import math
from typing import Any

from softcrawl._files.vine import VineFile
from softcrawl._pose import Pose, seen_from
from softcrawl._protocol.messages import SensorKind
from softcrawl._report import figures
from softcrawl._report.shape import growing_shape
from softcrawl._report.traces import Envelope, Spans
from softcrawl._robots.vine_state import DeadReckoning

_RATED_KPA = 110.0
_OUTPUTS = {
    "body_valve": "body valve",
    "left_valve": "left balloon",
    "right_valve": "right balloon",
    "vent_valve": "vent",
    "winch": "winch",
}


class VineReport:
    def __init__(self, file: VineFile) -> None:
        self._file = file
        self._model = file.model()
        self._body = DeadReckoning(self._model)
        self._pressure = Envelope()
        self._length = Envelope(300)
        self._outputs = {key: Spans() for key in _OUTPUTS}
        if file.valves.vent.pin is None:
            del self._outputs["vent_valve"]
        self._growing_kpa = (math.inf, -math.inf)
        self._out_of_rating = False
        self._last: dict[str, Any] = {}

    def add(self, state: dict[str, Any], simulated: Pose | None) -> None:
        time_s, kpa = state["time_s"], state["pressure_kpa"]
        self._body.update(state["length_m"], state["turn_module"], state["turn_pairs"])
        self._pressure.add(time_s, kpa)
        self._length.add(time_s, state["length_m"])
        for key, spans in self._outputs.items():
            spans.add(time_s, state[key])
        if state["winch"] and kpa is not None:
            self._growing_kpa = min(self._growing_kpa[0], kpa), max(self._growing_kpa[1], kpa)
        self._out_of_rating |= state["out_of_rating"]
        self._last = state

    def pose(self) -> Pose:
        return self._body.pose_at(self._body.length_m)

    def facts(self) -> dict[str, str]:
        grown_m = self._body.length_m - self._body.start_m
        facts = {"Grown": f"{grown_m:.3f} m, {grown_m / self._model.module_m:.1f} modules"}
        if self._growing_kpa[0] < math.inf:
            facts["Pressure while growing"] = "{:.2f} to {:.2f} kPa gauge".format(
                *self._growing_kpa
            )
        if self._last["ambient_kpa"]:
            facts["Ambient"] = f"{self._last['ambient_kpa']:.3f} kPa absolute"
        return facts

    def sections(self) -> list[tuple[str, str, str]]:
        """Each one's heading, caption and HTML."""
        end_s = self._last["time_s"]
        rating = (
            " Above the dotted line the sensor is past its rating, and its accuracy is unspecified."
            if self._out_of_rating
            else ""
        )
        rows = {_OUTPUTS[key]: spans for key, spans in self._outputs.items()}
        return [
            ("Shape", "Dead-reckoned and to scale. Orange rings were opened.", self._shape()),
            ("Pressure", "As the board read it." + rating, self._pressure_plot(end_s)),
            ("Valves and winch", "A bar means open, or paying out.", figures.timeline(rows, end_s)),
        ]

    def _shape(self) -> str:
        body, module_m = self._body, self._model.module_m
        origin = self._model.shape(body.pairs, body.start_m)[-1]
        rings = self._model.shape(body.pairs, body.length_m)
        first = min(math.floor(body.start_m / module_m + 0.01), len(rings) - 1)
        points = [(0.0, Pose())] + [
            (min(index * module_m, body.length_m) - body.start_m, seen_from(origin, rings[index]))
            for index in range(first + 1, len(rings))
        ]
        opened = [
            index - first for index, pairs in enumerate(body.pairs) if pairs and index >= first
        ]
        times_s, lengths_m = self._length.points()
        growth = [(t, max(m - body.start_m, 0)) for t, m in zip(times_s, lengths_m, strict=True)]
        growth.append((self._last["time_s"], body.length_m - body.start_m))
        return growing_shape(points, opened, self._model.diameter_m, growth)

    def _pressure_plot(self, end_s: float) -> str:
        band, ambient_kpa = self._file.pressure, self._last["ambient_kpa"]
        axes = figures.time_axes(3.6, end_s)
        axes.axhspan(band.low_kpa, band.high_kpa, color="#d5eadf", label="band")
        axes.plot(*self._pressure.points(), color=figures.INK, linewidth=1, label="body")
        line: dict[str, Any] = {"linewidth": 0.9, "zorder": 1.5}
        axes.axhline(band.growth_kpa, color="#555", ls="--", label="growth pressure", **line)
        axes.axhline(band.trip_kpa, color=figures.ACCENT, label="trip", **line)
        if self._out_of_rating and ambient_kpa and self._file.sensor.kind is SensorKind.BMP280:
            axes.axhline(
                _RATED_KPA - ambient_kpa, color="#555", ls=":", label="sensor's rating", **line
            )
        axes.set_ylabel("kPa gauge")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 0.98), ncols=5, frameon=False)
        return figures.to_svg(axes)
