"""The pytest plugin's guards on a real port, judged at the pins."""

import signal

TESTS = """
import pytest
def test_looks(robot):
    assert robot.state.mode == "safe"
def test_moves(robot):
    robot.set("fill", 1)
    robot.sleep(100)
def test_vents(robot):
    robot.vent()
@pytest.mark.robot("vine")
def test_another_kind(robot):
    assert False
@pytest.mark.robot(faults=["leak@1"])
def test_leaks(robot):
    assert False
"""


def test_nothing_moves_without_the_opt_in_and_ctrl_c_stops_what_does(serve, start, tmp_path):
    (tmp_path / "test_mine.py").write_text(TESTS)
    lab = serve(robot="rig")
    command = ["-m", "pytest", "-p", "no:hypothesispytest", f"--on={lab.path}", "--robot=rig"]
    said = start(*command, "-rs").communicate()[0]
    assert "1 passed, 4 skipped" in said
    for reason in ("needs --allow-motion", "for a vine, and this is a rig", "faults=['leak@1']"):
        assert reason in said
    assert lab.pulses(4) == lab.pulses(5) == []

    tests = start(*command, "--allow-motion", "-k", "moves")
    lab.until(lambda: lab.bench.level(4) == 1 or tests.poll() is not None)
    tests.send_signal(signal.SIGINT)
    tests.communicate()
    ((_, shut_s),) = lab.pulses(4)
    assert shut_s <= lab.bench.frame_ends_s[-1] + 0.01  # by a stop, and not by the timeout
