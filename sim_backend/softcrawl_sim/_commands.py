"""The simulator's commands, which reach the command line through entry points."""

import contextlib
import itertools
import os
import threading
from pathlib import Path
from typing import Annotated

import typer

from softcrawl._cli import console
from softcrawl._cli.options import Faults, Json, Robot, Seed, Set, load
from softcrawl._errors import InputError, ToolError

_DEMO_STEPS = "slight-left, forward 2, right, forward 3, left, slight-right, forward 6"


def demo(
    out: Annotated[
        Path,
        typer.Option(metavar="FOLDER", help="For the recording and the report."),
    ] = Path("softcrawl-demo"),
    as_json: Json = False,
) -> None:
    """Run the vine robot in simulation, and write a report."""
    import softcrawl
    from softcrawl._recording.reader import Recording
    from softcrawl._report.page import write_report

    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out}: cannot be made ({error.strerror}). Give another --out.") from None
    names = (out / f"vine{f'-{n}' if n > 1 else ''}.mcap" for n in itertools.count(1))
    recording = next(path for path in names if not os.path.lexists(path))
    report = recording.with_suffix(".html")
    console.note(f'softcrawl run vine "{_DEMO_STEPS}" --record {recording}')
    with softcrawl.connect("vine", "sim", record=recording) as vine:
        vine.run(_DEMO_STEPS)
    console.note(f"softcrawl report {recording}")
    write_report(Recording(recording), report)
    console.result(
        f"The simulated vine grew {vine.state.length_m:.3f} m in {vine.state.time_s:.0f} s, "
        f"to {vine.simulated_pose}.\nOpen the report: {report.absolute()}",
        recording=str(recording),
        report=str(report),
    )


def emulate(
    robot: Robot,
    blank: Annotated[
        bool, typer.Option("--blank", help="A new board, with only its bootloader.")
    ] = False,
    assignments: Set = None,
    faults: Faults = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Serve an emulated board and its robot on a port, in real time."""
    if not hasattr(os, "openpty"):
        raise ToolError("The emulator runs on Linux only. Use `--on sim`.")
    from softcrawl_sim._ports import flashed_port, new_port
    from softcrawl_sim._pty import PtyServer

    loaded = load(robot, assignments)
    if blank:
        port = new_port("emu", loaded, seed, faults or (), sketch=False)
    else:
        port = flashed_port("emu", loaded, seed, faults or ())
    server = PtyServer(port)
    with contextlib.suppress(KeyboardInterrupt):
        console.result(server.path, port=server.path)
        console.note(f"An emulated Uno is on {server.path}. Ctrl-C ends it.")
        server.serve(threading.Event())
    console.note(f"Pose (simulated): {port.simulated_pose()}.")
