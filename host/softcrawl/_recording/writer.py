"""Writes a recording as the robot runs. Only a thread of its own ever waits for the disk."""

import contextlib
import json
import logging
import os
import queue
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from mcap.records import Attachment, Metadata
from pydantic import TypeAdapter

from softcrawl._errors import InputError
from softcrawl._files.loading import Loaded
from softcrawl._outputs import cannot_write, check_writable
from softcrawl._protocol.messages import HEALTH, PROTOCOL_VERSION
from softcrawl._recording import FORMAT, METADATA_NAME
from softcrawl._recording.container import Container, Entry, Packed, pack
from softcrawl._version import __version__

log = logging.getLogger("softcrawl")

_FLUSH_S = 0.5  # of wall time: the most that a killed process loses
_CHUNK_MESSAGES = 1000
_MAX_WAITING_CHUNKS = 2000  # compressed, so hours of telemetry take some tens of MB
_PATIENCE_S = 10.0  # on closing, with a disk that takes nothing

_TOPICS = {
    "step": {"verb": "string", "amount": "number"},
    "command": {
        "name": "string",
        "fields": "object",
        "tail": "string",
        "port_s": "number",
        "result": "string",
    },
    "error": {"fault": "string", "message": "string", "dropped_samples": "integer"},
    "health": dict.fromkeys(HEALTH.names, "integer"),
    "gauge": {"absolute_kpa": "number", "out_of_rating": "boolean"},
    "simulated_pose": {"x_m": "number", "y_m": "number", "heading_deg": "number"},
}
_CHANNELS = {topic: id for id, topic in enumerate([*_TOPICS, "state"], 1)}
_STATE = _CHANNELS["state"]


def _built_in(value: Any) -> object:
    """For what users pass to verbs, such as numpy's numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    return float(value) if hasattr(value, "__float__") else str(value)


_to_json = msgspec.json.Encoder(enc_hook=_built_in, decimal_format="number").encode


class Recorder:
    """The path is checked at once, and the file is made when the board has answered."""

    def __init__(self, path: Path, overwrite: bool, conditions: Mapping[str, str]) -> None:
        check_writable(path)
        if os.path.lexists(path) and not overwrite:
            raise InputError(
                f"{path}: exists already. Give another name, or replace it with --overwrite "
                "(overwrite=True in Python)."
            )
        self.failed = False  # the file holds only a part of the run
        self.dropped_samples = 0  # that came from the board and are not in it; set by `close`
        self._path = path
        self._overwrite = overwrite
        self._conditions = conditions
        self._lock = threading.Lock()  # never held while the disk is written
        self._batch: list[Entry] = []
        self._waiting: queue.SimpleQueue[Packed | None] = queue.SimpleQueue()
        self._samples = 0
        self._gap: Counter[int] = Counter()  # what was dropped since the last chunk that was kept
        self._gap_end_ns = 0
        self._closed = self._disk_failed = False

    def begin(self, loaded: Loaded, firmware_version: str, state_type: type) -> None:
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
        schemas = {topic: _to_json(_schema(fields)) for topic, fields in _TOPICS.items()}
        schemas["state"] = _to_json(_plain(TypeAdapter(state_type).json_schema()))
        attachment = Attachment(0, 0, "robot.toml", "application/toml", loaded.text.encode())
        try:
            self._container = Container(self._path.open("wb" if self._overwrite else "xb", 0))
        except OSError as error:
            raise cannot_write(self._path, error) from None

        def start() -> None:
            metadata = Metadata(METADATA_NAME, facts)
            self._container.start(f"softcrawl {__version__}", metadata, attachment, schemas)

        self._thread = threading.Thread(
            target=self._keep_writing, args=(start,), name="softcrawl-recording", daemon=True
        )
        self._thread.start()

    def write(self, topic: str, time_s: float, fields: Mapping[str, Any]) -> None:
        """Any thread may call it."""
        try:
            data = _to_json(fields)
        except UnicodeEncodeError:  # a path in it may be no Unicode
            text = json.dumps(fields, ensure_ascii=False, default=_built_in)
            data = text.encode(errors="replace")
        self._batch.append((_CHANNELS[topic], int(time_s * 1e9 + 0.5), data))
        if len(self._batch) >= _CHUNK_MESSAGES:
            with self._lock:
                self._seal()

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._seal(last=True)
            self._closed = True
            self._waiting.put(None)
        while self._thread.is_alive():
            left = self._waiting.qsize()
            self._thread.join(_PATIENCE_S)
            if self._waiting.qsize() == left:  # the disk has taken nothing
                break
        written = self._container.counts[_STATE]
        self.dropped_samples = self._samples - written
        self.failed |= self._thread.is_alive() or self.dropped_samples > 0
        if self.failed and (written or not self._disk_failed):  # else it has all been said
            log.warning(
                "%s: lacks %s of the run's %s samples, because the disk %s. Record to another.",
                self._path,
                f"{self.dropped_samples:,}",
                f"{self._samples:,}",
                "failed" if self._disk_failed else "stalled",
            )

    def _seal(self, last: bool = False) -> None:
        """Make the batch a chunk. It is compressed here, so that no simulation outruns that."""
        messages = self._batch[:]
        del self._batch[: len(messages)]  # another thread may be adding to its end
        if messages and not self._closed:
            packed = pack(messages)
            self._samples += packed.counts[_STATE]
            if self._disk_failed:
                return
            if self._waiting.qsize() >= _MAX_WAITING_CHUNKS and not last:
                self.failed = True
                self._gap += packed.counts
                self._gap_end_ns = packed.chunk.message_end_time
                return
            self._mark_gap()
            self._waiting.put(packed)
        elif last:
            self._mark_gap()

    def _mark_gap(self) -> None:
        if self._gap:
            fields = {
                "time_s": self._gap_end_ns / 1e9,
                "fault": None,
                "message": f"The disk stalled, and the {self._gap.total():,} messages before this "
                "one were not recorded.",
                "dropped_samples": self._gap[_STATE],
            }
            self._waiting.put(pack([(_CHANNELS["error"], self._gap_end_ns, _to_json(fields))]))
            self._gap.clear()

    def _keep_writing(self, start: Callable[[], None]) -> None:
        try:
            with contextlib.closing(self._container):
                start()
                while (packed := self._next_chunk()) is not None:
                    self._container.add(packed)
                self._container.finish()
        except OSError as error:  # a full disk ends the recording, not the run
            self.failed = self._disk_failed = True
            log.warning(
                "%s: the recording ends here (%s). Free some space before the next run.",
                self._path,
                error.strerror,
            )

    def _next_chunk(self) -> Packed | None:
        while True:
            try:
                return self._waiting.get(timeout=_FLUSH_S)
            except queue.Empty:
                with self._lock:
                    self._seal()


def _schema(fields: Mapping[str, str]) -> dict[str, Any]:
    kinds = {"time_s": "number", **fields}
    return {"type": "object", "properties": {name: {"type": kind} for name, kind in kinds.items()}}


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """One type to a field. Viewers of MCAP take no union, and show a null as missing."""
    fields = schema["properties"]
    return _schema({name: kind.get("anyOf", [kind])[0]["type"] for name, kind in fields.items()})
