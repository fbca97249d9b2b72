"""The commands that bring a new robot up."""

from pathlib import Path
from typing import Annotated

import typer

from softcrawl._cli import console
from softcrawl._cli.doctor import doctor
from softcrawl._cli.options import Json, Robot, Set, load
from softcrawl._cli.replay import replay


def sketch(
    robot: Robot,
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="Where to put it.")] = Path(
        "softcrawl.zip"
    ),
    as_json: Json = False,
) -> None:
    """Write the firmware as a library for the Arduino IDE."""
    from softcrawl._boards.library import write_library

    loaded = load(robot)
    write_library(loaded, out)
    example = loaded.file.robot
    console.result(
        f"Wrote {out}. In the Arduino IDE:\n"
        "1. Add it with Sketch > Include Library > Add .ZIP Library.\n"
        f"2. Open File > Examples > softcrawl > {example}, and upload it.\n"
        f"Then send the board its pins and limits: softcrawl store {loaded.argument}",
        out=str(out),
        example=example,
    )


def wiring(
    robot: Robot,
    out: Annotated[Path, typer.Option(metavar="FILE", help="An SVG, PNG or PDF file.")] = Path(
        "wiring.svg"
    ),
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """Draw a robot's wiring, from its robot file."""
    from softcrawl._wiring.drawing import save_wiring

    save_wiring(load(robot, assignments).file, out)
    console.result(f"Wrote {out}.", out=str(out))


COMMANDS = (doctor, replay, sketch, wiring)
