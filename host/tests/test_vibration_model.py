import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from softcrawl import InputError
from softcrawl.models.pareto import front
from softcrawl.models.vibration import StickSlip, VibrationBody, boundaries

DATA = Path(__file__).parent / "data"
ENTRIES = json.loads((DATA / "vibration-reference.json").read_text())["entries"]
FORCE_N, FREQUENCY_HZ = (0.5, 2.0), (5.0, 20.0)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["id"])
def test_reference_values(entry):
    _, kind, name = entry["id"].split(".")[:3]
    if kind == "boundary":
        value = boundaries(**entry["inputs"])[name.replace("_", "/")]
    else:
        value = getattr(StickSlip(**entry["inputs"]), kind)
    assert value == pytest.approx(entry["value"], abs=entry["tolerance"])


def small_steps(mass_kg, force_n, omega, forward_n, backward_n, cycles):
    """Newton's law with an implicit friction, which needs no events. Rows are t, x, v and work."""
    step_s, v, x, work, rows = math.tau / omega / 4000, 0, 0, 0, []
    for n in range(4000 * cycles):
        drive_n = force_n * math.sin(omega * (n + 0.5) * step_s)
        needed_n = mass_kg * v / step_s + drive_n
        before, v = v, (needed_n - min(max(needed_n, -backward_n), forward_n)) * step_s / mass_kg
        x += (before + v) / 2 * step_s
        work += drive_n * (before + v) / 2 * step_s
        rows.append(((n + 1) * step_s, x, v, work))
    return np.array(rows).T


@pytest.mark.parametrize(
    ("A", "k"), [(0.8, 0.8), (1.5, 0.2), (0.6, 0.5), (0.2, 0.5), (0.3, 2), (0.5, 3), (2.5, 0.5)]
)
def test_the_motion_from_rest_is_newtons(A, k):
    t, x, v, _ = small_steps(1, 1, 1, A * k, A, 4)
    model = StickSlip(A, k)
    position, velocity = model.motion(model.simulate(4), t)
    assert np.abs(position - x).max() < 0.01
    assert np.abs(velocity - v).max() < 0.002


def test_physical_units():
    body = VibrationBody(mass_kg=0.25, force_n=3, frequency_hz=40, friction_n=1.8, k=0.5)
    _, x, _, work = small_steps(0.25, 3, math.tau * 40, 0.9, 1.8, 3)
    assert body.velocity_m_per_s == pytest.approx((x[-1] - x[-4001]) * 40, rel=0.002)
    assert body.power_w == pytest.approx((work[-1] - work[-4001]) * 40, rel=0.002)


@given(st.floats(0.2, 3), st.floats(0.2, 5))
def test_the_events_settle_on_the_closed_form(A, k):
    model = StickSlip(A, k)
    x, _ = model.motion(model.simulate(300), [298 * math.tau, 299 * math.tau])
    assert (x[1] - x[0]) / math.tau == pytest.approx(model.mean_velocity, abs=1e-10)


@given(st.floats(0.01, 0.98) | st.floats(1.02, 100))
def test_the_region_changes_at_each_boundary(k):
    for name, A in boundaries(k).items():
        assert "/".join(StickSlip(A * side, k).region for side in (1 - 1e-9, 1 + 1e-9)) == name


@pytest.mark.parametrize("A", [1e-6, 1 - 1e-15, 1, 1 + 1e-15, 1e6])
@pytest.mark.parametrize("k", [1e-3, 1, 1e3])
def test_the_ends_of_the_ranges(A, k):
    model = StickSlip(A, k)
    assert abs(model.mean_velocity) < 1
    assert all(s.end >= s.start and s.way * s.distance > -1e-14 for s in model.simulate(3))


@pytest.mark.parametrize("A", [0, -1, math.nan, math.inf, "1", True])
def test_bad_numbers_are_refused(A):
    with pytest.raises(InputError, match="A cannot be"):
        StickSlip(A, 0.5)


@pytest.mark.parametrize(("friction_n", "k"), [(0.2, 0.8), (0.7, 0.8), (0.7, 0.3), (0.56, 1.25)])
def test_no_drive_beats_the_front_and_the_front_beats_every_drive(friction_n, k):
    def objectives(bodies):
        return np.array([(abs(b.velocity_m_per_s), b.work_per_cycle_j) for b in bodies]).T

    speed, work = objectives(
        front(VibrationBody(friction_n=friction_n, k=k), FORCE_N, FREQUENCY_HZ).points
    )
    drives = itertools.product(np.linspace(*FORCE_N, 60), np.linspace(*FREQUENCY_HZ, 30))
    others = objectives(
        VibrationBody(friction_n=friction_n, k=k, force_n=f, frequency_hz=hz) for f, hz in drives
    )
    assert (np.diff(speed) >= -1e-15).all()
    assert others[0].max() == pytest.approx(speed[-1])
    for other_speed, other_work in others.T[others[0] > 1e-4]:
        assert np.interp(other_speed, speed, work) <= other_work * 1.005


def test_the_front_is_whole_for_a_small_friction_and_breaks_for_a_large_one():
    small, large, huge = (
        front(VibrationBody(friction_n=n), FORCE_N, FREQUENCY_HZ) for n in (0.2, 0.7, 3)
    )
    assert (len(small.pieces), small.breaks_m_per_s, huge.pieces) == (1, [], [])
    before, after = large.pieces[0][-1], large.pieces[1][0]
    assert (before.dimensionless.region, after.dimensionless.region) == ("E1", "E4")
    assert after.force_n > 1.4 * before.force_n
    assert after.work_per_cycle_j == pytest.approx(before.work_per_cycle_j, rel=0.03)


@pytest.mark.parametrize(("force_n", "frequency_hz"), [((1, 1), (5, 20)), ((0.5, 2), (9, 9))])
def test_a_drive_with_one_thing_fixed_has_a_whole_front(force_n, frequency_hz):
    assert len(front(VibrationBody(friction_n=0.7), force_n, frequency_hz).pieces) == 1


def test_the_commands(cli, tmp_path):
    found = cli("model", "vibration", "--A", 0.6, "--k", 0.5, "--plot", "a.png", "--json").json
    assert (found["region"], found["mean_velocity"]) == ("E3", pytest.approx(0.345848, abs=1e-6))
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    found = cli("model", "vibration-map", "--k", 0.5, "--plot", "b.svg", "--json").json
    assert found["boundaries"]["E3/E1"] == pytest.approx(0.813799, abs=1e-6)
    assert "E4: slides both ways" in (tmp_path / "b.svg").read_text()
    frictions = "--friction-n", 0.7, "--friction-n", 5
    found = cli("model", "vibration-front", *frictions, "--plot", "c.svg", "--json").json
    assert [len(each["pieces"]) for each in found["fronts"]] == [2, 0]
    assert "Friction 0.7 N: breaks at" in (tmp_path / "c.svg").read_text()
    assert "not both" in cli("model", "vibration", "--A", 1, "--force-n", 2, status=2).stderr
    assert "no picture" in cli("model", "vibration", "--plot", "a.txt", status=2).stderr
