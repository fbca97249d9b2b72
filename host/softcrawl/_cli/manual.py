"""The commands that drive a robot by hand."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
