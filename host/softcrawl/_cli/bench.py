"""The commands that bring a new robot up."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
