import pytest

from softcrawl.gym import ReachEnv


def test_an_episode_on_a_port_starts_where_the_last_one_ended(serve):
    lab = serve(robot="crawler")
    with ReachEnv("crawler", lab.path, {"timing.slot_s": 0.1}) as env:
        for _ in range(2):
            assert env.reset(options={"goal_m": (0.2, 0)})[0] == pytest.approx([0.2, 0])
            assert env.step(env.verbs.index("forward"))[0] == pytest.approx([0.2 - 0.0572, 0])
    assert lab.plant.x_m > 0.05
