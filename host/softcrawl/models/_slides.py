"""One slide of the vibration-driven body, from rest to rest, in closed form.

A backward slide is a forward one half a cycle later, so these know only the forward kind. It starts
at the drive's phase s, and a time x later its speed is cos s - cos(s + x) - friction x.
"""

from math import asin, cos, pi, sin, tau


def span(phase: float, friction: float, guess: float = 0.0) -> float:
    """How long it lasts: Newton's method, kept to the stretch in which the speed falls."""
    breakaway = asin(friction)
    low, high = pi - breakaway - phase, tau + breakaway - phase
    x = guess if low < guess < high else (low + high) / 2
    while high - low > 1e-14:
        speed = 2 * sin(phase + x / 2) * sin(x / 2) - friction * x
        slope = sin(phase + x) - friction
        if abs(speed) < -1e-9 * slope:  # the next error is about the square of this one
            return x - speed / slope
        if speed > 0:
            low = x
        else:
            high = x
        x = x - speed / slope if slope < 0 else low
        if not low < x < high:
            x = (low + high) / 2
    return x


def distance(phase: float, friction: float, x: float) -> float:
    """How far it has gone a time x after its start."""
    return x * cos(phase) - sin(phase + x) + sin(phase) - friction * x * x / 2
