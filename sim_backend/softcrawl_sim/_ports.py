"""The `sim` and `emu` back ends: a board and its robot, in virtual time."""

import heapq
import itertools
import threading
from collections.abc import Callable, Sequence
from typing import Protocol

from softcrawl._files.loading import Loaded
from softcrawl._files.vine import VineFile
from softcrawl._link.port import HEARTBEAT_S, Port
from softcrawl._pose import Pose
from softcrawl._robots.connecting import ROBOTS
from softcrawl_sim._faults import parse_faults
from softcrawl_sim._native import NativeBoard
from softcrawl_sim._vine import VineWorld

_HEARTBEAT_NS = round(HEARTBEAT_S * 1e9)


class Board(Protocol):
    def run_until(self, end_ns: int, /) -> None: ...

    def reset(self, external: bool) -> None: ...


class VirtualPort(Port):
    """Time passes only in `wait`, as fast as the computer allows."""

    def __init__(self, name: str, world: VineWorld, board: Board) -> None:
        self.name = name
        self.world: VineWorld = world
        self.board: Board = board
        self.cut = False
        self._receive: Callable[[bytes], None] = lambda data: None
        self._lock = threading.RLock()
        self._now_ns = 0
        self._heartbeat = b""
        self._next_beat_ns = 0
        self._events: list[tuple[int, int, Callable[[], None]]] = []
        self._event_numbers = itertools.count()

    def listen(self, receive: Callable[[bytes], None]) -> None:
        self._receive = receive

    def write(self, data: bytes) -> None:
        with self._lock:
            if not self.cut:
                self.world.bench.write(data)

    def keep_alive(self, frame: bytes) -> None:
        self._heartbeat = frame

    def now_s(self) -> float:
        return self._now_ns / 1e9

    def wait(self, seconds: float) -> None:
        with self._lock:
            end_ns = self._now_ns + round(seconds * 1e9)
            while self._now_ns < end_ns:
                while self._events and self._events[0][0] <= self._now_ns:
                    heapq.heappop(self._events)[2]()
                next_event_ns = self._events[0][0] if self._events else end_ns
                until_ns = min(end_ns, next_event_ns, self._now_ns + _HEARTBEAT_NS)
                if until_ns > self._next_beat_ns:  # early, rather than cut the batch in two
                    self._next_beat_ns = self._now_ns + _HEARTBEAT_NS
                    self.write(self._heartbeat)
                self._now_ns = until_ns
                self.board.run_until(self._now_ns)
                data = self.world.bench.read()
                if data and not self.cut:
                    self._receive(data)

    def close(self) -> None:
        self._heartbeat = b""
        self._receive = lambda data: None

    def simulated_pose(self) -> Pose:
        with self._lock:
            return self.world.pose()

    def at(self, time_s: float, action: Callable[[], None]) -> None:
        """Do something to the world when the port's clock gets there."""
        heapq.heappush(self._events, (round(time_s * 1e9), next(self._event_numbers), action))


def new_port(
    backend: str, loaded: Loaded, seed: int = 0, faults: Sequence[str] = (), *, sketch: bool = True
) -> VirtualPort:
    """A board with an empty EEPROM. An emulated one without `sketch` has only its bootloader."""
    assert isinstance(loaded.file, VineFile)
    planned = parse_faults(faults)
    world = VineWorld(loaded.file, seed)
    board: Board
    if backend == "sim":
        board = NativeBoard(world.bench, loaded.file.robot)
    else:
        from softcrawl_sim._uno import EmulatedUno

        board = EmulatedUno(world.bench, loaded.file.robot if sketch else None)
    port = VirtualPort(backend, world, board)
    for fault in planned:
        fault.schedule(port)
    return port


def flashed_port(
    backend: str, loaded: Loaded, seed: int = 0, faults: Sequence[str] = ()
) -> VirtualPort:
    """A board as `softcrawl flash` leaves it, just switched on."""
    port, twin = new_port(backend, loaded, seed, faults), new_port("sim", loaded, seed)
    with ROBOTS[loaded.file.robot](loaded, twin)._connect() as robot:
        robot.store()
    port.world.bench.eeprom = twin.world.bench.eeprom
    return port


def open_sim(loaded: Loaded, seed: int, faults: Sequence[str]) -> Port:
    return flashed_port("sim", loaded, seed, faults)


def open_emu(loaded: Loaded, seed: int, faults: Sequence[str]) -> Port:
    return flashed_port("emu", loaded, seed, faults)
