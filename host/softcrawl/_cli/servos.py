"""`softcrawl servos`."""

import contextlib
import re
from typing import Annotated

import typer

from softcrawl._cli import console
from softcrawl._cli.options import Json, On, Robot, Set, load
from softcrawl._errors import InputError, RobotError, shown

_MAX_ID = 252


def _id(name: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, min=0, max=_MAX_ID, metavar="N", help=help)
    return option


def servos(
    robot: Robot = "fabricworm",
    on: On = "auto",
    ids: Annotated[str, typer.Option(metavar="LOW-HIGH", help="The ids to scan.")] = "0-32",
    baud: Annotated[int | None, typer.Option(metavar="N", help="Scan only this rate.")] = None,
    id: Annotated[int | None, _id("--id", "The one servo to find, or to change.")] = None,
    set_id: Annotated[int | None, _id("--set-id", "Its new id.")] = None,
    set_baud: Annotated[int | None, typer.Option(min=1, metavar="N", help="Its new rate.")] = None,
    set_mode: Annotated[
        str | None, typer.Option(metavar="MODE", help="joint, wheel or multi-turn.")
    ] = None,
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """Find servos, and set their id, baud rate and mode."""
    from softcrawl._servos.bus import ALL_BAUDS, Bus
    from softcrawl._servos.lines import open_line

    loaded = load(robot, assignments)
    changing = (set_id, set_baud, set_mode) != (None, None, None)
    span = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", ids.strip() if id is None else str(id))
    if span is None or not int(span[1]) <= int(span[2] or span[1]) <= _MAX_ID:
        raise InputError(f"--ids {shown(ids)}: give a range within 0-{_MAX_ID}, such as 1-12.")
    if baud is not None and baud not in ALL_BAUDS:
        raise InputError(f"--baud {baud}: use one of {', '.join(map(str, sorted(ALL_BAUDS)))}.")
    if changing and id is None:
        raise InputError("A change needs the servo's present id. Give it with --id.")
    if loaded.file.robot != "worm":
        raise InputError(f"{robot}: has no Dynamixel servos. Give a worm, or no robot.")

    with contextlib.closing(open_line(loaded, on)) as line:
        bus = Bus(line)
        console.note(f"Scanning id {span[0]} through {line.way} on {line.port_name}.")
        wanted = range(int(span[1]), int(span[2] or span[1]) + 1)
        note = (lambda rate: console.note(f"  {rate} baud")) if len(wanted) > 1 else lambda _: None
        found = list(bus.scan(wanted, [baud] if baud else ALL_BAUDS, note))
        if not found:
            raise RobotError(
                f"No servo answers with id {span[0]}. Switch their supply on, since USB does not "
                f"power them, and check the cable. --ids 0-{_MAX_ID} scans every id. An OpenCM "
                "needs `softcrawl flash` first."
            )
        if changing and len(found) > 1:
            rates = " and ".join(str(servo.baud) for servo in found)
            raise InputError(f"Id {id} answers at {rates} baud. Choose one with --baud.")
        if changing:
            found = [bus.change(found[0], set_id, set_baud, set_mode and set_mode.lower())]
    rows: list[tuple[str, ...]] = [("id", "baud", "protocol", "model", "mode", "volts", "deg C")]
    rows += [tuple("?" if v is None else str(v) for v in vars(s).values()) for s in found]
    console.result(
        "\n".join("".join(cell.ljust(11) for cell in row).rstrip() for row in rows),
        servos=[vars(servo) for servo in found],
    )
