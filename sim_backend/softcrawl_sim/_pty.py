"""Serves a virtual board on a pseudo-terminal, in real time."""

import contextlib
import fcntl
import os
import select
import struct
import termios
import threading
import time
import tty
from typing import Protocol, runtime_checkable

from softcrawl_sim._ports import VirtualPort

_STEP_S = 0.002
# On a busy computer the board's clock falls behind. It never races to catch up, which the host
# would meet as a burst of silence.
_MAX_STEP_S = 0.02
_MAX_UNREAD_BYTES = 4096
_BOOTLOADER_SYNC = b"0 "
_TCGETS2 = 0x802C542A  # unlike tcgetattr, it gives any baud rate as a number


@runtime_checkable
class _HasLine(Protocol):
    def set_line(self, opened: bool, baud: int) -> None: ...


class PtyServer:
    def __init__(self, port: VirtualPort) -> None:
        self._port = port
        self._auto_reset = port.world.auto_reset
        self._usb = port.board if isinstance(port.board, _HasLine) else None
        self._master, slave = os.openpty()
        self.path = os.ttyname(slave)
        tty.setraw(slave)
        attributes = termios.tcgetattr(slave)
        attributes[2] |= termios.HUPCL  # as on a USB port
        termios.tcsetattr(slave, termios.TCSANOW, attributes)
        os.close(slave)
        os.set_blocking(self._master, False)
        self._attached = False
        self._dtr_high = False
        self._just_opened = False
        self._poll = select.poll()
        self._poll.register(self._master, select.POLLIN)
        port.listen(self._to_host)

    def serve(self, stop: threading.Event) -> None:
        last_s = time.monotonic()
        try:
            while not stop.is_set():
                time.sleep(max(last_s + _STEP_S - time.monotonic(), 0))
                self._from_host()
                now_s = time.monotonic()
                self._port.wait(min(now_s - last_s, _MAX_STEP_S))
                last_s = now_s
        finally:
            os.close(self._master)

    def _from_host(self) -> None:
        attached = not any(events & select.POLLHUP for _, events in self._poll.poll(0))
        if self._usb is not None:
            attributes = fcntl.ioctl(self._master, _TCGETS2, bytes(44))
            self._usb.set_line(attached, struct.unpack_from("I", attributes, 40)[0])
        elif not attached:
            # Closing drops DTR, unless the program asked to leave it high.
            self._dtr_high &= not termios.tcgetattr(self._master)[2] & termios.HUPCL
        elif not self._attached:
            self._just_opened = self._dtr_high or not self._auto_reset
            if not self._just_opened:
                self._port.board.reset(external=True)  # as the rise of DTR does
            self._dtr_high = True
        self._attached = attached
        if self._port.world.bench.unread_bytes() >= _MAX_UNREAD_BYTES:
            return
        with contextlib.suppress(OSError):
            data = os.read(self._master, _MAX_UNREAD_BYTES)
            # avrdude pulses DTR itself, which a pseudo-terminal cannot show.
            if self._just_opened and data.startswith(_BOOTLOADER_SYNC):
                self._port.board.reset(external=True)
            self._just_opened = False
            self._port.write(data)

    def _to_host(self, data: bytes) -> None:
        if self._attached:
            with contextlib.suppress(OSError):  # a host that does not read loses bytes
                os.write(self._master, data)
