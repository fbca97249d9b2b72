"""Worms' robot files, and `softcrawl servos` through a simulated board."""

import contextlib
import os
from types import SimpleNamespace

import pytest

import softcrawl
from softcrawl import InputError, RobotError
from softcrawl._boards.opencm_upload import read_image
from softcrawl._files.loading import load_robot
from softcrawl._link import discovery
from softcrawl._link.link import Link
from softcrawl._servos.bus import ALL_BAUDS, Bus, Servo
from softcrawl._servos.lines import BoardLine, open_line


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"wave.pattern": "4x2"}, "needs 8 segments"),
        ({"wave.pattern": "1x1"}, "AxB"),
        ({"wave.pattern": 3}, "AxB"),
        ({"wave.step_s": 1800}, "0.05 to 30"),
        ({"body.segments": 17}, "2 to 16"),
        ({"body.contraction_mm": 167.0}, "how much the diameter shrinks"),
        ({"servos.ids": [1, 2, 3]}, "6 different servos"),
        ({"servos.ids": [1, 2, 3, 4, 5, 5]}, "6 different servos"),
        ({"servos.ids": [1, 2, 3, 4, 5, 254]}, "0 to 252"),
        ({"servos.clockwise": [9]}, "9 is no servo"),
        ({"servos.spool_radius_mm": 2.0}, "10.75 turns"),
        ({"servos.baud": 9600}, "57600"),
        ({"servos.model": "ax-12a", "servos.baud": 57600}, "too slow"),
        ({"servos.model": "ax-12a", "wave.amplitude": 0.1}, "blind gap"),
        ({"surface": "capret"}, "Did you mean 'carpet'"),
    ],
)
def test_a_mistake_is_explained(changes, said):
    with pytest.raises(InputError, match=said):
        load_robot("fabricworm", changes)


def test_letter_case_and_the_papers_sign_do_not_matter():
    typed = {"wave.pattern": "3 \u00d7 1", "surface": "Linoleum", "servos.model": "MX-64"}
    assert load_robot("fabricworm", typed).file.model() == load_robot("fabricworm").file.model()


def test_one_robots_surfaces_are_not_lent_to_another():
    with pytest.raises(InputError, match="Use one of: linoleum"):
        load_robot("cmmworm-s", {"surface": "carpet"})


def test_a_worm_with_one_servo_to_a_segment_cannot_turn():
    with softcrawl.connect("fabricworm") as worm, pytest.raises(InputError, match="two servos"):
        worm.left()


@pytest.mark.parametrize("data", [b"", b":100000000C9434", b"\x00\x50\x00\x20" + bytes(200_000)])
def test_a_file_that_is_no_program_is_refused(tmp_path, data):
    (tmp_path / "worm.bin").write_bytes(data)
    with pytest.raises(InputError, match="Export Compiled Binary"):
        read_image(tmp_path / "worm.bin")


@contextlib.contextmanager
def passing(lab):
    link = Link(lab.port)
    assert link.identify()
    with contextlib.closing(BoardLine(link)) as line:
        yield Bus(line)


def test_a_scan_finds_servos_at_any_rate(make_lab):
    lab = make_lab("fabricworm", flashed=False)
    lab.world.servos[0].set(4, 1, 252)
    lab.world.servos[1].set(4, 1, 34)
    lab.world.servos[1].set(6, 4, 0)
    with passing(lab) as bus:
        found = list(bus.scan([1, 2], ALL_BAUDS))
    assert found == [
        Servo(2, 57_600, 1, "mx-64", "wheel", 12.0, 25),
        Servo(1, 3_000_000, 1, "mx-64", "joint", 12.0, 25),
    ]


@pytest.mark.parametrize(("model", "protocol"), [("mx-64", 1), ("mx-64-2", 2)])
def test_id_rate_and_mode_are_changed_and_read_back(new_lab, model, protocol):
    lab = new_lab("sim", "fabricworm", servos__model=model)
    servo = lab.world.servos[0]
    servo.set(*(24, 1, 1) if protocol == 1 else (64, 1, 1))
    servo.set(*(16, 1, 0) if protocol == 1 else (68, 1, 0))  # it answers only pings
    with passing(lab) as bus:
        (found,) = bus.scan([1], [1_000_000])
        assert found.model is None
        with pytest.raises(InputError, match="Another servo has id 2"):
            bus.change(found, 2, None, None)
        changed = bus.change(found, 40, 57_600, "multi-turn")
        assert (changed.id, changed.mode) == (servo.id, "multi-turn") == (40, "multi-turn")
        assert servo.baud == pytest.approx(57_600, rel=0.01)
        servo.eeprom_stuck = True
        with pytest.raises(RobotError, match="did not keep"):
            bus.change(changed, 41, None, None)


def test_an_adapter_is_found_by_auto(monkeypatch):
    ends = os.openpty()
    u2d2 = SimpleNamespace(device=os.ttyname(ends[1]), vid=0x0403, pid=0x6014)
    monkeypatch.setattr(discovery.list_ports, "comports", lambda: [u2d2])
    with contextlib.closing(open_line(load_robot("fabricworm"), "adapter:auto")) as line:
        assert line.port_name == u2d2.device
    for end in ends:
        os.close(end)


def test_the_command(cli):
    done = cli("servos", "minifabricworm", "--on", "sim", "--ids", "4-7", "--json")
    assert [(s["id"], s["model"]) for s in done.json["servos"]] == [(4, "ax-18a"), (5, "ax-18a")]
    refused = cli(
        "servos", "minifabricworm", "--on=sim", "--id=1", "--set-mode=multi-turn", status=2
    )
    assert "Use one of: joint, wheel" in refused.stderr
