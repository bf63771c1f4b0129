"""Charts with a row for each item. Each paints from the canvas's origin, and gives its height."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from wordtree.draw.canvas import Canvas, Span
from wordtree.stats.statistics import Estimate

_SIZE = 14
_FIGURE_SIZE = 12.5
_ROW = 26
_GAP = 10


@dataclass(frozen=True)
class Line:
    """One row: a name, a mark, and the same in figures. A bar is divided into `parts`; an `estimate` has whiskers."""

    name: str
    figures: str
    amount: float = 0
    parts: Sequence[tuple[str, float]] = ()
    estimate: Estimate | None = None
    detail: str = ""
    """A second line of words."""
    is_faint: bool = False
    tooltip: str | None = None
    href: str | None = None


def paint_bars(
    canvas: Canvas, width: float, lines: Sequence[Line], full: float | None = None, alike: Sequence[Line] = ()
) -> float:
    """Bars on which `full` fills the row. Charts with the same `alike` lines share their columns and scale."""
    left, room = _columns([*lines, *alike], width)
    full = full or max(line.amount for line in [*lines, *alike]) or 1
    y = 0.0
    for line in lines:
        with _row(canvas, line, y, left, width):
            if line.amount:
                canvas.bar(left, y + 7, max(room * line.amount / full, 2), 12, line.parts)
            if line.estimate:
                low, high = (left + room * end / full for end in (line.estimate.low, line.estimate.high))
                canvas.line(f"M{low:.1f} {y + 9}v8m0 -4H{high:.1f}m0 -4v8", "text", 1.2)
        y += _height(line)
    return y


def paint_estimates(
    canvas: Canvas, width: float, lines: Sequence[Line], ticks: Sequence[str], limit: float
) -> float:
    """Dots with their intervals, on a scale from -limit to limit that has evenly spaced ticks."""
    left, room = _columns(lines, width, 0.48)
    left, room, height = left + 12, room - 24, _ROW * len(lines)
    for place, tick in enumerate(ticks):
        x = left + room * place / (len(ticks) - 1)
        canvas.line(f"M{x:.1f} 0V{height}", "neutral" if 2 * place == len(ticks) - 1 else "rule")
        canvas.text(x, height + 15, Span(tick, 12, "faint"), anchor="middle")
    for place, line in enumerate(lines):
        y = place * _ROW
        with _row(canvas, line, y, left - 12, width):
            if estimate := line.estimate:
                low, x, high = (
                    left + room * (at / limit + 1) / 2 for at in (estimate.low, estimate.value, estimate.high)
                )
                canvas.rect(low, y + 11.5, high - low, 3, line.parts[0][0], 1.5)
                canvas.rect(x - 4, y + 9, 8, 8, line.parts[0][0], 4)
    return height + 20


def _columns(lines: Sequence[Line], width: float, for_names: float = 0.7) -> tuple[float, float]:
    """Where the marks start, and how much room they have."""
    right = max(Span(line.figures, _FIGURE_SIZE).width for line in lines) + _GAP
    left = min(max(Span(line.name, _SIZE).width for line in lines) + _GAP + 1, (width - right) * for_names)
    return left, width - left - right


def _height(line: Line) -> float:
    return _ROW + 20 * bool(line.detail)


@contextmanager
def _row(canvas: Canvas, line: Line, y: float, left: float, width: float) -> Iterator[None]:
    with canvas.group({"class": "wt-row"}, href=line.href, tooltip=line.tooltip):
        canvas.rect(0, y, width, _height(line), None, 4)
        canvas.text(
            0, y + 18, Span(line.name, _SIZE, "faint" if line.is_faint else "text").within(left - _GAP)
        )
        canvas.text(width, y + 17.5, Span(line.figures, _FIGURE_SIZE, "faint"), anchor="end")
        canvas.text(0, y + 36, Span(line.detail, _FIGURE_SIZE, "faint").within(width))
        yield
