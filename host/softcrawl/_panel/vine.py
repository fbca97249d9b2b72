"""The vine on the page."""

from operator import attrgetter

from softcrawl._panel.view import Json, Knob, Plot, View, beside, stroke
from softcrawl._planning.planner import Start
from softcrawl._pose import Pose, seen_from
from softcrawl._report.vine import _OUTPUTS
from softcrawl._robots.vine_state import VineState

_MAX_RINGS = 200  # any more would be too close to tell apart


class VineView(View):
    def plots(self) -> list[Plot]:
        def pressure(state: VineState) -> tuple[float | None, float, float]:
            return state.pressure_kpa, self.file.pressure.low_kpa, self.file.pressure.high_kpa

        has_vent = self.file.valves.vent.pin is not None
        outputs = {name: key for key, name in _OUTPUTS.items() if has_vent or key != "vent_valve"}
        return [
            Plot("Pressure and its band, kPa gauge", {"body": pressure}),
            Plot("Valves and winch", {n: attrgetter(key) for n, key in outputs.items()}, True),
        ]

    def shapes(self, state: VineState, pose: Pose) -> list[Json]:
        model, body = self.file.model(), self.robot._body
        pairs = body.pairs[:]
        start = model.shape(pairs, body.start_m)[-1]
        rings = [seen_from(start, ring) for ring in model.shape(pairs, state.length_m)]
        radius_m = model.diameter_m / 2
        shapes = [stroke("body", (beside(ring, 0) for ring in rings), model.diameter_m)]
        for index, ring in list(enumerate(rings[:-1]))[-_MAX_RINGS:]:
            kind = "marked" if index < len(pairs) and pairs[index] else "part"
            shapes.append(stroke(kind, [beside(ring, 0, -radius_m), beside(ring, 0, radius_m)]))
        return [*shapes, stroke("on", [beside(pose, 0)], radius_m / 2)]

    def start(self, pose: Pose) -> Start:
        return Start(pose, self.robot._body.pairs[:], self.robot._body.length_m)

    def knobs(self) -> list[Knob]:
        band = self.file.pressure
        return [
            Knob("Band from, kPa", band.low_kpa, "pressure.low_kpa", lambda v: {"low_kpa": v}),
            Knob("Band to, kPa", band.high_kpa, "pressure.high_kpa", lambda v: {"high_kpa": v}),
        ]
