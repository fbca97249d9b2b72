"""The first gamepad that is plugged in: its left stick or direction pad, and its buttons."""

import math
import os
from collections.abc import Mapping

from softcrawl._errors import ToolError

# There is no window, and Ctrl-C stays Python's.
os.environ["SDL_VIDEODRIVER"] = "dummy"
for _hint in (
    "SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS",
    "SDL_NO_SIGNAL_HANDLERS",
    "PYGAME_HIDE_SUPPORT_PROMPT",
):
    os.environ[_hint] = "1"

import pygame  # noqa: E402

_PUSHED, _CENTRED = 0.6, 0.4  # apart, so that a trembling stick does not stutter
_STEADY_POLLS = 4  # a stick sweeps through other directions on its way
_WAYS = {
    "right": 0,
    "up-right": 45,
    "up": 90,
    "up-left": 135,
    "left": 180,
    "down": 270,
}


class Gamepad:
    def __init__(self, verbs: Mapping[str, str]) -> None:
        try:
            pygame.display.init()
            pygame.joystick.init()
        except pygame.error as error:
            raise ToolError(f"Gamepads cannot be read ({error}). Use the keyboard.") from None
        self.pressed = False  # a button has gone down since the poll before
        self._verbs = verbs  # by direction
        self._pad: pygame.joystick.JoystickType | None = None
        self._centred_once = False
        self._ways: list[str] = []
        self._held: str | None = None

    @property
    def status(self) -> str:
        if self._pad is None:
            return "none is plugged in"
        return self._pad.get_name() + ("" if self._centred_once else ": centre its stick")

    def poll(self) -> str | None:
        """The verb that is held."""
        self.pressed = False
        for event in pygame.event.get():
            self.pressed |= event.type == pygame.JOYBUTTONDOWN
            gone = event.type == pygame.JOYDEVICEREMOVED
            if gone and self._pad and event.instance_id == self._pad.get_instance_id():
                self._pad = None
        if self._pad is None:
            self._held, self._ways, self._centred_once = None, [], False
            self._pad = _first_pad()
            return None  # a new pad's axes mean nothing until events have been read
        x, y = _lean(self._pad)
        if math.hypot(x, y) < (_CENTRED if self._ways else _PUSHED):
            self._held, self._ways, self._centred_once = None, [], True
        elif self._centred_once:
            self._ways = [*self._ways, self._way(x, y)][-_STEADY_POLLS:]
            if self._ways.count(self._ways[-1]) == _STEADY_POLLS:
                self._held = self._verbs.get(self._ways[-1])
        return self._held

    def close(self) -> None:
        pygame.quit()

    def _way(self, x: float, y: float) -> str:
        angle_deg = math.degrees(math.atan2(y, x))
        ways = [way for way in _WAYS if "-" not in way or way in self._verbs]
        return min(ways, key=lambda way: abs((angle_deg - _WAYS[way] + 180) % 360 - 180))


def _first_pad() -> pygame.joystick.JoystickType | None:
    try:
        return pygame.joystick.Joystick(0)
    except pygame.error:
        return None


def _lean(pad: pygame.joystick.JoystickType) -> tuple[float, float]:
    """Right and up."""
    if pad.get_numhats() > 0 and any(hat := pad.get_hat(0)):
        return hat
    return (pad.get_axis(0), -pad.get_axis(1)) if pad.get_numaxes() > 1 else (0, 0)
