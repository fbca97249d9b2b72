"""The MCAP container, written a chunk at a time.

The library's own writer spends more on a message than the simulation that made it, and keeps every
chunk's index in memory. Its records are used for all but the messages.
"""

import struct
import tempfile
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import BinaryIO, NamedTuple

import zstandard
from mcap import records
from mcap.data_stream import RecordBuilder
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

Entry = tuple[int, int, bytes]  # a message: its channel, its time in nanoseconds, and its data

_MESSAGE = struct.Struct("<BQHIQQ")
_MESSAGE_FIELDS_BYTES = _MESSAGE.size - 9  # without the opcode and the length
_FOOTER = struct.Struct("<BQQQ")  # up to its CRC
_INDEX_IN_MEMORY_BYTES = 100_000


class Packed(NamedTuple):
    chunk: records.Chunk
    counts: Counter[int]  # of messages, by channel


def pack(messages: Sequence[Entry]) -> Packed:
    head, opcode = _MESSAGE.pack, int(Opcode.MESSAGE)
    raw = b"".join(
        [
            head(opcode, _MESSAGE_FIELDS_BYTES + len(data), channel, 0, ns, ns) + data
            for channel, ns, data in messages
        ]
    )
    channels, times_ns, _ = zip(*messages, strict=True)
    chunk = records.Chunk(
        compression="zstd",
        data=zstandard.compress(raw, 1),
        message_start_time=min(times_ns),
        message_end_time=max(times_ns),
        uncompressed_crc=zlib.crc32(raw),
        uncompressed_size=len(raw),
    )
    return Packed(chunk, Counter(channels))


class Container:
    """Each method returns when its bytes are with the operating system. It never seeks."""

    def __init__(self, file: BinaryIO) -> None:
        self.counts: Counter[int] = Counter()  # of messages written, by channel
        self._file = file
        self._offset = self._chunks = self._start_ns = self._end_ns = 0
        self._summary: dict[Opcode, bytes] = {}
        self._index = tempfile.SpooledTemporaryFile(_INDEX_IN_MEMORY_BYTES)  # noqa: SIM115

    def start(
        self,
        library: str,
        metadata: records.Metadata,
        attachment: records.Attachment,
        schemas: Mapping[str, bytes],
    ) -> None:
        """The channels are numbered from 1, in the order of `schemas`."""
        self._write(MCAP0_MAGIC + _encoded(records.Header(profile="", library=library)))
        self._summary[Opcode.METADATA_INDEX] = _encoded(
            records.MetadataIndex(*self._write(_encoded(metadata)), metadata.name)
        )
        place = self._write(_encoded(attachment))
        self._summary[Opcode.ATTACHMENT_INDEX] = _encoded(
            records.AttachmentIndex(
                *place, 0, 0, len(attachment.data), attachment.name, attachment.media_type
            )
        )
        self._topics = list(enumerate(schemas, 1))
        described = b"".join(
            _encoded(
                records.Schema(
                    id=id, name=f"softcrawl.{topic}", encoding="jsonschema", data=schemas[topic]
                )
            )
            for id, topic in self._topics
        )
        channels = b"".join(
            _encoded(
                records.Channel(
                    id=id, schema_id=id, topic=f"/{topic}", message_encoding="json", metadata={}
                )
            )
            for id, topic in self._topics
        )
        self._write(described + channels)
        self._summary = {Opcode.SCHEMA: described, Opcode.CHANNEL: channels, **self._summary}

    def add(self, packed: Packed) -> None:
        chunk = packed.chunk
        offset, length = self._write(_encoded(chunk))
        self.counts.update(packed.counts)
        first_ns = self._start_ns if self._chunks else chunk.message_start_time
        self._start_ns = min(first_ns, chunk.message_start_time)
        self._end_ns = max(self._end_ns, chunk.message_end_time)
        self._chunks += 1
        index = records.ChunkIndex(
            chunk_start_offset=offset,
            chunk_length=length,
            message_start_time=chunk.message_start_time,
            message_end_time=chunk.message_end_time,
            message_index_offsets={},
            message_index_length=0,
            compression=chunk.compression,
            compressed_size=len(chunk.data),
            uncompressed_size=chunk.uncompressed_size,
        )
        self._index.write(_encoded(index))

    def finish(self) -> None:
        """Write the summary, by which a viewer seeks."""
        self._write(_encoded(records.DataEnd(0)))
        statistics = records.Statistics(
            message_count=self.counts.total(),
            channel_message_counts=self.counts,
            message_start_time=self._start_ns,
            message_end_time=self._end_ns,
            schema_count=len(self._topics),
            channel_count=len(self._topics),
            chunk_count=self._chunks,
            attachment_count=1,
            metadata_count=1,
        )
        self._index.seek(0)
        self._summary[Opcode.STATISTICS] = _encoded(statistics)
        self._summary[Opcode.CHUNK_INDEX] = self._index.read()
        start, crc, offsets = self._offset, 0, b""
        for opcode, group in self._summary.items():
            offsets += _encoded(records.SummaryOffset(opcode, *self._write(group)))
            crc = zlib.crc32(group, crc)
        end = offsets + _FOOTER.pack(Opcode.FOOTER, 20, start, self._offset)
        self._write(end + struct.pack("<I", zlib.crc32(end, crc)) + MCAP0_MAGIC)

    def close(self) -> None:
        with self._file:
            self._index.close()

    def _write(self, data: bytes) -> tuple[int, int]:
        """Return where it starts, and its length."""
        left = memoryview(data)
        while left:
            left = left[self._file.write(left) :]
        self._offset += len(data)
        return self._offset - len(data), len(data)


def _encoded(record: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    record.write(builder)
    return bytes(builder.end())
