"""The commands that plan and calibrate."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
