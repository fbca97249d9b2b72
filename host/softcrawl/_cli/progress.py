"""Shows a run as it goes, from a thread of its own, so that a slow terminal holds up nothing."""

import contextlib
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from softcrawl._cli import console
from softcrawl._files.steps import Step
from softcrawl._robots.robot import Robot

_LOG_PERIOD_S = 2.0


@contextlib.contextmanager
def showing_progress(robot: Robot[Any], steps: Sequence[Step]) -> Iterator[None]:
    def line() -> str:
        number = robot._step_number
        return (
            f"{robot._timeline.time_s:6.1f} s  step {number + 1}/{len(steps)}: "
            f"{steps[number]!s:<14} {robot._status()}"
        )

    if sys.stderr.isatty():
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        with Live(
            console=Console(stderr=True, soft_wrap=True),
            get_renderable=lambda: Text(line(), no_wrap=True, overflow="crop"),
            refresh_per_second=10,
            redirect_stdout=False,
            transient=True,
        ):
            yield
        return

    done = threading.Event()

    def write_log() -> None:
        while not done.wait(_LOG_PERIOD_S):
            console.note(line())

    threading.Thread(target=write_log, daemon=True).start()
    try:
        yield
    finally:
        done.set()
