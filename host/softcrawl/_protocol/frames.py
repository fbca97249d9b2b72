"""Checked frames: Firmata sysex around a payload and its CRC-16, six bits to a letter."""

import re
import string
from binascii import a2b_base64, b2a_base64, crc_hqx

from softcrawl._protocol.messages import FIRST_LETTER, HEADER, MAX_FRAME_BYTES, SYSEX_ID
from softcrawl._protocol.schema import Message

# The CRC is sent inverted. Otherwise a frame that ends in 0 would still pass with that byte lost.
_RESIDUE = 0x1D0F
_START = bytes([0xF0, SYSEX_ID])
_END = b"\xf7"
_MAX_LETTERS = MAX_FRAME_BYTES - len(_START) - len(_END)

# It is unpadded Base64 in another alphabet, so the standard library does the work.
_LETTERS = bytes(range(FIRST_LETTER, FIRST_LETTER + 64))
_BASE64 = (string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode()
_TO_LETTERS = bytes.maketrans(_BASE64, _LETTERS)
# A stream is translated at once: a frame's start to "<>", its end to padding, all else to " ".
_MEANINGS = dict(zip(_LETTERS + _START + _END, _BASE64 + b"<>=", strict=True))
_TO_BASE64 = bytes(_MEANINGS.get(byte, ord(" ")) for byte in range(256))
_FRAME = re.compile(rb"<>([A-Za-z0-9+/]{4,%d}==)" % _MAX_LETTERS)

MAX_BODY_BYTES = _MAX_LETTERS * 3 // 4 - HEADER.struct.size - 2


def crc16(data: bytes) -> int:
    """CRC-16/CCITT-FALSE."""
    return crc_hqx(data, 0xFFFF)


def encode(payload: bytes) -> bytes:
    text = b2a_base64(payload + (crc16(payload) ^ 0xFFFF).to_bytes(2, "big"), newline=False)
    return _START + text.rstrip(b"=").translate(_TO_LETTERS) + _END


def encode_command(message: Message, sequence: int, run: int, body: bytes = b"") -> bytes:
    return encode(HEADER.struct.pack(message.id, sequence, run) + body)


class Decoder:
    """Finds the intact frames in a byte stream, and passes over all else."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        """Return the payloads of the frames that `data` completes."""
        data = self._unfinished + data
        self._unfinished = data[data.rfind(_END) + 1 :][-MAX_FRAME_BYTES:]
        return [
            checked[:-2]
            for text in _FRAME.findall(data.translate(_TO_BASE64).replace(b"=", b"=="))
            if len(text) % 4 != 3  # no Base64 text has that length, with its padding
            and crc_hqx(checked := a2b_base64(text), 0xFFFF) == _RESIDUE
        ]
