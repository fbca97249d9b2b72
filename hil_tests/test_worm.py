"""On a real worm these home the cables, send one wave down the body, and begin another."""

import pytest

from softcrawl import RobotError
from softcrawl.testing import wait_until

pytestmark = pytest.mark.robot("worm")


def test_a_wave_goes_from_head_to_tail_within_the_stroke(robot, robot_trace, robot_settings):
    robot.forward()
    ids = list(robot.state.wound)[:: robot_settings["servos"]["per_segment"]]
    half = robot_settings["wave"]["amplitude"] / 2
    robot_trace.assert_order(
        *(lambda s, id=id: s.phase == "waving" and s.wound[id] > half for id in ids)
    )
    for id in ids:
        robot_trace.assert_in_band(f"wound.{id}", -0.05, 1.05, when=lambda s: s.phase == "waving")
        assert robot.state.wound[id] == pytest.approx(0, abs=0.05)


def test_a_stop_leaves_the_cables_where_they_are(robot, robot_trace):
    head = next(iter(robot.state.wound))
    robot.start("forward")
    wait_until(robot, lambda s: s.phase == "waving" and s.wound[head] > 0.1, within_s=60)
    robot.stop()
    robot.sleep(0.2)
    robot_trace.clear()
    stopped = robot.state.wound
    robot.sleep(0.3)
    assert max(stopped.values()) > 0.1
    for id, wound in stopped.items():
        robot_trace.assert_in_band(f"wound.{id}", wound - 0.02, wound + 0.02)


@pytest.mark.simulated("it overheats a servo")
def test_a_hot_servo_stops_the_wave_and_is_named(robot):
    robot.start("forward")
    wait_until(robot, lambda s: s.phase == "waving", within_s=60)
    robot.inject("servo-hot")
    with pytest.raises(RobotError, match=f"servo-hot.*id {list(robot.state.wound)[1]}"):
        robot.sleep(2)
    assert robot.state.mode == "safe"
