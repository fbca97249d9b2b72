import pytest

import softcrawl


class Balloon:
    kpa = 0.0
    pose = softcrawl.Pose()

    def step(self, dt_s, outputs):
        self.kpa += dt_s * (10 * outputs["fill"] - 2 * self.kpa * outputs["vent"])
        self.arm = outputs["arm"]
        self.pose = softcrawl.Pose(x_m=self.kpa / 1000)
        return {"chamber": self.kpa, "stretch": self.kpa / 10}


@pytest.mark.parametrize("on", ["sim", "emu"])
def test_the_firmware_controls_a_plant_written_in_python(on):
    plant = Balloon()
    with softcrawl.connect("rig", on, plant=plant) as rig:
        rig.pulse("fill", 0.505)
        rig.sleep(0.05)
        assert (plant.kpa, plant.arm) == (pytest.approx(5.05, abs=0.01), None)
        rig.pressure("chamber", 15)
        rig.set("arm", 135)
        rig.sleep(2)
        assert (plant.kpa, plant.arm) == pytest.approx((15, 135), abs=1)
        assert rig.state.inputs["stretch"] == pytest.approx(plant.kpa / 10, abs=0.02)
        assert rig.simulated_pose.x_m == plant.kpa / 1000


@pytest.mark.parametrize(
    ("readings", "said"), [({"chambre": 1}, "Did you mean"), ({"chamber": float("nan")}, "finite")]
)
def test_a_wrong_reading_is_explained(readings, said):
    plant = type("Wrong", (), {"step": lambda self, dt_s, outputs: readings})
    with pytest.raises(softcrawl.InputError, match=said):
        softcrawl.connect("rig", plant=plant)


@pytest.mark.parametrize("pose", [softcrawl.Pose(float("nan"), 0, 0), (0, 0, 0), None])
def test_a_wrong_pose_is_explained(pose):
    plant = type("Wrong", (), {"step": lambda self, dt_s, outputs: None, "pose": pose})
    with pytest.raises(softcrawl.InputError, match="Pose of finite numbers"):
        softcrawl.connect("rig", plant=plant)


def test_from_the_command_line(cli, tmp_path):
    code = "class Flat:\n    def step(self, dt_s, outputs):\n        return {'chamber': 0}\n"
    (tmp_path / "mine.py").write_text(code)
    run = ["run", "rig", "breathe", "--json", "--plant"]
    assert cli(*run, "mine.py:Flat", status=1).json["fault"] == "no-rise"
    assert "FILE.py:CLASS" in cli(*run, "mine.py:Other", status=2).stderr
