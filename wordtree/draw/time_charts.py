"""Charts over time: how many posts there were, and how they felt."""

import math
from collections.abc import Callable, Iterable
from datetime import date

from wordtree.draw.canvas import Canvas, Span
from wordtree.draw.captions import mix_of
from wordtree.languages.translator import Translator
from wordtree.stats.statistics import Estimate, net_score
from wordtree.stats.timeline import Bucket, Timeline

BucketLink = Callable[[Bucket], str]
# With fewer scored posts than this, a period's sentiment is too unsure to draw.
FEWEST_FOR_A_POINT = 5
_TICK_SIZE = 12
_LEFT, _TOP, _BOTTOM = 44, 8, 24


def paint_timeline(
    canvas: Canvas,
    timeline: Timeline,
    width: float,
    height: float,
    say: Translator,
    link: BucketLink | None = None,
    tallest: int = 0,
) -> None:
    """Stacked bars with their axes, from the canvas's origin. Charts given one `tallest` share a scale."""
    tallest = max(tallest, 1, *(bucket.posts for bucket in timeline.buckets))
    floor = height - _BOTTOM
    scale = (floor - _TOP) / tallest
    step = _round_step(tallest / max(1.5, (floor - _TOP) / 26))
    for level in range(0, tallest + 1, step):
        label = f"{level // 1000}k" if level and step % 1000 == 0 else say.number(level)
        _paint_level(canvas, floor - level * scale, width, label)
    slot = _slot(timeline, width)
    thickness = min(slot * 0.8, 46)
    for place, bucket in enumerate(timeline.buckets):
        if not bucket.posts:
            continue
        counts, x, y = bucket.mix[timeline.scheme.name], _LEFT + place * slot, floor
        summary = f"{say('{n} post|{n} posts', n=bucket.posts)} · {mix_of(timeline.scheme, counts, say)}"
        tooltip = f"{period_name(bucket, say)}: {summary}"
        with canvas.group({"class": "wt-bar"}, href=link(bucket) if link else None, tooltip=tooltip):
            canvas.rect(x, _TOP, slot, floor - _TOP, None)
            rise = max(scale, 1.5 / bucket.posts)
            for ink, count in timeline.scheme.parts(counts):
                y -= count * rise
                canvas.rect(x + (slot - thickness) / 2, y, thickness, count * rise, ink)
    _paint_dates(canvas, timeline, width, height, say)


def paint_mood(
    canvas: Canvas,
    timeline: Timeline,
    width: float,
    height: float,
    say: Translator,
    link: BucketLink | None = None,
) -> None:
    """Each period's net sentiment, with its 95% interval."""
    points = {
        place: net
        for place, bucket in enumerate(timeline.buckets)
        if (net := net_score(bucket.mix["sentiment"])).posts >= FEWEST_FOR_A_POINT
    }
    levels, half = net_levels(points.values()), (height - _BOTTOM - _TOP) / 2
    zero, reach, slot = _TOP + half, half / levels[-1], _slot(timeline, width)
    for level in levels:
        _paint_level(canvas, zero - level * reach, width, signed(level, say), "rule" if level else "neutral")
    path = "".join(
        f"{'L' if place - 1 in points else 'M'}{_LEFT + (place + 0.5) * slot:.1f} {zero - net.value * reach:.1f}"
        for place, net in points.items()
    )
    if path:
        canvas.line(path, "faint", 1.2)
    size, band = (9, 9) if slot > 16 else (5, slot * 0.7)
    for place, net in points.items():
        bucket, x = timeline.buckets[place], _LEFT + (place + 0.5) * slot
        figures = f"{signed(net.value, say)} ({span_of(net.low, net.high, say)})"
        tooltip = f"{period_name(bucket, say)}: {figures}"
        with canvas.group({"class": "wt-bar"}, href=link(bucket) if link else None, tooltip=tooltip):
            canvas.rect(x - slot / 2, _TOP, slot, 2 * half, None)
            top, bottom = zero - net.high * reach, zero - net.low * reach
            canvas.shape(
                f"M{x - band / 2:.1f} {top:.1f}h{band:.1f}V{bottom:.1f}h{-band:.1f}Z", "neutral", 0.4
            )
            ink = net_ink(net)
            canvas.rect(x - size / 2, zero - net.value * reach - size / 2, size, size, ink, size / 2)
    _paint_dates(canvas, timeline, width, height, say)


def net_levels(nets: Iterable[Estimate]) -> list[float]:
    """Five even levels about zero that hold these intervals."""
    widest = max((max(-net.low, net.high) for net in nets), default=1)
    limit = next(each for each in (0.2, 0.4, 0.6, 1) if each >= widest)
    return [limit * step / 2 for step in range(-2, 3)]


def net_ink(net: Estimate) -> str:
    """A net score takes a side's colour only if its interval is clear of zero."""
    return "positive" if net.low > 0 else "negative" if net.high < 0 else "plain"


def period_name(bucket: Bucket, say: Translator) -> str:
    """A bucket in full, such as "18 Sep 2026" or "18 Sep 2026, 08:00–09:00"."""
    start, last = bucket.start, bucket.last
    if not bucket.is_days and start.date() != last.date():
        return f"{say.day(start)}, {start:%H:%M} – {say.day(bucket.end)}, {bucket.end:%H:%M}"
    if not bucket.is_days:
        return f"{say.day(start)}, {start:%H:%M}–{bucket.end:%H:%M}"
    if start.day == bucket.end.day == 1:
        whole_years = start.month == bucket.end.month == 1
        ends = (str(each.year) if whole_years else _month(each, say) for each in (start, last))
        return " – ".join(dict.fromkeys(ends))
    return say.days(start.date(), last.date())


def signed(net: float, say: Translator, decimals: int = 0) -> str:
    """A net score in points."""
    points = round(100 * net, decimals)
    return ("+" if points > 0 else "−" if points < 0 else "") + say.number(abs(points), decimals)


def span_of(low: float, high: float, say: Translator) -> str:
    # An end that was rounded to 0 would hide whether the interval holds 0.
    ends = [signed(end, say, int(0 < abs(end) <= 0.005)) for end in (low, high)]
    return say("{low} to {high}", low=ends[0], high=ends[1])


def _month(when: date, say: Translator) -> str:
    return say.day(when).partition(" ")[2]


def _slot(timeline: Timeline, width: float) -> float:
    return (width - _LEFT) / len(timeline.buckets)


def _round_step(rough: float) -> int:
    power = int(10 ** max(math.floor(math.log10(rough)), 0))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= rough)


def _paint_level(canvas: Canvas, y: float, width: float, label: str, ink: str = "rule") -> None:
    canvas.line(f"M{_LEFT} {y:.1f}H{width:.1f}", ink)
    canvas.text(_LEFT - 7, y + 4, Span(label, _TICK_SIZE, "faint"), anchor="end")


def _paint_dates(canvas: Canvas, timeline: Timeline, width: float, height: float, say: Translator) -> None:
    slot, buckets = _slot(timeline, width), timeline.buckets
    room = max(Span(_tick(bucket, timeline.unit, True, say), _TICK_SIZE).width for bucket in buckets) + 12
    every, day = math.ceil(room / slot), None
    for place, bucket in list(enumerate(buckets))[::every]:
        label = Span(_tick(bucket, timeline.unit, bucket.start.date() != day, say), _TICK_SIZE, "faint")
        x, day = _LEFT + (place + 0.5) * slot, bucket.start.date()
        if x + label.width / 2 <= width + 2:
            canvas.line(f"M{x:.1f} {height - _BOTTOM:.1f}v4", "neutral")
            canvas.text(x, height - 6, label, anchor="middle")


def _tick(bucket: Bucket, unit: str, is_new_day: bool, say: Translator) -> str:
    start = bucket.start
    if not bucket.is_days:
        return f"{say.day(start, year=False)} {start:%H:%M}" if is_new_day else f"{start:%H:%M}"
    if unit in ("day", "week"):
        return say.day(start, year=False)
    return _month(start, say) if unit in ("month", "quarter") else str(start.year)
