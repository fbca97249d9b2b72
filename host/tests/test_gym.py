import math

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from softcrawl import InputError
from softcrawl.gym import ReachEnv


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Crawler", "Worm"])
def test_gymnasiums_own_checker(name):
    with gymnasium.make(f"softcrawl/{name}-v0") as env:
        check_env(env.unwrapped)


def test_an_action_is_a_cycle_and_the_reward_is_the_strides_gained():
    with ReachEnv() as env:
        assert env.reset(options={"goal_m": (0.12, 0)})[0] == pytest.approx([0.12, 0])
        observation, reward, ended, _, _ = env.step(env.verbs.index("forward"))
        assert (*observation, reward, ended) == pytest.approx((0.0628, 0, 1, False), abs=0.002)
        _, _, ended, _, info = env.step(env.verbs.index("forward"))
        assert (ended, info["is_success"]) == (True, True)
        env.reset(options={"goal_m": (50, 0)})
        ahead_m, left_m = env.step(env.verbs.index("left"))[0]
        assert math.degrees(math.atan2(left_m, ahead_m)) == pytest.approx(-28.8, abs=0.1)


def test_a_worm_that_cannot_steer_reaches_its_goal():
    with ReachEnv("minifabricworm") as env:
        assert (env.verbs, env.reset(seed=3)[0][1]) == (["forward", "back"], 0)
        assert any(env.step(0)[4]["is_success"] for _ in range(9))


def test_a_fault_ends_the_episode():
    with ReachEnv() as env:
        env.reset(seed=0)
        env.robot.inject("button")
        _, reward, ended, _, info = env.step(0)
        assert (reward, ended, info["fault"]) == (pytest.approx(-1, abs=0.01), True, "button")
        assert env.reset()[1]["fault"] is None


def test_bad_input():
    with pytest.raises(InputError, match="neither a crawler nor a worm"):
        ReachEnv("vine")
    with ReachEnv() as env:
        with pytest.raises(InputError, match="goal_m"):
            env.reset(options={"goal_m": (math.nan, 0)})
        env.reset()
        with pytest.raises(InputError, match="no action"):
            env.step(-1)
