"""The commands that look after a board: each connects, does one thing, and leaves it safe."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from softcrawl._cli import console
from softcrawl._cli.options import Json, On, Robot, Set, load

if TYPE_CHECKING:
    from softcrawl._robots.vine import Vine


def _open(robot: str, on: str, assignments: list[str] | None, *, settings: bool = True) -> Vine:
    from softcrawl._robots.connecting import open_robot

    return open_robot(load(robot, assignments), on, send_settings=settings)


def stop(robot: Robot, on: On = "auto", as_json: Json = False) -> None:
    """Make the robot safe."""
    # No settings are sent: the wrong file's pins and polarities could switch something on.
    with _open(robot, on, None, settings=False) as board:
        fault = board.state.fault
    latched = f" The fault {fault} is latched." if fault else ""
    console.result(f"The robot is safe.{latched}", fault=fault)


def clear(robot: Robot, on: On = "auto", as_json: Json = False) -> None:
    """Clear a latched fault. Nothing starts."""
    with _open(robot, on, None, settings=False) as board:
        fault = board.state.fault
        board.clear()
    text = f"Cleared the fault {fault}." if fault else "No fault was latched."
    console.result(text, cleared=fault, fault=board.state.fault)


def vent(robot: Robot, on: On = "auto", assignments: Set = None, as_json: Json = False) -> None:
    """Let the air out through the vent valve."""
    with _open(robot, on, assignments) as vine:
        vine.vent()
    kpa = vine.state.pressure_kpa
    text = f"Vented to {kpa:z.2f} kPa gauge." if kpa is not None else "The vent was opened."
    console.result(text, pressure_kpa=kpa)


def zero(
    robot: Robot,
    on: On = "auto",
    force: Annotated[
        bool, typer.Option("--force", help="The body is empty, whatever it reads.")
    ] = False,
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """Take ambient pressure, with the body open to the air."""
    with _open(robot, on, assignments) as vine:
        before_kpa = vine.state.ambient_kpa
        vine.zero(force=force)
    kpa = vine.state.ambient_kpa
    was = f" It was {before_kpa:.3f}." if before_kpa else ""
    console.result(f"Ambient is {kpa:.3f} kPa absolute.{was}", ambient_kpa=kpa)


def rewound(robot: Robot, on: On = "auto", assignments: Set = None, as_json: Json = False) -> None:
    """Tell a vine that its whole tube is back on the winch."""
    with _open(robot, on, assignments) as vine:
        before_m = vine.state.length_m
        vine.rewound()
    console.result(f"The length is 0 again. It was {before_m:.3f} m.", length_m=vine.state.length_m)


def store(robot: Robot, on: On = "auto", assignments: Set = None, as_json: Json = False) -> None:
    """Write the robot file's settings to the board for good."""
    with _open(robot, on, assignments) as board:
        board.store()
    console.result("The settings are stored and verified.", stored=True)


COMMANDS = (stop, clear, vent, zero, rewound, store)
