"""Drive soft robots on a board, on an emulated board, or in simulation.

The names in `__all__` are public, and so is each module whose name does not start with `_`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from softcrawl._errors import InputError, LinkError, RobotError, SoftcrawlError, ToolError
from softcrawl._version import __version__

if TYPE_CHECKING:
    from softcrawl._planning.planner import Plan
    from softcrawl._planning.public import plan
    from softcrawl._pose import Pose
    from softcrawl._robots.connecting import connect
    from softcrawl._robots.crawler import Crawler
    from softcrawl._robots.gait_state import CrawlerState, RigState
    from softcrawl._robots.rig import Rig
    from softcrawl._robots.vine import Vine
    from softcrawl._robots.vine_state import VineState
    from softcrawl._robots.worm import Worm
    from softcrawl._robots.worm_state import WormState

__all__ = [
    "Crawler",
    "CrawlerState",
    "InputError",
    "LinkError",
    "Plan",
    "Pose",
    "Rig",
    "RigState",
    "RobotError",
    "SoftcrawlError",
    "ToolError",
    "Vine",
    "VineState",
    "Worm",
    "WormState",
    "__version__",
    "connect",
    "plan",
]

# Loaded on first use, so that the command line starts quickly.
_LAZY = {
    "Plan": "_planning.planner",
    "plan": "_planning.public",
    "Pose": "_pose",
    "connect": "_robots.connecting",
    "Crawler": "_robots.crawler",
    "CrawlerState": "_robots.gait_state",
    "Rig": "_robots.rig",
    "RigState": "_robots.gait_state",
    "Vine": "_robots.vine",
    "VineState": "_robots.vine_state",
    "Worm": "_robots.worm",
    "WormState": "_robots.worm_state",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'softcrawl' has no attribute {name!r}")
        return getattr(import_module(f"softcrawl.{_LAZY[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
