"""`softcrawl.connect`: a robot file, a back end, and the robot that joins them."""

import os
from collections.abc import Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from softcrawl._errors import InputError, shown
from softcrawl._files.loading import Loaded, load_robot
from softcrawl._link.port import Port
from softcrawl._recording.writer import Recorder
from softcrawl._robots.vine import Vine

ROBOTS = {"vine": Vine}
MAX_SEED = 2**32 - 1


def connect(
    robot: str | os.PathLike[str],
    on: str = "sim",
    *,
    settings: Mapping[str, Any] | None = None,
    record: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    seed: int = 0,
    faults: Sequence[str] = (),
) -> Vine:
    """Connect to a robot and send it its settings. Nothing moves until a verb is called.

    robot: a preset's name, or the path of a robot file.
    on: "sim", "emu", "auto", or a serial port.
    settings: overrides for the file, such as {"pressure.high_kpa": 12.5}.
    record: an MCAP file to write. One that exists is replaced only with `overwrite`.
    seed, faults: for a simulation, its noise and its faults, such as ["leak@5"].
    """
    return open_robot(
        load_robot(robot, settings),
        on,
        record=record,
        overwrite=overwrite,
        seed=seed,
        faults=faults,
    )


def open_robot(
    loaded: Loaded,
    on: str,
    *,
    record: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    seed: int = 0,
    faults: Sequence[str] = (),
    send_settings: bool = True,
) -> Vine:
    if not (hasattr(seed, "__index__") and 0 <= seed <= MAX_SEED):
        raise InputError(
            f"The seed cannot be {shown(seed)}. Give a whole number from 0 to {MAX_SEED}."
        )
    on, faults = os.fspath(on), [faults] if isinstance(faults, str) else list(faults)
    recorder = None
    if record is not None:
        conditions = {"on": on, "seed": str(seed), "faults": " ".join(faults)}
        recorder = Recorder(Path(record), overwrite, conditions)
    port = _open_port(loaded, on, int(seed), faults)
    return ROBOTS[loaded.file.robot](loaded, port)._connect(recorder, send_settings=send_settings)


def _open_port(loaded: Loaded, on: str, seed: int, faults: Sequence[str]) -> Port:
    backends = entry_points(group="softcrawl.backends")
    if on.lower() in backends.names:
        port: Port = backends[on.lower()].load()(loaded, seed, faults)
        return port
    if faults:
        raise InputError("A fault can be injected only into a simulation. Use sim or emu.")
    from softcrawl._link.discovery import resolve_port
    from softcrawl._link.serial_port import SerialPort

    return SerialPort(resolve_port(on, probe=True, other_choices=sorted(backends.names)))
