"""Finds the port of the one board that is plugged in."""

import contextlib
import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from serial.tools import list_ports

from softcrawl._errors import InputError, LinkError, shown, suggest
from softcrawl._link.link import Identity, Link
from softcrawl._link.serial_port import SerialPort

AUTO = "auto"

_UNOS = "2341:0043", "2341:0001", "2341:0243", "2341:006a", "2a03:0043"
# CH340, CH9102, FTDI and CP210x: on clones, and on much else.
_BRIDGES = "1a86:7523", "1a86:55d4", "0403:6001", "0403:6015", "10c4:ea60", "0403:6014"
BOARDS = {  # by USB id
    **dict.fromkeys(_UNOS, "an Arduino Uno"),
    **dict.fromkeys(_BRIDGES, "a USB serial chip, as on a clone or a servo adapter"),
    "fff1:ff48": "an OpenCM9.04",
}
_USB_DEVICES = Path("/sys/bus/usb/devices")


def resolve_port(name: str, *, probe: bool, other_choices: Iterable[str] = ()) -> str:
    """The port to open. With `probe`, several candidates are opened, to choose."""
    if name.lower() != AUTO:
        is_path = os.sep in name and name.isprintable() and len(name) < 1000
        if is_path or re.fullmatch(r"COM\d{1,4}", name, re.IGNORECASE):
            return name
        raise InputError(
            f"{shown(name)} is no port. {suggest(name, [*other_choices, AUTO])} "
            "Or name a port, such as /dev/ttyACM0 or COM5."
        )
    ports = sorted(name for name, usb_id in usb_ids().items() if usb_id in BOARDS)
    if not ports:
        raise LinkError(_explain_no_board())
    if probe and len(ports) > 1:
        with ThreadPoolExecutor(len(ports)) as pool:
            answered = list(pool.map(_answers, ports))
        ports = [port for port, yes in zip(ports, answered, strict=True) if yes] or ports
    if len(ports) > 1:
        raise InputError(
            f"There may be a board on each of {', '.join(ports)}. Name the port to use."
        )
    return ports[0]


def usb_ids() -> dict[str, str]:
    """Of every serial port, by its name."""
    return {p.device: f"{p.vid or 0:04x}:{p.pid or 0:04x}" for p in list_ports.comports()}


def identify(name: str) -> Identity | None:
    """Open a port, and ask what runs there."""
    with contextlib.closing(SerialPort(name, avoid_reset=True)) as port:
        return Link(port).identify()


def _answers(name: str) -> bool:
    try:
        return identify(name) is not None
    except LinkError:
        return False


def _explain_no_board() -> str:
    for device in _USB_DEVICES.glob("*"):
        with contextlib.suppress(OSError):
            usb_id = ":".join((device / f).read_text().strip() for f in ("idVendor", "idProduct"))
            if usb_id in _BRIDGES:
                return (
                    f"The USB serial chip {usb_id} is plugged in, but has no port. The braille "
                    "service brltty often takes it. If nobody here uses a braille display, run "
                    "`sudo apt remove brltty`, and plug the board in again."
                )
    return (
        "No board was found. Plug it in with a cable that carries data, or name its port. "
        "With no board, use `--on sim`."
    )
