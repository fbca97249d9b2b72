"""`softcrawl run`."""

import contextlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from softcrawl._cli import console
from softcrawl._cli.options import (
    Faults,
    Json,
    MapFile,
    On,
    Overwrite,
    Plant,
    Record,
    Robot,
    Seed,
    Set,
    Steps,
    load,
)
from softcrawl._errors import SoftcrawlError

if TYPE_CHECKING:
    from softcrawl._files.steps import Step
    from softcrawl._robots.robot import Robot as Connected


def run(
    robot: Robot,
    steps: Steps,
    on: On = "sim",
    record: Record = None,
    overwrite: Overwrite = False,
    assignments: Set = None,
    faults: Faults = None,
    seed: Seed = 0,
    plant: Plant = None,
    map: MapFile = None,
    gauge: Annotated[
        str | None,
        typer.Option(metavar="SENSOR", help="Record a sensor on this computer's I2C bus too."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Drive a robot through some steps."""
    from softcrawl._files.steps import parse_steps
    from softcrawl._link.port import Simulation
    from softcrawl._robots.connecting import ROBOTS, open_robot, optional_map

    loaded = load(robot, assignments)
    kind = ROBOTS[loaded.file.robot]
    program = parse_steps(steps, loaded.file.verbs())
    kind._check_steps(loaded.file, program)

    driven = open_robot(
        loaded,
        on,
        Simulation(seed, faults or (), plant, optional_map(map)),
        record=record,
        overwrite=overwrite,
        gauge=gauge,
    )
    drive(driven, program, lambda: driven._run(program), record)


def drive(
    driven: "Connected[Any]",
    steps: "Sequence[Step]",
    action: Callable[[], None],
    record: Path | None,
) -> None:
    """Do `action` with its progress shown, close the robot, and give the result."""
    from softcrawl._cli.progress import showing_progress
    from softcrawl._pose import Pose

    start_s, wall_start_s = driven._timeline.time_s, time.perf_counter()
    try:
        # The robot closes first: a stalled terminal holds up the display's end.
        with showing_progress(driven, steps) if steps else contextlib.nullcontext(), driven:
            action()
    finally:
        simulated = driven.simulated_pose
        pose = simulated or driven.pose
        summary = {
            "duration_s": round(driven._timeline.time_s - start_s, 6),
            "wall_s": time.perf_counter() - wall_start_s,
            **vars(pose),
            "pose_source": "simulated" if simulated else "dead-reckoned",
            "fault": driven.state.fault,
            "lost_samples": driven._timeline.lost,
            **driven._summary(),
        }
        console.keep_for_failure(**summary)
    if driven._recorder is not None and driven._recorder.failed:
        dropped = driven._recorder.dropped_samples
        raise SoftcrawlError(f"The run finished, but {record} lacks {dropped:,} of its samples.")
    lines = [
        f"Finished in {summary['duration_s']:.1f} s of board time.",
        *([f"Pose ({summary['pose_source']}): {pose}."] if pose != Pose() else []),
        *driven._remarks(),
    ]
    if driven._timeline.lost:
        lines.append(f"{driven._timeline.lost:,} samples of telemetry were lost.")
    if record is not None:
        lines.append(f"Recorded to {record}.")
    console.result("\n".join(lines), **summary)
