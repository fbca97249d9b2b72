"""Files that softcrawl writes for the user."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from softcrawl._errors import InputError

_RECORDING_MAGIC = b"\x89MCAP"
_STDOUT = Path("/dev/stdout")


def check_writable(path: Path) -> None:
    """Refuse a hopeless path before any work is done."""
    if os.path.isdir(path):
        raise InputError(f"{path}: is a folder. Give a file's name.")
    if not os.path.isdir(path.parent):
        raise InputError(f"{path}: its folder does not exist. Make it, or give another path.")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be made ({error.strerror}). Give another path.") from None


def unused_recordings(folder: Path, name: str) -> Iterator[Path]:
    """NAME.mcap, NAME-2.mcap and so on, where neither it nor its report is there."""
    for number in itertools.count(1):
        path = folder / (f"{name}-{number}.mcap" if number > 1 else f"{name}.mcap")
        if not (os.path.lexists(path) or os.path.lexists(path.with_suffix(".html"))):
            yield path


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written ({error.strerror}). Give another path.")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a derived file. An old one stays until the new one is whole."""
    check_writable(path)
    try:
        with _stream(path) or _draft(path) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write(path, error) from None


def _stream(path: Path) -> TextIO | None:
    """The open file, if `path` is one that cannot be replaced: standard output, or a pipe."""
    if path == _STDOUT:  # not opened anew, which would empty a file that the shell appends to
        return open(1, "w", encoding="utf-8", newline="", closefd=False)
    if os.path.exists(path) and not os.path.isfile(path):
        return open(path, "w", encoding="utf-8", newline="")
    return None


@contextlib.contextmanager
def _draft(path: Path) -> Iterator[TextIO]:
    if os.path.isfile(path):
        with path.open("rb") as old:
            if (
                old.read(len(_RECORDING_MAGIC)) == _RECORDING_MAGIC
                or path.suffix.lower() == ".toml"
            ):
                raise InputError(f"{path}: is a recording or a robot file. Give another path.")
    target = Path(os.path.realpath(path))  # a link may lead to another disk
    draft = target.with_name(f".softcrawl-{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
