"""On a real rig these fill the first channel to a third of its limit, and run the first gait."""

import pytest

from softcrawl import RobotError
from softcrawl.testing import wait_until

pytestmark = pytest.mark.robot("rig")


def first(table, what):
    if not table:
        pytest.skip(f"the rig has no {what}")
    return next(iter(table.items()))


def third_kpa(channel):
    return channel["max_kpa"] / (-3 if channel["vacuum"] else 3)


def test_a_channel_reaches_its_set_point_and_holds_it(robot, robot_trace, robot_settings):
    name, channel = first(robot_settings["channels"], "channel")
    kpa, band_kpa = third_kpa(channel), channel["band_kpa"]
    robot.pressure(name, kpa)
    wait_until(robot, lambda s: abs(s.pressure_kpa[name]) > abs(kpa) - band_kpa / 2, within_s=20)
    robot_trace.clear()
    robot.sleep(0.5)
    robot_trace.assert_in_band(f"pressure_kpa.{name}", kpa - band_kpa, kpa + band_kpa)


def test_a_gait_goes_through_its_slots_on_time(robot, robot_trace, robot_settings):
    name, gait = first(robot_settings["gaits"], "gait")
    robot.play(name)
    slots = [lambda s, n=n: s.slot == n for n in sorted(set(robot_trace.values("slot")) - {None})]
    robot_trace.assert_order(*slots)
    for slot in slots:
        robot_trace.assert_pulse(slot, gait["slot_s"])
    assert robot.state.cycles == 1


def test_a_sensor_that_comes_off_ends_the_filling(robot, robot_settings):
    name, channel = first(robot_settings["channels"], "channel")
    robot.inject("sensor-unplugged")
    with pytest.raises(RobotError) as raised:  # noqa: PT012
        robot.pressure(name, third_kpa(channel))
        robot.sleep(1)
    assert raised.value.fault.startswith("sensor-")
    assert not robot.state.outputs[channel["fill"]]
