"""Puts a report together. All text from the recording is escaped here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from softcrawl._errors import InputError
from softcrawl._files.steps import Step
from softcrawl._outputs import replacing
from softcrawl._pose import Pose
from softcrawl._recording.reader import Recording
from softcrawl._report import figures
from softcrawl._report.gaits import CrawlerReport, RigReport
from softcrawl._report.traces import Envelope
from softcrawl._report.vine import VineReport

_MAX_LISTED = 500
_REPORTS: dict[str, Callable[[Any], VineReport | RigReport]] = {
    "vine": VineReport,
    "crawler": CrawlerReport,
    "rig": RigReport,
}
_WHERE = {"sim": "in simulation", "emu": "on an emulated board"}


@dataclass
class _Run:
    """What every robot's recording says."""

    samples: int = 0
    last_state: dict[str, Any] = field(default_factory=dict)
    faults: dict[str, float] = field(default_factory=dict)  # when each was first seen
    steps: list[tuple[str, str]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    simulated_pose: Pose | None = None
    gauge: Envelope | None = None

    def add(self, topic: str, fields: dict[str, Any]) -> None:
        if topic == "state":
            self.samples += 1
            self.last_state = fields
            if fields["fault"]:
                self.faults.setdefault(fields["fault"], fields["time_s"])
        elif topic == "step" and len(self.steps) < _MAX_LISTED:
            self.steps.append((f"{fields['time_s']:.2f} s", _describe_step(fields)))
        elif topic == "error" and len(self.errors) < _MAX_LISTED:
            self.errors.append(f"At {fields['time_s']:.2f} s: {fields['message']}")
        elif topic == "gauge":
            self.gauge = self.gauge or Envelope()
            self.gauge.add(fields["time_s"], fields["absolute_kpa"])
        elif topic == "simulated_pose":
            self.simulated_pose = Pose(fields["x_m"], fields["y_m"], fields["heading_deg"])


def write_report(recording: Recording, out: Path) -> None:
    run, robot = _Run(), _REPORTS[recording.file.robot](recording.file)
    with replacing(out) as file:
        for topic, fields in recording.messages():
            run.add(topic, fields)
            if topic == "state":
                robot.add(fields, run.simulated_pose)
        if not run.samples:
            raise InputError(f"{recording.path}: holds no telemetry. Record again.")
        template = Template((Path(__file__).parent / "page.html").read_text(encoding="utf-8"))
        content = "\n".join(_content(recording, run, robot))
        file.write(template.substitute(title=escape(recording.file.name), content=content))


def _content(recording: Recording, run: _Run, robot: VineReport | RigReport) -> Iterable[str]:
    said = recording.facts
    where = _WHERE.get(said["on"].lower(), f"on {said['on']}")
    if run.simulated_pose:
        where += f", seed {said['seed']}" + (f", with {said['faults']}" if said["faults"] else "")
    yield _paragraph(
        f"Recorded {said['started'].replace('T', ' ').replace('+00:00', ' UTC')} {where}. "
        f"softcrawl {said['softcrawl_version']}, firmware {said['firmware_version']}.",
        "caption",
    )
    if not recording.whole:
        yield _paragraph("The recording was cut short. This is what it holds.", "error")
    yield from (_paragraph(error, "error") for error in run.errors)

    faults = ", ".join(f"{name} at {time_s:.2f} s" for name, time_s in run.faults.items())
    facts = {"Board time": f"{run.last_state['time_s']:.1f} s", **robot.facts()}
    for source, pose in (("dead-reckoned", robot.pose()), ("simulated", run.simulated_pose)):
        if pose is not None and (robot.pose() is not None or pose != Pose()):
            facts[f"Pose, {source}"] = str(pose)
    facts["Fault on the board"] = faults or "none reported"
    facts["Samples"] = f"{run.samples:,}, and {run.last_state['lost_samples']:,} lost"
    yield _table(facts.items())

    sections = robot.sections()
    if run.gauge is not None:
        plot = figures.lines({"gauge": run.gauge}, "kPa absolute", run.last_state["time_s"])
        sections.append(("Reference gauge", "Read by the computer, apart from the board.", plot))
    for heading, caption, figure in sections:
        yield f"<h2>{escape(heading)}</h2>{_paragraph(caption, 'caption')}{figure}"
    cut = (
        _paragraph(f"The first {_MAX_LISTED}.", "caption") if len(run.steps) == _MAX_LISTED else ""
    )
    yield f"<h2>Steps</h2>{cut}{_table(run.steps)}"
    for title, text in (
        ("The robot file", recording.robot_text),
        (
            "The settings used, with any overrides",
            recording.file.model_dump_json(indent=2, exclude_none=True),
        ),
    ):
        yield f"<details><summary>{title}</summary><pre>{escape(text)}</pre></details>"


def _describe_step(fields: dict[str, Any]) -> str:
    step = str(Step(fields["verb"], fields["amount"]))
    if "name" not in fields:
        return step
    if "value" in fields:
        return f"{step}: {fields['name']} {'off' if fields['value'] is None else fields['value']}"
    return f"{step}: {fields['name']} {fields.get('cycles') or ''}"


def _paragraph(text: str, kind: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _table(rows: Iterable[tuple[str, str]]) -> str:
    cells = (f"<tr><th>{escape(name)}</th><td>{escape(value)}</td></tr>" for name, value in rows)
    return f"<table>{''.join(cells)}</table>"
