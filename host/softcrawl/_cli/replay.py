"""`softcrawl replay`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from softcrawl._cli import console
from softcrawl._cli.files import RecordingFile
from softcrawl._cli.options import Faults, Json, On, Plant, Set, load
from softcrawl._errors import SoftcrawlError


def replay(
    file: RecordingFile,
    on: On = "sim",
    robot: Annotated[
        str | None,
        typer.Option("--robot", metavar="ROBOT", help="A robot file in place of the recorded one."),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE.mcap", help="Record the replay.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let --record replace a file.")
    ] = False,
    assignments: Set = None,
    faults: Faults = None,
    no_faults: Annotated[
        bool, typer.Option("--no-faults", help="Leave out the faults that were injected.")
    ] = False,
    seed: Annotated[
        int | None,
        typer.Option(min=0, max=2**32 - 1, help="Seeds the noise. [default: the recording's]"),
    ] = None,
    plant: Plant = None,
    as_json: Json = False,
) -> None:
    """Run a recorded session's commands again, with their timing."""
    from softcrawl._cli.progress import showing_progress
    from softcrawl._files.loading import parse_overrides
    from softcrawl._link.port import Simulation
    from softcrawl._pose import Pose
    from softcrawl._recording.reader import Recording, is_simulated
    from softcrawl._recording.session import read_session
    from softcrawl._robots.connecting import open_robot
    from softcrawl._robots.replay import Replay

    recording = Recording(file)
    recording.check_spared(record)
    session = read_session(recording)
    overrides = assignments or []
    loaded = load(robot, overrides) if robot else recording.loaded(parse_overrides(overrides))
    session.check_fits(loaded.file, loaded.source)
    simulated = is_simulated(on)
    recorded = recording.facts["faults"].split() if simulated and not no_faults else []
    simulation = Simulation(
        int(recording.facts["seed"]) if seed is None else seed, [*recorded, *(faults or ())], plant
    )

    driven = open_robot(loaded, on, simulation, record=record, overwrite=overwrite)
    again = Replay(driven, session, inject=not no_faults)
    start_s, wall_start_s = driven._timeline.time_s, time.perf_counter()
    try:
        with driven, showing_progress(driven, again.steps):
            again.run()
    finally:
        pose = driven.simulated_pose or driven.pose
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
        raise SoftcrawlError(f"The replay finished, but {record} holds only a part of it.")
    lines = [
        f"Finished in {summary['duration_s']:.1f} s of board time.",
        *([f"Pose ({summary['pose_source']}): {pose}."] if pose != Pose() else []),
        *driven._remarks(),
        *([f"Recorded to {record}."] if record else []),
    ]
    console.result("\n".join(lines), **summary)
