"""Writes a recording as the robot runs."""

import contextlib
import json
import logging
import os
import threading
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mcap.writer import IndexType, Writer
from pydantic import TypeAdapter
from pydantic_core import to_json

from softcrawl._errors import InputError
from softcrawl._files.loading import Loaded
from softcrawl._outputs import cannot_write, check_writable
from softcrawl._protocol.messages import HEALTH, PROTOCOL_VERSION
from softcrawl._recording import FORMAT, METADATA_NAME
from softcrawl._version import __version__

_FLUSH_S = 0.5  # of wall time: the most that a killed process loses

_TOPICS = {
    "step": {"verb": "string", "amount": "number"},
    "command": {
        "name": "string",
        "fields": "object",
        "tail": "string",
        "port_s": "number",
        "result": "string",
    },
    "error": {"fault": "string", "message": "string"},
    "health": dict.fromkeys(HEALTH.names, "integer"),
    "gauge": {"absolute_kpa": "number", "out_of_rating": "boolean"},
    "simulated_pose": {"x_m": "number", "y_m": "number", "heading_deg": "number"},
}


class Recorder:
    """The path is checked at once, and the file is made when the board has answered."""

    def __init__(self, path: Path, overwrite: bool, conditions: Mapping[str, str]) -> None:
        check_writable(path)
        if os.path.lexists(path) and not overwrite:
            raise InputError(
                f"{path}: exists already. Give another name, or replace it with --overwrite "
                "(overwrite=True in Python)."
            )
        self.failed = False
        self._path = path
        self._overwrite = overwrite
        self._conditions = conditions
        self._lock = threading.Lock()
        self._channels: dict[str, int] = {}
        self._next_flush_s = 0.0

    def begin(self, loaded: Loaded, firmware_version: str, state_type: type) -> None:
        try:
            self._file = self._path.open("wb" if self._overwrite else "xb")
        except OSError as error:
            raise cannot_write(self._path, error) from None
        # With no index of single messages, memory stays flat.
        indexes = IndexType.CHUNK | IndexType.ATTACHMENT | IndexType.METADATA
        self._writer = Writer(self._file, index_types=indexes)
        facts = {
            "format": str(FORMAT),
            "softcrawl_version": __version__,
            "firmware_version": firmware_version,
            "protocol_version": str(PROTOCOL_VERSION),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "settings": json.dumps(loaded.file.model_dump()),
            **{
                key: text.encode(errors="replace").decode()
                for key, text in self._conditions.items()
            },
        }
        schemas = {topic: _schema(fields) for topic, fields in _TOPICS.items()}
        schemas["state"] = _plain(TypeAdapter(state_type).json_schema())
        with self._surviving_errors():
            self._writer.start(library=f"softcrawl {__version__}")
            self._writer.add_metadata(METADATA_NAME, facts)
            self._writer.add_attachment(
                0, 0, "robot.toml", "application/toml", loaded.text.encode()
            )
            for topic, schema in schemas.items():
                schema_id = self._writer.register_schema(
                    f"softcrawl.{topic}", "jsonschema", to_json(schema)
                )
                self._channels[topic] = self._writer.register_channel(
                    f"/{topic}", "json", schema_id
                )

    def write(self, topic: str, time_s: float, fields: Mapping[str, Any]) -> None:
        time_ns = int(time_s * 1e9 + 0.5)
        with self._lock:
            if self.failed or self._file.closed:
                return
            try:
                self._writer.add_message(self._channels[topic], time_ns, to_json(fields), time_ns)
                if time.monotonic() >= self._next_flush_s:
                    self._next_flush_s = time.monotonic() + _FLUSH_S
                    self._writer.flush()
            except OSError as error:
                self._give_up(error)

    def close(self) -> None:
        with self._lock, self._surviving_errors(), contextlib.closing(self._file):
            if not (self.failed or self._file.closed):
                self._writer.finish()

    @contextlib.contextmanager
    def _surviving_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        """A full disk ends the recording, not the run."""
        if not self.failed:
            logging.getLogger("softcrawl").warning(
                "%s: the recording ends here (%s). Free some space before the next run.",
                self._path,
                error.strerror,
            )
        self.failed = True


def _schema(fields: Mapping[str, str]) -> dict[str, Any]:
    kinds = {"time_s": "number", **fields}
    return {"type": "object", "properties": {name: {"type": kind} for name, kind in kinds.items()}}


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """One type to a field. Viewers of MCAP take no union, and show a null as missing."""
    fields = schema["properties"]
    return _schema({name: kind.get("anyOf", [kind])[0]["type"] for name, kind in fields.items()})
