"""The geometry of a step chart, in a box of 100 by 100 that the page stretches."""

from datetime import datetime

from msgspec import Struct

from pagehound.watch.review import Point

_MARGIN = 8


class Chart(Struct):
    line: str
    dots: list[tuple[float, float, datetime, float]]
    """Each one's place, time and value."""
    low: float
    high: float
    start: datetime
    end: datetime


def chart(points: list[Point]) -> Chart:
    values, start, end = [value for _, value in points], points[0][0], points[-1][0]
    low, high, seconds = min(values), max(values), (end - start).total_seconds()

    def place(index: int, time: datetime, value: float) -> tuple[float, float]:
        across = (time - start).total_seconds() / seconds if seconds > 0 else index / max(len(points) - 1, 1)
        down = (high - value) / (high - low) if high > low else 0.5
        return round(100 * across, 2), round(_MARGIN + (100 - 2 * _MARGIN) * down, 2)

    dots = [(*place(index, time, value), time, value) for index, (time, value) in enumerate(points)]
    line = f"M0 {dots[0][1]}" + "".join(f"H{x}V{y}" for x, y, _, _ in dots[1:]) + "H100"
    return Chart(line, dots, low, high, start, end)
