"""`softcrawl build` and `softcrawl flash`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from softcrawl._cli import console
from softcrawl._cli.options import Json, Robot, Set, load


def build(
    robot: Robot,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to put it. [default: KIND.hex]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Build the board's image, as Intel hex."""
    from softcrawl._boards.build import UNO_FLASH_BYTES, UNO_RAM_BYTES, build_image
    from softcrawl._outputs import replacing

    sketch = load(robot).file.robot
    out = out or Path(f"{sketch}.hex")
    with replacing(out) as file:
        image = build_image(sketch)
        file.write(image.path.read_text())
    console.result(
        f"Wrote {out}: {image.flash_bytes:,} of {UNO_FLASH_BYTES:,} bytes of flash, "
        f"and {image.static_ram_bytes:,} of {UNO_RAM_BYTES:,} bytes of RAM before the stack.",
        out=str(out),
        flash_bytes=image.flash_bytes,
        static_ram_bytes=image.static_ram_bytes,
    )


def flash(
    robot: Robot,
    port: Annotated[
        str, typer.Option("--port", metavar="PORT", help="A serial port, or auto.")
    ] = "auto",
    baud: Annotated[
        int, typer.Option(min=1200, max=1_000_000, help="The bootloader's; 57600 on an old Nano.")
    ] = 115_200,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show avrdude's output.")] = False,
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """Build, upload and verify the firmware, and store the settings."""
    from softcrawl._boards.build import build_image
    from softcrawl._boards.upload import upload
    from softcrawl._link.discovery import resolve_port
    from softcrawl._link.serial_port import SerialPort
    from softcrawl._robots.connecting import open_robot

    loaded = load(robot, assignments)
    port = resolve_port(port, probe=False)
    SerialPort(port).close()  # avrdude would not explain a refusal, nor respect another's lock
    image = build_image(loaded.file.robot)
    console.note(f"Uploading {image.flash_bytes:,} bytes to {port}.")
    output = upload(image, port, baud)
    if verbose:
        console.note(output)
    with open_robot(loaded, port, just_reset=True) as board:
        board.store()
        version = board._identify().version
        if obstacle := board._obstacle():
            logging.getLogger("softcrawl").warning("The robot cannot run yet. %s", obstacle)
    console.result(
        f"The board on {port} answers as {loaded.file.robot} {version}. Its settings are stored.",
        port=port,
        sketch=loaded.file.robot,
        firmware_version=version,
        flash_bytes=image.flash_bytes,
    )


COMMANDS = (build, flash)
