"""The simulator's watch on a map."""

import re

import pytest

import softcrawl


def peg(tmp_path, x_m, y_m):
    (tmp_path / "map.toml").write_text(
        f'[[circle]]\nname = "peg"\nx_m = {x_m}\ny_m = {y_m}\nradius_m = 0.01\n'
    )
    return tmp_path / "map.toml"


def hit(robot, steps, map, **options):
    with softcrawl.connect(robot, map=map, **options) as driven:
        try:
            driven.run(steps)
        except softcrawl.RobotError as error:
            return error
    return None


@pytest.mark.parametrize(
    ("robot", "x_m", "half_width_m"),
    [("vine", 0.1, 0.0399), ("crawler", 0.1, 0.02), ("fabricworm", 0.45, 0.105)],
)
def test_the_side_of_the_body_is_judged_to_a_millimetre(tmp_path, robot, x_m, half_width_m):
    assert hit(robot, "forward 3", peg(tmp_path, x_m, half_width_m + 0.011)) is None
    assert hit(robot, "forward 3", peg(tmp_path, x_m, half_width_m + 0.009)).fault == "collision"


def test_the_report_names_the_obstacle_and_the_place(tmp_path):
    error = hit("vine", "forward 10", peg(tmp_path, 0.3, 0))
    x_m = float(re.search(r"hit 'peg' at .* x ([\d.]+) m", str(error))[1])
    assert x_m == pytest.approx(0.3 - 0.01 - 0.0399, abs=0.002)


def test_a_crawlers_rear_swings_out(tmp_path):
    map = peg(tmp_path, -0.14, -0.07)
    assert hit("crawler", "right", map) is None
    assert hit("crawler", "left", map).fault == "collision"


def test_it_judges_the_plant_and_not_the_steps(tmp_path):
    map = peg(tmp_path, 0.23, 0)
    assert hit("vine", "forward 3", map) is None
    assert hit("vine", "forward 3", map, settings={"sim.winch_speed_ratio": 1.2}) is not None


def test_a_start_inside_an_obstacle_is_refused(tmp_path):
    with pytest.raises(softcrawl.InputError, match="overlaps 'peg'"):
        softcrawl.connect("crawler", map=peg(tmp_path, -0.1, 0))


def test_the_command_fails(cli, tmp_path):
    done = cli("run", "crawler", "forward 9", "--map", peg(tmp_path, 0.2, 0), "--json", status=1)
    assert (done.json["fault"], done.json["cycles"]) == ("collision", 2)
