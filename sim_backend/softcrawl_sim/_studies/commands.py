"""The commands of studies."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
