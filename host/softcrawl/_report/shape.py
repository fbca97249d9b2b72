"""A body seen from above, as SVG that the page's script can play back."""

import html
import json
import math
from collections.abc import Sequence

from softcrawl._pose import Pose

_WIDTH_PX, _MAX_HEIGHT_PX, _MARGIN_PX = 900, 520, 60


def growing_shape(
    points: Sequence[tuple[float, Pose]],
    opened: Sequence[int],
    diameter_m: float,
    growth: Sequence[tuple[float, float]],
) -> str:
    """`points` are each ring's length from the base and pose; `growth` is times and lengths."""
    pad_m = diameter_m
    left_m = min(pose.x_m for _, pose in points) - pad_m
    top_m = max(pose.y_m for _, pose in points) + pad_m
    width_m = max(max(pose.x_m for _, pose in points) + pad_m - left_m, 8 * diameter_m)
    height_m = top_m - min(pose.y_m for _, pose in points) + pad_m
    scale = min((_WIDTH_PX - 2 * _MARGIN_PX) / width_m, _MAX_HEIGHT_PX / height_m)
    right_px, bottom_px = _MARGIN_PX + width_m * scale, 10 + height_m * scale

    def pixels(x_m: float, y_m: float) -> tuple[float, float]:
        return round(_MARGIN_PX + (x_m - left_m) * scale, 1), round(10 + (top_m - y_m) * scale, 1)

    parts = []
    step_m = next(s * 10.0**e for e in range(-2, 4) for s in (1, 2, 5) if s * 10.0**e * scale > 55)
    for x_m in _multiples(step_m, left_m, left_m + width_m):
        x = pixels(x_m, 0)[0]
        parts.append(f'<path class="grid" d="M{x} 10V{bottom_px:.1f}"/>')
        parts.append(
            f'<text x="{x}" y="{bottom_px + 16:.1f}" text-anchor="middle">{x_m:g} m</text>'
        )
    for y_m in _multiples(step_m, top_m - height_m, top_m):
        y = pixels(0, y_m)[1]
        parts.append(f'<path class="grid" d="M{_MARGIN_PX} {y}H{right_px:.1f}"/>')
        parts.append(f'<text x="{_MARGIN_PX - 5}" y="{y + 4}" text-anchor="end">{y_m:g} m</text>')

    spine = [(round(at_m, 4), *pixels(pose.x_m, pose.y_m)) for at_m, pose in points]
    outline = " ".join(f"{x},{y}" for _, x, y in spine)
    radius_px = diameter_m * scale / 2
    parts.append(f'<polyline class="body" points="{outline}" stroke-width="{2 * radius_px:.1f}"/>')
    for index, ((at_m, x, y), (_, pose)) in enumerate(zip(spine, points, strict=True)):
        kind = "ring opened" if index in opened else "ring"
        parts.append(
            f'<path class="{kind}" data-at="{at_m}" d="M0 {-radius_px:.1f}V{radius_px:.1f}" '
            f'transform="translate({x} {y}) rotate({-pose.heading_deg:.1f})"/>'
        )
    data = {"spine": spine, "growth": [(round(t, 3), round(m, 4)) for t, m in growth]}
    return (
        f'<div class="shape" data-shape="{html.escape(json.dumps(data, separators=(",", ":")))}">'
        f'<svg viewBox="0 0 {_WIDTH_PX} {bottom_px + 24:.0f}" role="img" '
        f'aria-label="The body seen from above">{"".join(parts)}</svg>'
        '<p class="player" hidden><button type="button">Play</button>'
        '<input type="range" min="0" step="any" aria-label="Time"><output></output></p></div>'
    )


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
