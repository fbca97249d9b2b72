"""The button, the joystick and the LED, with and without a computer."""

import pytest

from softcrawl import RobotError

GROW, STEER = 14, 15


@pytest.fixture
def armed(lab):
    lab.wait(0.2)
    lab.press(2.1)
    lab.wait(2.5)
    return lab


def test_only_a_hold_of_2_s_arms(lab):
    lab.wait(0.2)
    lab.press(1.9)
    lab.wait(1)
    assert lab.pulses(4) == []
    lab.press(2.1)
    lab.wait(3)
    assert 11.5 < lab.gauge_kpa < 13.5


def test_a_button_that_is_down_from_the_start_never_arms(lab):
    lab.press(5)
    assert lab.pulses(4) == []


def test_a_board_with_no_settings_cannot_be_armed(make_lab):
    lab = make_lab(flashed=False)
    lab.wait(0.2)
    lab.press(2.1)
    lab.wait(1)
    assert lab.bench.edges == []


def test_it_grows_for_as_long_as_the_stick_is_pushed(armed):
    armed.bench.set_millivolts(GROW, 5000)
    armed.wait(2)
    armed.bench.set_millivolts(GROW, 2500)
    armed.wait(1)
    assert armed.plant.length_m == pytest.approx(0.04, abs=0.001)


def test_the_stick_cannot_grow_it_past_the_tube(make_lab):
    lab = make_lab(tube__length_m=0.1)
    lab.plant.tube_m = 1
    lab.wait(0.2)
    lab.press(2.1)
    lab.bench.set_millivolts(GROW, 5000)
    lab.wait(10)
    assert lab.plant.paid_out_m == pytest.approx(0.1, abs=0.0004)


@pytest.mark.parametrize(
    ("millivolts", "left", "right"),
    [(0, {0: 4}, {}), (1200, {0: 2}, {}), (3800, {}, {0: 2}), (5000, {}, {0: 4})],
)
def test_a_lean_makes_one_turn_however_long_it_is_held(armed, millivolts, left, right):
    armed.bench.set_millivolts(STEER, (millivolts + 2500) // 2)  # on its way there
    armed.wait(0.1)
    armed.bench.set_millivolts(STEER, millivolts)
    armed.wait(15)
    assert (armed.plant.opened_left, armed.plant.opened_right) == (left, right)
    assert len(armed.pulses(5) + armed.pulses(6)) == 1
    assert armed.plant.length_m == pytest.approx(0.053, abs=0.001)


def test_a_press_stops_it_and_holding_on_does_not_arm_again(armed):
    armed.bench.set_millivolts(STEER, 0)
    armed.wait(1)
    armed.bench.set_millivolts(STEER, 2500)
    pressed_s = armed.now_s
    armed.press(6)
    assert armed.pulses(5)[0][1] - pressed_s < 0.01
    armed.plant.body.pa = armed.plant.ambient_pa
    armed.wait(0.5)
    assert armed.vine_is_safe()


def test_a_stick_off_centre_bars_arming(lab):
    lab.bench.set_millivolts(GROW, 5000)
    lab.wait(0.2)
    lab.press(2.1)
    assert lab.pulses(4) == []
    assert lab.connect().state.fault == "joystick"


def test_the_stick_is_ignored_under_a_host(lab):
    vine = lab.connect()
    lab.bench.set_millivolts(GROW, 5000)
    lab.bench.set_millivolts(STEER, 0)
    vine.inflate()
    vine.sleep(2)
    assert (lab.plant.paid_out_m, lab.pulses(5)) == (0, [])


def test_under_a_host_a_press_latches_then_one_hold_clears_and_the_next_arms(make_lab):
    lab = make_lab(controls__led_pin=13)
    with lab.connect() as vine:
        vine.inflate()
        assert lab.bench.level(13) == 1
        lab.press(3)
        for _ in range(2):
            with pytest.raises(RobotError, match="button"):
                vine.forward()
    assert len(lab.pulses(13)) > 10  # it blinks
    lab.press(2.1)
    assert lab.bench.level(13) == 0
    lab.press(2.1)
    assert lab.bench.level(13) == 1


def test_a_host_cannot_arm_while_the_button_is_down(lab):
    vine = lab.connect()
    lab.bench.hold(2, 0)
    lab.wait(0.1)
    with pytest.raises(RobotError, match="button"):
        vine.forward()
    assert lab.pulses(4) == []


def test_connecting_stops_a_robot_that_the_button_armed(armed):
    assert armed.connect().state.mode == "safe"
