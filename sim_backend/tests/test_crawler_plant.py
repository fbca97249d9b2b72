"""A wrong table walks badly, or falls."""

import pytest

import softcrawl

WALL = {"surface.incline_deg": 90}


def walk(steps="forward 2", **options):
    with softcrawl.connect("crawler", **options) as crawler:
        crawler.run(steps)
    return crawler.simulated_pose


@pytest.mark.parametrize(
    ("settings", "low_m", "high_m"),
    [
        ({"gaits.forward.c4": "........"}, -0.001, 0.001),  # no vacuum: it shuffles on the spot
        ({"gaits.forward.c6": "........"}, -0.001, 0.001),
        ({"gaits.forward.c5": "........"}, 0.056, 0.06),  # it never contracts
        ({"gaits.forward.c6": "########", "gaits.forward.c8": "########"}, -0.01, 0.01),
        ({"gaits.forward.c6": "....###.", "gaits.forward.c8": "#####..."}, -0.116, -0.113),
        ({"timing.slot_s": 0.1}, 0.01, 0.08),  # too quick for the air
        ({"surface.load_kg": 6}, -0.001, 0.001),  # the load outholds the front cup
    ],
)
def test_on_level_ground(settings, low_m, high_m):
    assert low_m < walk(settings=settings).x_m < high_m


@pytest.mark.parametrize(
    "options",
    [
        {"settings": WALL | {"wall_gaits.forward.c4": "........"}},
        {"settings": WALL | {"surface.load_kg": 4}},
        {"settings": WALL | {"wall_gaits.forward.c4": "####...."} | {"sim.cup_leak_s": 0.2}},
        {"settings": WALL, "faults": ["vacuum-lost@5"]},
    ],
)
def test_it_falls_from_a_wall(options):
    with pytest.raises(softcrawl.RobotError) as error:
        walk(**options)
    assert error.value.fault == "fell"


def test_a_handover_with_no_overlap_is_warned_of_and_slips_under_load(caplog):
    rows = {"wall_gaits.forward.c6": "####....", "wall_gaits.forward.c8": "....####"}
    load = {"surface.load_kg": 1.7}
    assert walk(settings=WALL | load).x_m == pytest.approx(0.1144, rel=0.02)
    assert "may slip" in caplog.text
    assert walk(settings=WALL | load | rows).x_m < 0.05
    assert "overlap" in caplog.text


def test_a_gentle_slope_holds_it_by_friction_alone():
    with softcrawl.connect("crawler", settings={"surface.incline_deg": 20}) as crawler:
        crawler.forward()
        crawler.release()
        crawler.sleep(2)
        assert crawler.simulated_pose.x_m == pytest.approx(0.0572, rel=0.01)
