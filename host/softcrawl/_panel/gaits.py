"""A rig and the crawler on the page."""

import math
from functools import partial
from typing import Any

from softcrawl._files.crawler import GAITS
from softcrawl._files.layout import Layout
from softcrawl._files.parts import Channel
from softcrawl._panel.view import Json, Knob, Plot, Point, Reading, View, beside, stroke
from softcrawl._pose import Pose
from softcrawl._protocol.rig import OutputKind
from softcrawl._robots.gait_state import CrawlerState, RigState

_RELAYS = {
    "c1": "extension pump",
    "c2": "left pump",
    "c3": "right pump",
    "c4": "vacuum pump",
    "c5": "extension vent",
    "c6": "rear cup",
    "c7": "middle cup",
    "c8": "front cup",
    "c9": "bend vent",
}
_ARM_M = 0.03
_FOLLOW_S = 0.4


class RigView(View):
    plans = False

    @property
    def layout(self) -> Layout:
        layout: Layout = self.robot._layout
        return layout

    def label(self, name: str) -> str:
        return name

    def plots(self) -> list[Plot]:
        def named(field: str, names: list[str]) -> dict[str, Any]:
            return {self.label(n): partial(_read, field, n) for n in names}

        outputs = self.layout.outputs
        servos = [name for name in outputs if outputs[name].kind is OutputKind.SERVO]
        pressures: Any = {name: partial(self._pressure, name) for name in self.layout.channels}
        plots = [
            Plot("Pressure and its band, kPa gauge", pressures),
            Plot("Outputs", named("outputs", [n for n in outputs if n not in servos]), True),
            Plot("Servos, degrees", named("outputs", servos)),
            Plot("Inputs, volts or 0 and 1", named("inputs", list(self.layout.inputs))),
        ]
        return [plot for plot in plots if plot.traces]

    def shapes(self, state: RigState, pose: Pose) -> list[Json]:
        """The file gives a rig no body: a row of its chambers as spheres, and of its servos."""
        shapes, along_m = [], 0.0
        for name, channel in self.layout.channels.items():
            room_m = 1.3 * _sphere_m(channel, 0 if channel.vacuum else channel.trip_at_kpa)
            centre = [beside(pose, along_m + room_m / 2)]
            size_m = _sphere_m(channel, state.pressure_kpa[name] or 0)
            shapes.append(stroke("room", centre, room_m))
            shapes.append(stroke("body", centre, size_m) | {"label": name})
            along_m += room_m
        for name, output in self.layout.outputs.items():
            hub, value = beside(pose, along_m + _ARM_M), state.outputs[name]
            kind = "on" if value or (value == 0 and output.kind is OutputKind.SERVO) else "off"
            if output.kind is OutputKind.SERVO and value is not None:
                arm = beside(Pose(*hub, pose.heading_deg + value), _ARM_M)
                shapes.append(stroke("part", [hub, arm], _ARM_M / 8))
            shapes.append(stroke(kind, [hub], _ARM_M / 2) | {"label": name})
            along_m += 1.5 * _ARM_M
        return shapes

    def knobs(self) -> list[Knob]:
        return [
            Knob(f"Band of {n}, kPa", c.band_kpa, f"channels.{n}.band_kpa", _by_name("band_kpa", n))
            for n, c in self.layout.channels.items()
        ] + [
            Knob(f"Slot of {n}, s", g.slot_ms / 1e3, f"gaits.{n}.slot_s", _by_name("slot_s", n))
            for n, g in self.layout.gaits.items()
        ]

    def tables(self) -> Json:
        def row(name: str, values: list[Any]) -> Json:
            output = self.layout.outputs.get(name)
            if output is not None and output.kind is OutputKind.SWITCH:
                return _switches(name, name, [bool(output.encode(value)) for value in values])
            return {"name": name, "label": name, "switch": False, "values": values}

        return {
            name: {"key": f"gaits.{name}", "rows": [row(*each) for each in gait.rows.items()]}
            for name, gait in self.layout.gaits.items()
        }

    def settables(self) -> list[Json]:
        units = {OutputKind.SWITCH: None, OutputKind.PWM: "duty", OutputKind.SERVO: "degrees"}
        return [
            {"verb": "pressure", "name": name, "unit": "kPa"} for name in self.layout.channels
        ] + [
            {"verb": "set", "name": name, "unit": units[output.kind]}
            for name, output in self.layout.outputs.items()
        ]

    def _pressure(self, name: str, state: RigState) -> Reading:
        kpa, setpoint_kpa = state.pressure_kpa[name], state.setpoint_kpa[name]
        if setpoint_kpa is None:
            return kpa, None, None
        half_kpa = self.layout.channels[name].band_kpa / 2
        return kpa, setpoint_kpa - half_kpa, setpoint_kpa + half_kpa


class CrawlerView(RigView):
    plans = True

    def __init__(self, robot: Any) -> None:
        super().__init__(robot)
        self._cups: dict[str, Point] = {}
        self._drawn_s = 0.0

    def label(self, name: str) -> str:
        return f"{name.upper()} {_RELAYS[name]}"

    def shapes(self, state: CrawlerState, pose: Pose) -> list[Json]:  # type: ignore[override]
        """Only the front cup's place is known. Another stays while it holds, and else follows."""
        body = self.file.body
        share = min((state.time_s - self._drawn_s) / _FOLLOW_S, 1)
        self._drawn_s = state.time_s
        length_m = (body.bend_length_mm + body.extension_length_mm) / 1e3
        for cup, behind_m in (("c6", length_m), ("c7", body.bend_length_mm / 1e3)):
            x_m, y_m = beside(pose, -behind_m)
            was_x_m, was_y_m = self._cups.get(cup, (x_m, y_m))
            stays = state.outputs[cup] and math.dist((x_m, y_m), (was_x_m, was_y_m)) < length_m
            moved = 0 if stays else share
            self._cups[cup] = was_x_m + moved * (x_m - was_x_m), was_y_m + moved * (y_m - was_y_m)
        self._cups["c8"] = beside(pose, 0)
        cup_m = body.cup_diameter_mm / 1e3
        return [stroke("body", self._cups.values(), body.actuator_diameter_mm / 1e3)] + [
            stroke("on" if state.outputs[cup] else "off", [place], cup_m)
            for cup, place in self._cups.items()
        ]

    def knobs(self) -> list[Knob]:
        return [Knob("Slot, s", self.file.timing.slot_s, "timing.slot_s", lambda v: {"slot_s": v})]

    def tables(self) -> Json:
        table = self.file.table_in_use
        charts = self.file.charts(table)
        return {
            gait: {
                "key": f"{table}.{gait}",
                "rows": [_switches(n, self.label(n), row) for n, row in charts[gait].items()],
            }
            for gait in GAITS
        }

    def settables(self) -> list[Json]:
        return []


def _read(field: str, name: str, state: RigState) -> Reading:
    reading: Reading = getattr(state, field)[name]
    return reading


def _by_name(argument: str, name: str) -> Any:
    return lambda value: {argument: {name: value}}


def _switches(name: str, label: str, values: list[bool]) -> Json:
    return {"name": name, "label": label, "switch": True, "values": values}


def _sphere_m(channel: Channel, kpa: float) -> float:
    """The diameter of one that holds as much as the chamber."""
    volume_ml = max(channel.sim.volume_ml + channel.sim.compliance_ml_per_kpa * kpa, 0)
    return math.cbrt(6 / math.pi * volume_ml) / 100
