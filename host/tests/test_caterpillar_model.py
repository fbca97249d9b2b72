import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from softcrawl import InputError
from softcrawl.models.caterpillar import DetachingFeet, SlidingFeet

DATA = Path(__file__).parent / "data"
ENTRIES = json.loads((DATA / "caterpillar-reference.json").read_text())["entries"]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["id"])
def test_reference_values(entry):
    crawl = getattr(SlidingFeet(**entry["inputs"]), entry["id"].split(".")[2])()
    assert crawl.stride_m == pytest.approx(entry["value"], abs=entry["tolerance"])


def lifts_s(crawl):
    """When each foot first lets go."""
    return [crawl.time_s[~column][0] for column in crawl.holding.T if not column.all()]


def test_one_trigger_lifts_the_feet_in_turn_as_worked_by_hand():
    # On rigid feet, foot j lets go when the j springs behind it, in series, push with 1 mN. That
    # is after j 0.1 mm of the relaxing, which starts at 0.7 s and takes 0.4 s for 1.5 mm.
    model = DetachingFeet(foot_n_per_m=1e4, forward_threshold_m=1e-7, backward_threshold_m=5e-7)
    crawl = model.quasi_static()
    expected_s = [0.2 / 15, *(0.7 + 0.4 * j / 15 for j in range(1, 8))]
    assert lifts_s(crawl) == pytest.approx(expected_s, abs=5e-4)
    assert crawl.stride_m == pytest.approx(1.5e-3)


def test_strong_adhesion_stalls_the_wave_and_then_the_tail():
    # The same by hand: 1.5 mm in j springs of 10 N/m pushes with 15 mN / j.
    for adhesion_mn, lifted in ((2, 8), (4, 4), (6, 3), (16, 0)):
        thresholds = {"forward_threshold_m": adhesion_mn * 1e-7, "backward_threshold_m": 1e-5}
        model = DetachingFeet(foot_n_per_m=1e4, cycles=1, **thresholds)
        assert len(lifts_s(model.quasi_static())) == lifted


def test_a_detached_foot_lands_after_its_swing():
    for crawl in (DetachingFeet(cycles=1).quasi_static(), DetachingFeet(cycles=1).dynamic()):
        off_s = np.diff(crawl.time_s) @ ~crawl.holding[:-1]
        assert off_s == pytest.approx([0.5] * 8, abs=0.003)
        assert lifts_s(crawl) == sorted(lifts_s(crawl))


def test_lighter_nodes_near_the_quasi_static_stride():
    masses_kg = 5e-5, 1e-5, 2e-6
    strides_m = [DetachingFeet(node_mass_kg=m, cycles=1).dynamic().stride_m for m in masses_kg]
    assert strides_m == sorted(strides_m)
    assert strides_m[-1] == pytest.approx(1.5e-3, rel=0.005)


def test_the_map_has_a_row_for_each_adhesion():
    strides_m = DetachingFeet().stride_map([1, 10, 100], [1e-3, 1e-1])
    assert strides_m == pytest.approx(np.array([[0, 1.5e-3, 1.5e-3], [0, 0, 0]]), abs=1e-9)


def magnitudes(low, high):
    return st.floats(low, high).map(lambda power: 10.0**power)


@settings(max_examples=60)
@given(
    kind=st.sampled_from([SlidingFeet, DetachingFeet]),
    nodes=st.integers(3, 12),
    body_n_per_m=magnitudes(-2, 4),
    foot_n_per_m=magnitudes(-2, 4),
    forward_threshold_m=magnitudes(-7, 0),
    backward_threshold_m=magnitudes(-7, 0),
    contraction_m=magnitudes(-6, 0),
)
def test_no_foot_ever_holds_more_than_its_adhesion(kind, **parameters):
    model = kind(cycles=2, **parameters)
    crawl = model.quasi_static()
    # At the end the muscles rest, so what the springs do to a node, its foot undoes.
    tension_n = model.body_n_per_m * np.diff(crawl.displacement_m[-1])
    stretch_m = np.diff([0, *tension_n, 0]) / model.foot_n_per_m
    slack_m = 1e-8 * model.contraction_m * max(model.body_n_per_m / model.foot_n_per_m, 1)
    assert stretch_m.max() <= model.forward_threshold_m + slack_m
    assert -stretch_m.min() <= model.backward_threshold_m + slack_m


def test_a_run_that_would_take_too_long_is_refused():
    with pytest.raises(InputError, match="time steps"):
        SlidingFeet(node_mass_kg=1e-10).dynamic()


def test_the_commands(cli, tmp_path):
    found = cli("model", "caterpillar", "--plot", "a.svg", "--json").json
    strides_m = found["stride_m"], found["dynamic_stride_m"]
    assert strides_m == pytest.approx((1.24309e-3, 1.18996e-3), abs=2e-6)
    assert "dynamic: stride 1.190 mm" in (tmp_path / "a.svg").read_text()
    found = cli("model", "caterpillar-map", "--size", 3, "--plot", "b.svg", "--json").json
    assert found["stride_m"][1] == pytest.approx([0, 1.5e-3, 1.5e-3])
    assert "adhesion" in (tmp_path / "b.svg").read_text()
    assert "'nodes'" in cli("model", "caterpillar", "--set", "node=4", status=2).stderr
