"""What every robot has: connecting, arming, steps, waiting, stopping and closing."""

import atexit
import contextlib
import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from softcrawl._errors import LinkError, RobotError, SoftcrawlError
from softcrawl._files.loading import Loaded, quoted
from softcrawl._files.sections import RobotFile
from softcrawl._files.steps import WAIT, Step, check_amount, parse_steps
from softcrawl._link.link import Answer, Identity, Link
from softcrawl._link.port import Port
from softcrawl._pose import Pose
from softcrawl._protocol import frames, messages
from softcrawl._protocol.faults import REMEDIES, Fault
from softcrawl._protocol.messages import Mode, Result, Sketch
from softcrawl._protocol.schema import Message
from softcrawl._recording.writer import Recorder
from softcrawl._robots.telemetry import Timeline

log = logging.getLogger("softcrawl")

StateT = TypeVar("StateT")

_POLL_S = 0.04  # a virtual port's step while the robot moves
_SETTLE_S = 5.0  # the most that the board needs to start its sensor or write its EEPROM


class Robot(ABC, Generic[StateT]):
    """A connected robot. `softcrawl.connect` makes one."""

    _sketch: ClassVar[Sketch]
    _sample: ClassVar[Message]
    _state_type: ClassVar[type]
    _verbs: ClassVar[Collection[str]]

    def __init__(self, loaded: Loaded, port: Port) -> None:
        self._loaded = loaded
        self._link = Link(port)
        self._recorder: Recorder | None = None
        self._timeline = Timeline()
        self._samples = 0
        self._state: StateT
        self._mode = self._fault = self._saving = 0
        self._health: dict[str, int] = {}
        self._armed = False  # as this host left it
        self._stops = self._stops_at_start = 0
        self._step_number = 0
        self._closed = False
        self._process = os.getpid()

    # What users call

    @property
    def state(self) -> StateT:
        """The latest sample. If the link has failed, it is out of date, and this raises."""
        if not self._closed:
            self._link.wait(0)
        return self._state

    @property
    @abstractmethod
    def pose(self) -> Pose:
        """Where the robot should be, from what the board has done since connecting."""

    @property
    def simulated_pose(self) -> Pose | None:
        """Where the simulated robot truly is. None on a serial port."""
        return self._link.port.simulated_pose()

    def run(self, steps: str) -> None:
        """Check, then do, steps such as `"forward 3, left, wait 2"` or `"@FILE"`."""
        self._run(parse_steps(steps, self._verbs))

    def sleep(self, seconds: float) -> None:
        """Wait on the board's clock. An armed robot stays armed."""
        self._do(Step(WAIT, seconds))

    def stop(self) -> None:
        """Go to the safe state now. Any thread may call it. The next verb arms the robot again."""
        self._check_open()
        self._stops += 1
        self._armed = False
        self._link.stop()
        self._await_sample()

    def clear(self) -> None:
        """Clear the latched fault. Nothing starts."""
        self._command(messages.CLEAR)
        self._await_sample()

    def store(self) -> None:
        """Write the settings to the board for good, so that it runs with no computer."""
        self._command(messages.STORE)
        self._await_sample()
        self._wait_for(lambda: not self._saving, _SETTLE_S)
        if self._identify().stored_crc != frames.crc16(self._loaded.file.board_settings()):
            raise RobotError("The board's EEPROM did not keep the settings. Try another board.")

    def close(self) -> None:
        """Make the robot safe, and let go of the port. It may be called twice."""
        if self._closed or os.getpid() != self._process:  # a forked child does not own the robot
            return
        atexit.unregister(self.close)
        try:
            unreported = self._armed
            self.stop()
            if unreported and self._fault:
                log.warning("%s", self._fault_error(Fault(self._fault), latched=True))
            # The next connect resets the board, which would cut a write short.
            self._wait_for(lambda: not self._saving, _SETTLE_S)
        except LinkError:
            pass  # the board's own timeout has made it safe
        finally:
            self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # What each robot supplies

    @classmethod
    @abstractmethod
    def _check_steps(cls, file: RobotFile, steps: Sequence[Step]) -> None:
        """Refuse steps that this robot could never do. It needs no connection."""

    @abstractmethod
    def _prepare(self, steps: Sequence[Step]) -> None:
        """Refuse, or warn of, steps that are wrong for the robot as it now stands."""

    @abstractmethod
    def _move(self, verb: str, count: int) -> None:
        """Do one step, armed, and return when it is done."""

    @abstractmethod
    def _decode(self, values: tuple[int, ...]) -> StateT:
        """Make the state from a sample's fields."""

    @abstractmethod
    def _settle(self) -> None:
        """Wait, after the settings have been sent, until the state means something."""

    @abstractmethod
    def _status(self) -> str:
        """The state in a few words, for a run's progress."""

    @abstractmethod
    def _summary(self) -> dict[str, Any]:
        """This robot's own fields in the result of `softcrawl run`."""

    @abstractmethod
    def _remarks(self) -> list[str]:
        """The same in sentences."""

    def _fault_details(self, fault: Fault) -> str:
        return ""

    # Connecting

    def _connect(self, recorder: Recorder | None = None, *, send_settings: bool = True) -> Self:
        start_s = self._link.port.now_s()
        try:
            identity = self._identify()
            if recorder is not None:
                recorder.begin(self._loaded, identity.version, self._state_type)
                self._recorder = recorder
                self._link.on_command = self._record_command
            self._link.stop()  # a board that did not reset may still be armed
            self._timeline = Timeline(round(self._link.port.now_s() - start_s, 3))
            self._link.on_telemetry = self._take_telemetry
            self._expect(messages.OPEN, self._link.open_run())
            if send_settings:
                self._send_settings()
            self._await_sample()
            if send_settings:
                self._settle()
        except BaseException:
            self._release()
            raise
        atexit.register(self.close)
        return self

    def _identify(self) -> Identity:
        identity = self._link.identify()
        port = self._link.port.name
        if identity is None:
            cause = f"No softcrawl firmware answers on {port}. If that is the robot's board,"
        elif identity.protocol != messages.PROTOCOL_VERSION:
            cause = (
                f"The board on {port} speaks protocol {identity.protocol}, and this softcrawl "
                f"speaks {messages.PROTOCOL_VERSION}. To match them,"
            )
        elif identity.sketch != self._sketch:
            cause = (
                f"The board on {port} does not run the {self._sketch.label} sketch. To change it,"
            )
        else:
            return identity
        raise LinkError(
            f"{cause} run `softcrawl flash {self._loaded.argument} --port {quoted(port)}`."
        )

    def _send_settings(self) -> None:
        settings = self._loaded.file.board_settings()
        size = frames.MAX_BODY_BYTES - messages.STAGE.struct.size
        for offset in range(0, len(settings), size):
            self._command(messages.STAGE, offset, tail=settings[offset : offset + size])
        self._command(messages.APPLY, frames.crc16(settings))

    def _release(self) -> None:
        self._closed = True
        self._link.port.close()
        if self._recorder is not None:
            self._record_pose()
            self._recorder.close()

    # Steps

    def _run(self, steps: Sequence[Step]) -> None:
        self._check_open()
        self._prepare(steps)
        stops = self._stops
        for self._step_number, step in enumerate(steps):
            self._check_not_stopped(stops)
            self._do(step)

    def _do(self, step: Step) -> None:
        check_amount(*step)
        with self._acting(step.verb, float(step.amount)):
            if step.verb == WAIT:
                self._sleep(step.amount)
            else:
                self._arm()
                self._move(step.verb, int(step.amount))

    @contextlib.contextmanager
    def _acting(self, verb: str, amount: float = 1) -> Iterator[None]:
        """Record an action, and stop the robot if an exception, caught or not, cuts it short."""
        self._check_open()
        self._stops_at_start = self._stops
        self._record("step", {"verb": verb, "amount": amount})
        try:
            yield
        except BaseException as error:
            fault = error.fault if isinstance(error, SoftcrawlError) else None
            self._record("error", {"fault": fault, "message": str(error) or "Interrupted."})
            with contextlib.suppress(LinkError):
                self.stop()
            raise

    def _arm(self) -> None:
        self._check_running()
        if not self._armed:
            self._expect(messages.OPEN, self._link.open_run())
            self._check_running()  # a stop from here on finds the new run, and bars it
            self._command(messages.ARM)
            self._await_sample()
            self._armed = True

    def _sleep(self, seconds: float) -> None:
        # Both clocks: the last sample may be old, and an emulated board may run slow.
        board_end_s = self._timeline.time_s + seconds - 1e-9
        port_end_s = self._link.port.now_s() + seconds - 1e-9
        while True:
            self._check_running()
            left_s = max(board_end_s - self._timeline.time_s, port_end_s - self._link.port.now_s())
            if left_s <= 0:
                return
            self._link.wait(min(max(left_s, 0.001), _POLL_S))

    def _finish(self, done: Callable[[], bool]) -> None:
        """Wait for the command just sent to end, for as long as the board lets it go on."""
        self._await_sample()
        while not done():
            self._check_running()
            self._link.wait(_POLL_S)
        self._check_running()

    def _check_running(self) -> None:
        self._check_not_stopped(self._stops_at_start)
        if self._armed and self._mode != Mode.HOST:
            self._armed = False
            if not self._fault:
                raise RobotError("The robot was disarmed from elsewhere. Is another program on it?")
            raise self._fault_error(Fault(self._fault), latched=True)

    def _check_not_stopped(self, stops: int) -> None:
        if self._stops != stops:
            raise RobotError("stop() was called before the step had finished.")

    # Commands and waiting

    def _check_open(self) -> None:
        if self._closed:
            raise LinkError("This connection is closed. Connect again.")

    def _command(self, message: Message, *values: int, tail: bytes = b"") -> None:
        self._check_open()
        deadline_s = self._link.port.now_s() + _SETTLE_S
        answer = self._link.command(message, *values, tail=tail)
        while answer.result is Result.BUSY and self._link.port.now_s() < deadline_s:
            self._link.pause(0.1)
            answer = self._link.command(message, *values, tail=tail)
        self._expect(message, answer)

    def _expect(self, message: Message, answer: Answer) -> None:
        if answer.result is Result.OK:
            return
        self._await_sample()
        if answer.result is Result.FAULT:
            raise self._fault_error(answer.fault, latched=answer.fault == self._fault)
        if answer.result is Result.DISARMED:
            self._check_running()
        raise RobotError(f"The board refused `{message.name}`: {answer.result.meaning}.")

    def _wait_for(self, done: Callable[[], bool], limit_s: float) -> bool:
        deadline_s = self._link.port.now_s() + limit_s
        while not done() and self._link.port.now_s() < deadline_s:
            self._link.wait(0.01)
        return done()

    def _await_sample(self) -> None:
        """Wait for a sample that is newer than the last answer."""
        received = self._samples
        while self._samples == received:
            self._link.wait(0.005)

    @property
    def _target(self) -> str:
        return f"{self._loaded.argument} --on {quoted(self._link.port.name)}"

    def _fault_error(self, fault: Fault, *, latched: bool) -> RobotError:
        remedy = REMEDIES[fault].format(target=self._target)
        text = f"Fault {fault.label}: {fault.meaning}{self._fault_details(fault)}. {remedy}"
        if latched and self.simulated_pose is None:
            text += f" Then run `softcrawl clear {self._target}`."
        return RobotError(text, fault.label)

    # Telemetry and recording

    def _take_telemetry(self, payload: bytes) -> None:
        sample = self._sample
        if payload[0] == sample.id and len(payload) == sample.struct.size + 1:
            values = sample.struct.unpack_from(payload, 1)
            if self._timeline.add(values[0], values[1]):
                self._mode, self._fault, self._saving = values[2:5]
                self._state = self._decode(values)
                self._samples += 1  # last: another thread may be waiting on it
                if self._recorder is not None:
                    self._recorder.write("state", self._timeline.time_s, vars(self._state))
        elif payload[0] == messages.HEALTH.id and len(payload) == messages.HEALTH.struct.size + 1:
            self._health = messages.HEALTH.unpack(payload[1:])
            self._record("health", self._health)
            self._record_pose()

    def _record(self, topic: str, fields: dict[str, Any]) -> None:
        if self._recorder is not None:
            time_s = self._timeline.time_s
            self._recorder.write(topic, time_s, {"time_s": time_s, **fields})

    def _record_command(self, message: Message, body: bytes) -> None:
        tail = body[message.struct.size :].hex()
        self._record(
            "command", {"name": message.name, "fields": message.unpack(body), "tail": tail}
        )

    def _record_pose(self) -> None:
        if self._recorder is not None and (pose := self.simulated_pose) is not None:
            self._record("simulated_pose", vars(pose))
