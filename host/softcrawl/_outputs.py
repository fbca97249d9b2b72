"""Files that softcrawl writes for the user."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from softcrawl._errors import InputError

_RECORDING_MAGIC = b"\x89MCAP"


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


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written ({error.strerror}). Give another path.")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a derived file. An old one stays until the new one is whole."""
    check_writable(path)
    special = os.path.exists(path) and not os.path.isfile(path)  # such as /dev/stdout
    draft = path if special else path.with_name(f".softcrawl-{os.getpid()}.part")
    try:
        if os.path.isfile(path):
            with path.open("rb") as old:
                if old.read(5) == _RECORDING_MAGIC or path.suffix.lower() == ".toml":
                    raise InputError(f"{path}: is a recording or a robot file. Give another path.")
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        if not special:
            draft.replace(path.resolve())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        if not special:
            draft.unlink(missing_ok=True)
