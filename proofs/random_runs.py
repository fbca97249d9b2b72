"""Random programs with random faults, judged from the pins and the plant.

python -m proofs.random_runs [RUNS [FIRST_SEED]]
"""

import contextlib
import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from unittest import mock

from proofs.programs import PRESETS, connect, on_every_core, pulses, random_robot
from softcrawl import InputError, SoftcrawlError
from softcrawl._link.port import Simulation
from softcrawl._robots.connection import log
from softcrawl_sim._faults import CLOCK_WRAP, available, schedule
from softcrawl_sim._ports import flashed_port

# What no firmware can survive, by the harm that it may do. It must still be reported.
_RESETS = {"board-reset", "board-hung", "power-cut-writing"}
UNSURVIVABLE = {
    "over-pressure": {"valve-stuck-open"},
    "dropped": _RESETS | {"vacuum-lost"},
    "over-wound": {"bus-cut"},
    "still moving": {"bus-cut"},
}
OVER_TRIP_KPA = 3.0  # a valve's delay and a sensor's conversions, at the fastest rise
MOST_WOUND = 1.25
WATCHDOG_S = 0.26  # for which a hung Uno holds its outputs
_EDGE_S = 0.002
_HARMLESS = {"link-noisy", "link-duplicating", CLOCK_WRAP}


@dataclass
class Outcome:
    seed: int
    preset: str
    faults: list[str]
    reported: str | None = None
    harms: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    over_trip_kpa: float = -99.0
    most_wound: float = 0.0


def run(seed: int) -> Outcome:
    chance = random.Random(seed)
    preset = PRESETS[seed % len(PRESETS)]
    loaded = random_robot(preset, chance)
    file: Any = loaded.file
    port: Any = flashed_port("sim", loaded, Simulation(seed))
    port.world.bench.tracing = True
    names = chance.sample([*available(port), CLOCK_WRAP], chance.choice([0, 1, 1, 1, 1, 2, 2, 3]))
    outcome = Outcome(seed, preset, [f"{name}@{chance.uniform(0.5, 9):.3f}" for name in names])
    schedule(port, outcome.faults)

    def watch_pressure() -> None:
        outcome.over_trip_kpa = max(outcome.over_trip_kpa, _over_trip_kpa(file, port.world.plant))
        port.at(port.now_s() + 0.02, watch_pressure)

    if file.robot != "worm":
        watch_pressure()
    robot = None
    try:
        robot = connect(loaded, port)
        while port.now_s() < 10:
            _act(robot, file, chance)
        robot.sleep(1.5)
    except SoftcrawlError as error:
        outcome.reported = error.fault or str(error)
        if names and robot is not None:
            # A script that carries on regardless must start nothing.
            _check_stays_stopped(outcome, file, port, robot)
    if robot is not None:
        with mock.patch.object(log, "warning") as warning:
            robot.close()
        if warning.called and outcome.reported is None:
            outcome.reported = warning.call_args.args[1].fault
    port.close()
    writes = port.world.bench.eeprom_writes
    port.wait(0.8)
    if "power-cut-writing" in names and port.world.bench.eeprom_writes > writes:
        outcome.reported = outcome.reported or "struck after the host had left"
    _judge(outcome, file, port, set(names))
    return outcome


def _act(robot: Any, file: Any, chance: random.Random) -> None:
    verb, roll = chance.choice(file.verbs()), chance.random()
    with contextlib.suppress(InputError):
        if roll < 0.1:
            robot.stop()
        elif roll < 0.2:
            robot.sleep(chance.uniform(0, 1))
        elif file.robot == "vine":
            robot.run(verb)
        elif file.robot == "worm" and roll < 0.4:
            robot.tune(step_s=chance.uniform(0.4, 2), amplitude=chance.uniform(0.5, 1))
        elif file.robot == "rig" and roll < 0.5 and robot.state.gait is None:
            robot.pressure("chamber", chance.uniform(0, 28))
            robot.sleep(chance.uniform(0.5, 3))
            robot.stop()
        else:
            robot.start(verb, chance.choice([None, 1, 2]))
            robot.sleep(chance.uniform(0.5, 6))


def _check_stays_stopped(outcome: Outcome, file: Any, port: Any, robot: Any) -> None:
    port.wait(0.8)
    since_s, before = port.now_s(), _angles(port)
    if robot.state.fault if robot._link.failure is None else True:
        with contextlib.suppress(SoftcrawlError):
            robot.run(file.verbs()[0])
    port.wait(0.5)
    moved = any(abs(a - b) > 5 for a, b in zip(before, _angles(port), strict=True))
    if any(
        start_s > since_s
        for pin, level, _ in _limits(file)
        for start_s, _ in pulses(port, pin, level)
    ):
        outcome.harms.append("restarted")
    elif moved:
        outcome.harms.append("still moving")


def _judge(outcome: Outcome, file: Any, port: Any, names: set[str]) -> None:
    harms, plant = outcome.harms, port.world.plant
    grace_s = _EDGE_S + WATCHDOG_S * ("board-hung" in names)
    for pin, level, limit_s in _limits(file):
        spans = pulses(port, pin, level)
        if any(end_s - start_s > limit_s + grace_s for start_s, end_s in spans):
            harms.append("output past its limit")
        if spans and spans[-1][1] == port.now_s():
            harms.append("output left on")
    if outcome.over_trip_kpa > OVER_TRIP_KPA:
        harms.append("over-pressure")
    if file.robot == "crawler" and plant.fallen:
        harms.append("dropped")
    if file.robot == "worm":
        outcome.most_wound = max(plant.cable(n).most_wound for n in range(len(file.ids)))
        harms += ["over-wound"] * (outcome.most_wound > MOST_WOUND)
        harms += ["still moving"] * any(abs(servo.deg_per_s) > 30 for servo in port.world.servos)
    for harm in dict.fromkeys(harms):
        if not names & UNSURVIVABLE.get(harm, set()):
            outcome.failures.append(harm)
        elif outcome.reported is None:
            outcome.failures.append(f"{harm}, unreported")
    if outcome.reported is not None and names <= _HARMLESS:
        outcome.failures.append(f"false alarm: {outcome.reported}")


def _limits(file: Any) -> Iterator[tuple[int, int, float]]:
    """Each pin that can do harm, its level when on, and the longest that it may be."""
    if file.robot == "vine":
        yield file.valves.body.pin, 1, file.pressure.max_fill_s
        yield file.valves.left.pin, 1, file.steering.turn_s
        yield file.valves.right.pin, 1, file.steering.turn_s
        yield file.winch.pin, 1, 0.003
    elif file.robot == "crawler":
        for relay in (file.relays.c1, file.relays.c2, file.relays.c3):
            yield relay.pin, 0, file.timing.max_pump_s
    elif file.robot == "rig":
        yield file.outputs["fill"].pin, 1, file.outputs["fill"].max_on_s


def _over_trip_kpa(file: Any, plant: Any) -> float:
    if file.robot == "vine":
        return float(plant.body.pa - plant.ambient_pa) / 1e3 - float(file.pressure.trip_kpa)
    if file.robot == "rig":
        gauge_kpa = (plant.chamber(0).air.pa - plant.ambient_pa) / 1e3
        return float(gauge_kpa - file.channels["chamber"].trip_at_kpa)
    trips_kpa = file.body.extension_trip_kpa, file.body.bend_trip_kpa, file.body.bend_trip_kpa
    return max(float(pa / 1e3 - kpa) for pa, kpa in zip(plant.chamber_pa, trips_kpa, strict=True))


def _angles(port: Any) -> list[float]:
    return [servo.angle_deg for servo in getattr(port.world, "servos", [])]


def main(runs: int = 10_000, first_seed: int = 0) -> None:
    outcomes = list(on_every_core(run, range(first_seed, first_seed + runs)))
    failed = [each for each in outcomes if each.failures]
    for each in failed[:50]:
        print(each)
    print(f"{runs:,} runs with {sum(len(each.faults) for each in outcomes):,} faults")
    print("reported:", dict(Counter(each.reported for each in outcomes).most_common()))
    print("unsurvivable:", dict(Counter(h for e in outcomes if not e.failures for h in {*e.harms})))
    for name, key in (("over-pressure", "over_trip_kpa"), ("over-wound", "most_wound")):
        spared = (
            e for e in outcomes if not {f.split("@")[0] for f in e.faults} & UNSURVIVABLE[name]
        )
        print(f"{key}, worst of the rest: {max(getattr(each, key) for each in spared):.3f}")
    sys.exit(f"{len(failed)} runs failed" if failed else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
