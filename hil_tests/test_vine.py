"""On a real vine these use two modules of tube, and the second turns left."""

import pytest

from softcrawl import RobotError

pytestmark = pytest.mark.robot("vine")


def test_it_grows_a_module_with_its_pressure_in_band(robot, robot_trace, robot_settings):
    pressure, before_m = robot_settings["pressure"], robot.state.length_m
    robot.forward()
    low_kpa, high_kpa = pressure["growth_kpa"] - 0.2, pressure["high_kpa"] + 1
    robot_trace.assert_in_band("pressure_kpa", low_kpa, high_kpa, when="winch")
    grown_mm = (robot.state.length_m - before_m) * 1e3
    assert grown_mm == pytest.approx(robot_settings["tube"]["module_mm"], abs=1.5)


def test_a_turn_pulses_one_balloon_and_then_grows(robot, robot_trace, robot_settings):
    robot.left()
    robot_trace.assert_pulse("left_valve", robot_settings["steering"]["turn_s"])
    robot_trace.assert_order("left_valve", "winch")
    assert robot_trace.pulses("right_valve") == []
    assert robot.pose.heading_deg > 0


def test_a_stop_shuts_the_valves_and_latches_nothing(robot, robot_trace):
    robot.inflate()
    robot.stop()
    robot_trace.clear()
    robot.sleep(0.2)
    robot_trace.assert_in_band(lambda s: s.body_valve + s.left_valve + s.right_valve, 0, 0)
    assert (robot.state.mode, robot.state.fault) == ("safe", None)


@pytest.mark.robot(faults=["leak@0"])
def test_a_leak_ends_the_filling(robot, robot_trace):
    with pytest.raises(RobotError) as raised:
        robot.forward()
    assert raised.value.fault in ("no-rise", "fill-timeout")
    assert robot_trace.pulses("winch") == []
    assert not robot.state.body_valve
