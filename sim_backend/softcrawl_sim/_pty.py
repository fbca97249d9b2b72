"""Serves a virtual board on a pseudo-terminal, in real time."""

import contextlib
import os
import select
import threading
import time
import tty

from softcrawl_sim._ports import VirtualPort

_STEP_S = 0.002
# On a busy computer the board's clock falls behind. It never races to catch up, which the host
# would meet as a burst of silence.
_MAX_STEP_S = 0.02
_MAX_UNREAD_BYTES = 4096


class PtyServer:
    def __init__(self, port: VirtualPort) -> None:
        self._port = port
        self._master, slave = os.openpty()
        self.path = os.ttyname(slave)
        tty.setraw(slave)
        os.close(slave)
        os.set_blocking(self._master, False)
        self._attached = False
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
        if attached and not self._attached:
            self._port.board.reset(external=True)  # as DTR does when a real port opens
        self._attached = attached
        if self._port.world.bench.unread_bytes() < _MAX_UNREAD_BYTES:
            with contextlib.suppress(OSError):
                self._port.write(os.read(self._master, _MAX_UNREAD_BYTES))

    def _to_host(self, data: bytes) -> None:
        if self._attached:
            with contextlib.suppress(OSError):  # a host that does not read loses bytes
                os.write(self._master, data)
