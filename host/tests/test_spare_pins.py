"""`robot.firmata`."""

import pyfirmata2
import pytest

from softcrawl import InputError


def test_outputs_while_armed_leave_their_neighbours_alone_and_end_with_the_robot(lab):
    with lab.connect() as vine:
        vine.inflate()
        assert isinstance(vine.firmata, pyfirmata2.Board)
        vine.firmata.get_pin("d:8:o").write(1)
        vine.firmata.digital[13].write(0)
        vine.firmata.get_pin("d:11:p").write(0.5)
        vine.sleep(0.1)
        assert [lab.bench.level(pin) for pin in (8, 10, 12, 13)] == [1, -1, -1, 0]
        assert len(lab.pulses(11)) > 20
    assert [lab.bench.level(pin) for pin in (8, 11, 13)] == [-1, -1, -1]


def test_a_dead_host_leaves_no_spare_output_on(lab):
    lab.connect().firmata.get_pin("d:8:o").write(1)
    lab.port.keep_alive(b"")
    lab.wait(0.52)
    assert lab.bench.level(8) == -1


def test_inputs_can_be_read_and_a_callback_may_write(lab):
    vine = lab.connect()
    lamp, switch = vine.firmata.get_pin("d:13:o"), vine.firmata.get_pin("d:8:u")
    switch.register_callback(lambda high: lamp.write(not high))
    knob = vine.firmata.get_pin("a:2:i")
    lab.bench.set_millivolts(16, 1250)
    lab.bench.hold(8, 0)
    vine.sleep(0.2)
    assert (switch.read(), lab.bench.level(13)) == (False, 1)
    assert knob.read() == pytest.approx(0.25, abs=0.002)


def test_two_boards_hear_only_their_own(new_lab):
    robots = []
    for millivolts in (1000, 4000):
        lab = new_lab("sim", "crawler")
        lab.bench.set_millivolts(14, millivolts)
        robots.append(lab.connect())
    pins = [robot.firmata.get_pin("a:0:i") for robot in robots]
    for robot in robots:
        robot.sleep(0.1)
    assert [pin.read() for pin in pins] == pytest.approx([0.2, 0.8], abs=0.002)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda board: board.get_pin("d:4:o"), r"valves\.body\.pin"),
        (lambda board: board.digital[5].write(1), "spare output"),
        (lambda board: board.get_pin("d:8:o").write(2), "0 or 1"),
        (lambda board: board.get_pin("d:3:p").write(100), "0 to 1"),
        (lambda board: board.get_pin("d:8:s"), "no servo"),
        (lambda board: board.samplingOn(20_000), "16,383"),
        (lambda board: board.send_sysex(1, [0xF7, 0x90, 0x7F, 1]), "0 to 127"),
    ],
)
def test_the_librarys_traps_are_refused(new_lab, call, said):
    lab = new_lab("sim")
    with pytest.raises(InputError, match=said):
        call(lab.connect().firmata)
    assert 1 not in {level for _, _, level in lab.bench.edges}
