"""Measures the figures of docs/figures.md: python benchmarks/figures.py"""

import itertools
import math
import statistics
import tempfile
import time
from pathlib import Path

import softcrawl
from softcrawl._boards.build import UNO_RAM_BYTES, build_image
from softcrawl._files.loading import load_robot
from softcrawl._files.steps import parse_steps
from softcrawl._protocol import vine as protocol
from softcrawl._robots import vine_plan
from softcrawl_sim._ports import VirtualPort, flashed_port
from softcrawl_sim._uno import EmulatedUno

STEPS = "forward 2, left, forward 5, right, forward 2, left, forward 5"
ROUNDS = 5


def times_real_time(on: str, record: Path | None) -> float:
    with softcrawl.connect("vine", on, record=record, overwrite=True) as vine:
        start_s, board_start_s = time.perf_counter(), vine.state.time_s
        vine.run(STEPS)
    return (vine.state.time_s - board_start_s) / (time.perf_counter() - start_s)


def speeds() -> None:
    """The back ends take turns, so that each is the others' peer under the same load."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "run.mcap"
        cases = {
            "sim": ("sim", None),
            "sim, recording": ("sim", file),
            "emu, recording": ("emu", file),
        }
        rounds = [[times_real_time(*case) for case in cases.values()] for _ in range(ROUNDS)]
    for name, results in zip(cases, zip(*rounds, strict=True), strict=True):
        print(f"{name}: {statistics.median(results):.0f} times real time")


def watched_vine(backend: str) -> tuple[softcrawl.Vine, VirtualPort]:
    loaded = load_robot("vine", {"telemetry.rate_hz": 200})
    port = flashed_port(backend, loaded)
    port.world.bench.tracing = True
    if isinstance(port.board, EmulatedUno):
        port.board.deepest_stack_bytes()
    return softcrawl.Vine(loaded, port)._connect(), port


def edges_s(port: VirtualPort, pin: int) -> list[float]:
    """After the first, which drives it off at boot."""
    return [time_s for time_s, which, _ in port.world.bench.edges if which == pin][1:]


def accuracy(backend: str) -> None:
    vine, port = watched_vine(backend)
    plant, growing_kpa = port.world.plant, []

    def sample(last_m: float = 0.0) -> None:
        now_m = plant.paid_out_m
        if now_m > last_m:
            growing_kpa.append((plant.body.pa - plant.ambient_pa) / 1e3)
        port.at(port.now_s() + 0.002, lambda: sample(now_m))

    sample()
    with vine:
        vine.run(STEPS)
    pairs = vine_plan.pairs_of(parse_steps(STEPS, vine_plan.PAIRS))
    model, tip = vine._file.model().shape(pairs)[-1], port.simulated_pose()
    error_mm = math.hypot(tip.x_m - model.x_m, tip.y_m - model.y_m) * 1e3
    print(f"{backend}: tip {error_mm:.2f} mm from the model's")
    print(f"{backend}: {min(growing_kpa):.2f} to {max(growing_kpa):.2f} kPa gauge while growing")


def uno() -> None:
    vine, port = watched_vine("emu")
    with vine:
        vine.run("left, slight-right, " * 5)
        vine.store()
        print(f"sensor: {vine._health['readings'] / vine.state.time_s:.0f} readings a second")
        print(f"telemetry at 200 Hz: {vine.state.lost_samples} of {vine._samples} samples lost")
        errors_s = [
            abs(off_s - on_s - length_s)
            for pin, length_s in ((5, 4.8), (6, 2.6))
            for on_s, off_s in list(itertools.pairwise(edges_s(port, pin)))[::2]
        ]
        print(f"pulse: {max(errors_s) * 1e3:.2f} ms off at worst, of {len(errors_s)}")
        vine._link.command(protocol.TURN, 4)
        port.keep_alive(b"")
        port.wait(1)
        silence_s = edges_s(port, 5)[-1] - port.world.bench.frame_ends_s[-1]
        print(f"silent host: valve off {silence_s * 1e3:.1f} ms after its last frame")
    assert isinstance(port.board, EmulatedUno)
    image, stack_bytes = build_image("vine"), port.board.deepest_stack_bytes()
    free_bytes = UNO_RAM_BYTES - image.static_ram_bytes - stack_bytes
    print(f"flash: {image.flash_bytes} bytes")
    print(f"RAM: {image.static_ram_bytes} static + {stack_bytes} stack, {free_bytes} bytes free")


if __name__ == "__main__":
    speeds()
    accuracy("sim")
    accuracy("emu")
    uno()
