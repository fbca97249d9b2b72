"""What commands print. Results go to standard output, and all else to standard error."""

import io
import json
import logging
import sys
from typing import Any

_as_json = False
_warnings: list[str] = []
_partial: dict[str, Any] = {}


class _WarningPrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _warnings.append(record.getMessage())
        note(f"warning: {record.getMessage()}")


def begin(*, as_json: bool) -> None:
    global _as_json
    _as_json = as_json
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.getLogger("softcrawl").addHandler(_WarningPrinter(logging.WARNING))


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def result(text: str, /, **fields: Any) -> None:
    """A command's one result: the text, or with --json the fields."""
    print(json.dumps({**fields, "warnings": _warnings}) if _as_json else text, flush=True)


def keep_for_failure(**fields: Any) -> None:
    """Fields that --json gives beside the error, should the command now fail."""
    _partial.update(fields)


def fail(message: str, fault: str | None = None, hint: str = "") -> None:
    note(f"error: {message} {hint}".rstrip())
    if _as_json:
        result("", **{**_partial, "fault": fault, "error": message})
