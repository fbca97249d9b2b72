"""What every sketch does, with a robot or with nothing wired to the board."""

import time

import pytest

from softcrawl import RobotError
from softcrawl.testing import wait_until

pytestmark = pytest.mark.bare


def test_it_rests_and_sends_every_sample(robot, robot_trace, robot_settings, record_property):
    wall_s, board_s = time.monotonic(), robot.state.time_s
    robot.sleep(1)
    board_s, wall_s = robot.state.time_s - board_s, time.monotonic() - wall_s
    record_property("board_s_per_wall_s", round(board_s / wall_s, 3))
    record_property("state", str(robot.state))

    times_s = robot_trace.values("time_s")
    rate_hz = (len(times_s) - 1) / (times_s[-1] - times_s[0])
    assert rate_hz == pytest.approx(robot_settings["telemetry"]["rate_hz"], rel=0.03)
    assert set(robot_trace.values("mode")) == {"safe"}
    assert robot.state.lost_samples == 0


@pytest.mark.robot("vine", "worm")
def test_with_its_sensor_or_servos_missing_it_names_them_and_does_not_start(robot, robot_settings):
    reading, injected, fault = {
        "vine": (lambda s: s.absolute_kpa, "sensor-unplugged", "sensor-absent"),
        "worm": (lambda s: any(s.voltage_v.values()), "supply-lost", "servo-silent"),
    }[robot_settings["robot"]]
    if reading(robot.state):
        robot.inject(injected)
        wait_until(robot, lambda state: not reading(state), within_s=2)
    with pytest.raises(RobotError) as raised:
        robot.forward()
    assert (raised.value.fault, robot.state.mode) == (fault, "safe")
