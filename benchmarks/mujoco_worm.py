"""The peer of the worm's simulation: seven masses in a row on a floor, in MuJoCo.

Six position-driven slides carry a 3x1 wave, and a mass grips less as its segments lengthen. The
physics steps at 1 kHz and Python at 50 Hz, as in softcrawl. It has no firmware, servos or protocol.
"""

import time

import mujoco
import numpy as np

SEGMENTS, STEP_S, STROKE_M, WAVES = 6, 1.8, 0.03, 5
GRIP, LIFTED_GRIP = 0.8, 0.1
_TICK_S, _TICKS_PER_UPDATE = 0.001, 20


def _model() -> mujoco.MjModel:
    mass = '<geom size="0.04" mass="0.3" conaffinity="0" priority="1"/>'
    links = "".join(
        f'<body pos="0.12 0 0"><joint name="j{n}" type="slide" axis="1 0 0"/>{mass}'
        for n in range(SEGMENTS)
    )
    drives = "".join(f'<position joint="j{n}" kp="5000" kv="80"/>' for n in range(SEGMENTS))
    # In MuJoCo's default friction cone it would not move.
    options = (
        f'timestep="{_TICK_S}" integrator="implicitfast" cone="elliptic" noslip_iterations="10"'
    )
    return mujoco.MjModel.from_xml_string(
        f'<mujoco><option {options}/><worldbody><geom type="plane" size="0 0 1"/>'
        '<body pos="0 0 0.04"><joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1"/>'
        f"{mass}{links}{'</body>' * (SEGMENTS + 1)}</worldbody>"
        f"<actuator>{drives}</actuator></mujoco>"
    )


def times_real_time() -> float:
    model = _model()
    data = mujoco.MjData(model)
    steps = np.arange(0, SEGMENTS, _TICK_S * _TICKS_PER_UPDATE / STEP_S)
    since_entry = (steps[:, None] - np.arange(SEGMENTS)[::-1]) % SEGMENTS
    lengths_m = STROKE_M * np.clip(np.minimum(since_entry, 3 - since_entry), 0, 1)
    sides = np.eye(SEGMENTS + 1, SEGMENTS) + np.eye(SEGMENTS + 1, SEGMENTS, -1)
    lift = sides / sides.sum(1)[:, None] * (GRIP - LIFTED_GRIP) / STROKE_M
    controls, friction, stretch_m = data.ctrl, model.geom_friction[1:, 0], data.qpos[2:]
    stretch_m[:] = lengths_m[0]

    start_s = time.process_time()
    for goal_m in np.tile(lengths_m, (WAVES, 1)):
        controls[:] = goal_m
        friction[:] = GRIP - lift @ stretch_m
        mujoco.mj_step(model, data, _TICKS_PER_UPDATE)
    spent_s = time.process_time() - start_s
    assert data.qpos[0] > WAVES * STROKE_M, "it did not crawl"
    return float(data.time / spent_s)
