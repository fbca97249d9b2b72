"""Faults that a simulation can suffer, given as NAME@SECONDS."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from softcrawl._errors import InputError, shown, suggest
from softcrawl_sim._world import Faults, setting

if TYPE_CHECKING:
    from softcrawl_sim._ports import VirtualPort

MAX_FAULTS = 100
MAX_TIME_S = 1_000_000


def available(port: VirtualPort) -> Faults:
    """What can happen to this board and robot."""
    bench, button_pin = port.world.bench, port.world.file.control_pins()[0]

    def press_button() -> None:
        bench.hold(button_pin, 0)
        port.at(port.now_s() + 0.2, lambda: bench.hold(button_pin, -1))

    return {
        "link-cut": setting(port, "cut", True),
        "board-reset": lambda: port.board.reset(external=True),
        "button": press_button,
        **port.world.faults(),
    }


def schedule(port: VirtualPort, texts: Sequence[str]) -> None:
    if len(texts) > MAX_FAULTS:
        raise InputError(f"There are {len(texts):,} faults. Give {MAX_FAULTS} at most.")
    faults = available(port)
    for text in texts:
        name, _, seconds = text.lower().partition("@")
        name = name.strip().replace("_", "-")
        if name not in faults:
            raise InputError(f"{shown(name)} is no fault of this robot. {suggest(name, faults)}")
        try:
            time_s = float(seconds)
        except ValueError:
            time_s = math.nan
        if not 0 <= time_s <= MAX_TIME_S:
            raise InputError(
                f"The fault {shown(text)} needs a time from 0 to {MAX_TIME_S:,} s, as in {name}@5."
            )
        port.at(time_s, faults[name])
