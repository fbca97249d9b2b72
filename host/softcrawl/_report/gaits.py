"""The parts of a report for the crawler and for a rig."""

from typing import Any

from softcrawl._files.crawler import CrawlerFile
from softcrawl._files.layout import GaitFile
from softcrawl._files.parts import Input, Output
from softcrawl._pose import Pose
from softcrawl._protocol.rig import OutputKind
from softcrawl._report import figures
from softcrawl._report.traces import Envelope, Spans, Thinned
from softcrawl._robots.crawler_ledger import CrawlerLedger

Section = tuple[str, str, str]

_RELAYS = (
    *("extension pump", "left pump", "right pump", "vacuum pump", "extension vent"),
    *("rear cup", "middle cup", "front cup", "bend vent"),
)
_UNITS = {"pwm": "duty", "servo": "degrees", "analog": "V"}


class RigReport:
    def __init__(self, file: GaitFile) -> None:
        self._layout = layout = file.layout()
        switches = [n for n, output in layout.outputs.items() if output.kind is OutputKind.SWITCH]
        levels = [name for name, each in layout.inputs.items() if each.type != "analog"]
        self._bars = {("outputs", name): Spans() for name in switches}
        self._bars |= {("inputs", name): Spans() for name in levels}
        self._lines = {
            (group, name): Envelope()
            for group, names in (
                ("pressure_kpa", layout.channels),
                ("setpoint_kpa", layout.channels),
                ("outputs", layout.outputs),
                ("inputs", layout.inputs),
            )
            for name in names
            if (group, name) not in self._bars
        }
        self._path = Thinned[Pose]()
        self._out_of_rating = False
        self._last: dict[str, Any] = {}

    def add(self, state: dict[str, Any], simulated: Pose | None) -> None:
        for (group, name), spans in self._bars.items():
            spans.add(state["time_s"], bool(state[group][name]))
        for (group, name), envelope in self._lines.items():
            envelope.add(state["time_s"], state[group][name])
        if simulated is not None:
            self._path.add(simulated)
        self._out_of_rating |= state["out_of_rating"]
        self._last = state

    def pose(self) -> Pose | None:
        return None

    def facts(self) -> dict[str, str]:
        return {"Cycles": str(self._last["cycles"])}

    def sections(self) -> list[Section]:
        sections = self._pressures()
        if len(self._path.items) > 1:
            path = figures.paths({"simulated": self._path.items})
            sections.insert(0, ("Path", "As the plant gave it.", path))
        if self._bars:
            rows = {name: spans for (_, name), spans in self._bars.items()}
            chart = figures.timeline(rows, self._last["time_s"])
            sections.append(("Switches", "A bar means on, or for an input high.", chart))
        parts: dict[str, Output | Input] = {**self._layout.outputs, **self._layout.inputs}
        for (group, name), envelope in self._lines.items():
            if group in ("outputs", "inputs"):
                plot = figures.lines(
                    {name: envelope}, _UNITS[parts[name].type], self._last["time_s"]
                )
                sections.append((name, "As set." if group == "outputs" else "As read.", plot))
        return sections

    def _pressures(self) -> list[Section]:
        sections = []
        past = " A sensor read past its rating." if self._out_of_rating else ""
        for name in self._layout.channels:
            traces = {
                "pressure": self._lines["pressure_kpa", name],
                "set-point": self._lines["setpoint_kpa", name],
            }
            plot = figures.lines(traces, "kPa gauge", self._last["time_s"])
            sections.append((f"Pressure: {name}", "As the board read it." + past, plot))
        return sections


class CrawlerReport(RigReport):
    def __init__(self, file: CrawlerFile) -> None:
        super().__init__(file)
        self._surface = file.surface
        self._ledger = CrawlerLedger(file)
        self._reckoned = Thinned[Pose]()
        self._power = Envelope()

    def add(self, state: dict[str, Any], simulated: Pose | None) -> None:
        super().add(state, simulated)
        self._ledger.add(state, lambda: simulated)
        self._reckoned.add(self._ledger.pose)
        self._power.add(state["time_s"], state["power_w"])

    def pose(self) -> Pose:
        return self._ledger.pose

    def facts(self) -> dict[str, str]:
        surface = self._surface
        described = f"incline {surface.incline_deg:g} deg, friction {surface.friction:g}"
        return {"Surface": described, **self._ledger.facts()}

    def sections(self) -> list[Section]:
        end_s = self._last["time_s"]
        paths = {"dead-reckoned": self._reckoned.items, "simulated": self._path.items}
        rows = {
            f"{name.upper()} {meaning}": spans
            for ((_, name), spans), meaning in zip(self._bars.items(), _RELAYS, strict=True)
        }
        power = figures.lines({"power": self._power}, "W", end_s)
        return [
            ("Path", "Of the front cup, with its heading after each cycle.", figures.paths(paths)),
            ("Relays", "A bar means on.", figures.timeline(rows, end_s)),
            ("Power", "The sum of the ratings of what is on.", power),
            *self._pressures(),
        ]
