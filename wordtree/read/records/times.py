"""Times as people and programs write them, to UTC."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief, counted
from wordtree.languages.lists import languages, pooled
from wordtree.read.context import ReadContext

UTC = pl.Datetime("us", "UTC")

# Spellings that Polars reads directly, and whether each has a zone. Any other is taken apart by `_spelled`.
_DIRECT = (
    (r"^\d{4}-\d\d-\d\dT[\d:]{8}Z$", "%Y-%m-%dT%H:%M:%SZ", "UTC"),
    (r"^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z$", "%Y-%m-%dT%H:%M:%S.%3fZ", "UTC"),
    (r"^\d{4}-\d\d-\d\d[T ][\d:.]{8,} ?(Z|[+-]\d\d:?\d\d)$", "%+", "UTC"),
    (r"^\d{4}-\d\d-\d\d [\d:]{8}$", "%Y-%m-%d %H:%M:%S", None),
    (r"^\d{4}-\d\d-\d\dT[\d:.]{8,}$", "%Y-%m-%dT%H:%M:%S%.f", None),
    (r"^\w{3} \w{3} \d\d [\d:]{8} [+-]\d{4} \d{4}$", "%a %b %d %H:%M:%S %z %Y", "UTC"),
)
_CLOCK = (
    r"(?:^|[^\d:])(?<hour>\d{1,2})[:h](?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?"
    r"\s*(?:(?<half>[ap])\.? ?m\b\.?)?\s*(?<zone>[a-z]{1,4}\b)?"
    r"\s*(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?(?:$|[^\d/.-]))?"
)
_MONTH_NUMBERS = {
    name: number
    for language in languages().values()
    for number, names in enumerate(language.dates.months, 1)
    for name in names
}
# The longest first, as one name may start with another.
_MONTH = "|".join(map(re.escape, sorted(_MONTH_NUMBERS, key=len, reverse=True)))
_ZONE_HOURS = {
    "z": 0,
    "ut": 0,
    "utc": 0,
    "gmt": 0,
    "wet": 0,
    "west": 1,
    "bst": 1,
    "cet": 1,
    "cest": 2,
    "eet": 2,
    "eest": 3,
    "jst": 9,
    "aest": 10,
    "aedt": 11,
    "brt": -3,
    "brst": -2,
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}
_A_DAY = {"d": 1, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
_NOT_ZONES = pooled(lambda language: language.dates.after_clock)
_NOTHING = r"(?i)^\s*(|-|n/?a|nan|nat|null|none)\s*$"


def with_times(drafts: Iterable[pl.DataFrame], reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Turn one file's `created_at` into UTC times.

    Whether 03/04 is in March or April is decided for the whole file, so batches wait until a row settles it.
    """
    order, unread = reading.date_order, 0
    waiting: list[tuple[pl.DataFrame, pl.DataFrame]] = []
    example = None
    for draft in drafts:
        times = _both_ways(draft["created_at"], reading.tz)
        waiting.append((draft, times))
        if not reading.date_order:
            order = reading.proven_order = _settle(order, draft, times, reading)
        if order is None and (len(waiting) > 1 or times["dmy"].ne_missing(times["mdy"]).any()):
            continue
        for rows, both in waiting:
            chosen = both[order or "dmy"]
            if chosen.null_count() > rows["created_at"].null_count():
                failed = rows.filter(chosen.is_null(), ~pl.col("created_at").cast(str).str.contains(_NOTHING))
                unread += failed.height
                example = example or next(failed.select("created_at", "_row").iter_rows(), None)
            yield rows.with_columns(created_at=chosen, _wall=_wall(rows["created_at"], chosen, both, reading))
        waiting.clear()
    if waiting:
        rows, both = waiting[0]
        value = brief(rows["created_at"].filter(both["dmy"] != both["mdy"])[0])
        raise WordtreeError(
            '{name} has dates such as "{value}" that could be day/month or month/day. '
            "Say which with --date-order dmy or --date-order mdy.",
            name=reading.name,
            value=value,
        )
    if example:
        reading.warn(
            f'kept {counted(unread, "post")} without a time, because "{brief(example[0])}" '
            f"({reading.place} {example[1]}) is not a date. Write dates as 2026-09-16 08:00."
        )


def _wall(written: pl.Series, chosen: pl.Series, both: pl.DataFrame, reading: ReadContext) -> pl.Expr:
    """The times as they read whatever the options are, by which a row is known when it is read again with others."""
    if reading.tz == "UTC" and not reading.date_order:
        return pl.lit(None, UTC)
    both = both if reading.tz == "UTC" else _both_ways(written, "UTC")
    order = "dmy" if reading.date_order else reading.proven_order or "dmy"
    wall = pl.lit(both[order].fill_null(both["mdy"]))
    return pl.when(wall.ne_missing(chosen)).then(wall)


def x_time(ids: pl.Expr) -> pl.Expr:
    """When X made a post, which it writes into the id."""
    return ((ids.cast(pl.Int64, strict=False) // (1 << 22) + 1288834974657) * 1000).cast(UTC)


def _settle(order: str | None, draft: pl.DataFrame, times: pl.DataFrame, reading: ReadContext) -> str | None:
    """The order of day and month that this batch, or an earlier one, proves."""
    if not times["dmy"].ne_missing(times["mdy"]).any():
        return order
    only = {
        a: draft["created_at"].filter(times[a].is_not_null() & times[b].is_null())
        for a, b in (("dmy", "mdy"), ("mdy", "dmy"))
    }
    proven = {name for name, values in only.items() if len(values)} | ({order} if order else set())
    if len(proven) > 1:
        examples = ", ".join(f'"{brief(values[0])}"' for values in only.values() if len(values))
        raise WordtreeError(
            "{name} mixes day/month and month/day dates ({examples}). "
            "Correct them, or choose with --date-order dmy or --date-order mdy.",
            name=reading.name,
            examples=examples,
        )
    if not proven:
        gaps = times.with_columns(draft["id"]).select(
            (pl.col("dmy", "mdy") - x_time(pl.col("id"))).abs().max() < pl.duration(days=1)
        )
        proven = {name for name in gaps.columns if gaps[name][0]}
    if len(proven) != 1:
        return None
    order = proven.pop()
    reading.note("dates are " + ("day/month/year" if order == "dmy" else "month/day/year"))
    return order


def _both_ways(values: pl.Series, tz: str) -> pl.DataFrame:
    """The times if the day comes first (`dmy`) and if the month does (`mdy`). They seldom differ."""
    if values.dtype != pl.String:
        zoned = getattr(values.dtype, "time_zone", None)
        times = values.dt.convert_time_zone("UTC") if zoned else _placed(values.cast(pl.Datetime("us")), tz)
        return pl.DataFrame({"dmy": times.cast(UTC), "mdy": times.cast(UTC)})
    times = _direct(values, tz)
    if times.null_count() == values.null_count():
        return pl.DataFrame({"dmy": times, "mdy": times})
    rows = (times.is_null() & values.is_not_null()).arg_true()
    rest = _spelled(values.gather(rows), tz)
    return pl.DataFrame({order: times.clone().scatter(rows, rest[order]) for order in rest.columns})


def _direct(values: pl.Series, tz: str) -> pl.Series:
    """Read the times that are written like the first, if that is a way that programs write them."""
    first = values.first(ignore_nulls=True)
    if isinstance(first, str):
        if re.fullmatch(r"[\d.]+", first):
            return _numeric(values, tz)
        for pattern, layout, zone in _DIRECT:
            if re.match(pattern, first):
                times = values.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
                times = times.cast(UTC) if zone else _placed(times, tz)
                return plausible(times)
    return pl.Series(dtype=UTC).extend_constant(None, len(values))


def plausible(times: pl.Series) -> pl.Series:
    """Without the times that Python could not hold, in any zone."""
    days = times.to_physical() // _A_DAY[getattr(times.dtype, "time_unit", "d")]
    wild = ~days.is_between(-350_000, 2_500_000)  # About the years 1000 and 8800.
    return times.clone().scatter(wild.arg_true(), None) if wild.any() else times


def _placed(times: pl.Series, tz: str) -> pl.Series:
    """Wall-clock times in a zone. One in the hour that summer time skips is read as the clock before it."""
    if tz == "UTC":
        return times.cast(UTC)
    wall, hour = pl.first(), pl.duration(hours=1)
    first, second = (
        clock.dt.replace_time_zone(tz, ambiguous="earliest", non_existent="null").dt.convert_time_zone("UTC")
        for clock in (wall, wall - hour)
    )
    return times.to_frame().select(first.fill_null(second + hour)).to_series()


def _numeric(values: pl.Series, tz: str) -> pl.Series:
    """Unix times in any unit, 20260916, and a spreadsheet's count of days, told apart by size."""
    numbers = values.cast(pl.Float64, strict=False).to_frame("n")
    n = pl.col("n")
    unix = pl.coalesce(
        pl.when(n.is_between(1e8 * unit, 1e10 * unit)).then(n * (1e6 / unit)) for unit in (1, 1e3, 1e6, 1e9)
    )
    times = numbers.select(unix.round().cast(pl.Int64).cast(UTC)).to_series()
    if times.null_count() == numbers["n"].null_count():
        return times
    days = pl.when(n.is_between(10_000, 80_000)).then(((n - 25569) * 86400).round() * 1e6)
    digits = n.cast(pl.Int64, strict=False).cast(str)
    wall = pl.coalesce(
        days.cast(pl.Int64).cast(pl.Datetime("us")),
        pl.when(n.is_between(1000, 2200)).then(digits + "0101").str.to_datetime("%Y%m%d", strict=False),
        pl.when(n.is_between(1e7, 22e6)).then(digits).str.to_datetime("%Y%m%d", strict=False),
        pl.when(n.is_between(1e13, 22e12)).then(digits).str.to_datetime("%Y%m%d%H%M%S", strict=False),
    )
    return times.fill_null(_placed(numbers.select(wall).to_series(), tz))


def _spelled(values: pl.Series, tz: str) -> pl.DataFrame:
    """Take each value apart into a clock, a zone, a month's name and the date's numbers."""
    text = pl.first().str.head(80).str.normalize("NFKC").str.to_lowercase().str.strip_chars()
    text = text.str.replace(r"(\d{4}):(\d\d:)", "$1 $2")
    parts = (
        values.to_frame()
        .select(text=text.str.replace(r"^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)", "$1-$2-$3 $4:$5:$6"))
        .select(
            pl.first().str.extract_groups(_CLOCK).struct.unnest(),
            date=pl.first().str.replace(_CLOCK, " "),
        )
    )
    # Even a large file has few different dates.
    parts = parts.join(_dates(parts["date"].unique()), on="date", how="left", maintain_order="left")

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64, strict=False).fill_null(0)

    half, zone = pl.col("half"), pl.col("zone")
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * (half == "p"))
    micros = pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64, strict=False).fill_null(0)
    offset = (
        pl.when(pl.col("sign").is_not_null())
        .then((number("hours") * 60 + number("minutes")) * (1 - 2 * (pl.col("sign") == "-")))
        .otherwise(zone.replace_strict(_ZONE_HOURS, default=None, return_dtype=pl.Int64) * 60)
    )
    known_zone = zone.is_null() | offset.is_not_null() | zone.is_in([*_NOT_ZONES, *_MONTH_NUMBERS])
    clock = pl.when(hour <= 24, number("minute") < 60, number("second") <= 60, known_zone).then(
        pl.duration(hours=hour, minutes=number("minute"), seconds=number("second"), microseconds=micros)
    )
    walls = parts.select(pl.col("dmy", "mdy") + clock, offset=offset)
    walls = walls.with_columns(plausible(walls["dmy"]), plausible(walls["mdy"]))
    shift = walls.select(pl.duration(minutes="offset")).to_series()
    numeric = _numeric(values.str.strip_chars().str.replace(",", ".", literal=True), tz)
    return pl.DataFrame(
        {
            order: (walls[order] - shift).cast(UTC).fill_null(_placed(walls[order], tz)).fill_null(numeric)
            for order in ("dmy", "mdy")
        }
    )


def _dates(dates: pl.Series) -> pl.DataFrame:
    """Midnight of each date, read both ways."""
    date = pl.col("date")
    numbers = date.str.extract_all("[0-9]+")
    a, b, c = (numbers.list.get(n, null_on_oob=True) for n in range(3))
    # The last name is the month, because Spanish "mar" is a Tuesday as well.
    name = date.str.extract_all(rf"(?:\b|\d)(?:{_MONTH})").list.last().str.replace(r"^\d", "")
    named = name.replace_strict(_MONTH_NUMBERS, default=None, return_dtype=pl.String)
    year_first = a.str.len_bytes() == 4

    def midnight(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
        century = pl.when(year.str.len_bytes() != 2).then(pl.lit("")).when(year < "69").then(pl.lit("20"))
        written = pl.concat_str(century.otherwise(pl.lit("19")) + year, month, day, separator="-")
        return written.str.extract(r"^(\d{4}-.*)").str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)

    def read(day: pl.Expr, month: pl.Expr) -> pl.Expr:
        return (
            pl.when(numbers.list.len() + named.is_not_null() > 3)
            .then(None)
            .when(named.is_not_null() & year_first)
            .then(midnight(a, named, b.fill_null("1")))
            .when(named.is_not_null())
            .then(midnight(b, named, a))
            .when(year_first)
            .then(midnight(a, b, c.fill_null("1")))
            .when(date.str.contains(r"\d\.\d+\.\d"))  # Nobody writes month.day.year.
            .then(midnight(c, b, a).fill_null(midnight(c, a, b)))
            .otherwise(midnight(c, month, day))
        )

    return dates.to_frame("date").with_columns(dmy=read(a, b), mdy=read(b, a))
