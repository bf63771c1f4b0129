"""Tables of any origin to drafts: find the header, then the format or the columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief
from wordtree.languages import N_
from wordtree.read import limits
from wordtree.read.columns import guess_format, is_known, named, plain_name
from wordtree.read.context import NoPostsError, ReadContext
from wordtree.read.formats import WITHOUT_TEXT, WORDTREE, Format, recognise
from wordtree.read.posts.identity import NO_POST
from wordtree.read.records.drafts import draft_posts
from wordtree.text.cells import unguarded

HEADER_SEARCH_ROWS = 60

_SENTIMENT140 = ["polarity", "id", "date", "query", "user", "text"]
_V1_TIME = re.compile(r"\w{3} \w{3} \d\d [\d:]{8} \S+ \d{4}")
_ERRORS = ["#NAME?", "#NOME?", "#¿NOMBRE?", "#VALUE!", "#VALOR!", "#¡VALOR!", "#ERROR!"]
_PLACE = r"^(?:line|paragraph) \d+$"
_DATA = re.compile(r"[-+]?\d[\d\s:/.,TZ+-]*")


def find_header(rows: Sequence[Sequence[str]], reading: ReadContext) -> tuple[int, list[str]]:
    """How many of a table's first rows come before its data, and the names of its columns."""
    filled = {n: cells for n, row in enumerate(rows) if (cells := [c.strip() for c in row if c.strip()])}
    if not filled:
        raise NoPostsError("{name} is empty. Check that the export finished.", name=reading.name)
    usual = max(Counter(map(len, filled.values())).items(), key=lambda item: (item[1], item[0]))[0]
    top = next(n for n, cells in filled.items() if len(cells) >= usual)
    if len(rows[top]) == 6 and _V1_TIME.fullmatch(rows[top][2].strip()) and rows[top][0].strip().isdigit():
        return top, _SENTIMENT140

    def score(n: int) -> int:
        known = sum(is_known(cell, reading) for cell in set(filled[n]))
        if known > 1:
            return known if n <= top or known * 2 > sum(map(bool, map(_DATA.fullmatch, filled[n]))) + 3 else 0
        # One known word below a full row is somebody's post, unless a gap sets it apart from a title.
        return known if n <= top or (n < 5 and n - 1 not in filled) else 0

    best = max(filled, key=lambda n: (score(n), len(filled[n]) >= usual, -n))
    if score(best) and not (score(best) == 1 and len(filled[best]) < usual <= len(rows[best]) and best < top):
        return best + 1, _distinct(rows[best], reading)
    lone_post = usual == 1 and len(filled[top][0].split()) > 1 and not filled[top][0].endswith("?")
    recurs = any(cell in cells for n, cells in filled.items() if n > top for cell in filled[top])
    if lone_post or (recurs and usual > 1) or any(_DATA.fullmatch(cell) for cell in filled[top]):
        return top, _distinct([""] * len(rows[top]), reading)
    return top + 1, _distinct(rows[top], reading)


def _distinct(cells: Sequence[str], reading: ReadContext) -> list[str]:
    check_width(len(cells), reading)
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column_{number}"
        names[f"{name}_{number}" if name in names else name] = None
    return list(names) if len(names) == len(cells) else [f"column_{n + 1}" for n in range(len(cells))]


def check_width(columns: int, reading: ReadContext) -> None:
    """Refuse a table that is too wide to be one of posts."""
    if columns > limits.COLUMNS:
        raise WordtreeError(
            "{name} has more than {most} columns, which is the limit. Remove some.",
            name=reading.name,
            most=limits.COLUMNS,
        )


def numbered(table: pl.DataFrame, rows: int | Sequence[int] | pl.Series) -> pl.DataFrame:
    """Add `_row`, from the first number or from all. Names that Polars would take for patterns are changed."""
    table = table.rename({c: f"({c})" for c in table.columns if c in ("*", "_row") or c.startswith("^")})
    numbers = pl.int_range(rows, rows + table.height, eager=True) if isinstance(rows, int) else rows
    return table.hstack([pl.Series("_row", numbers, dtype=pl.Int64)])


def table_drafts(
    tables: Iterable[pl.DataFrame], reading: ReadContext, *, whole: bool = False, guarded: bool = False
) -> Iterator[pl.DataFrame]:
    """Drafts from the numbered pieces of one table."""
    reader = TableReader(reading, whole=whole, guarded=guarded)
    return (reader.draft(table) for table in tables if table.height)


class TableReader:
    """Chooses columns from a table's first rows, and again only if later rows fill other columns.

    With `whole`, even empty rows are posts. A table is `guarded` if Wordtree would have guarded its cells.
    """

    def __init__(self, reading: ReadContext, *, whole: bool = False, guarded: bool = False) -> None:
        self.reading, self.whole, self.guarded = reading, whole, guarded
        self.filled: set[str] = set()
        self.kind: Format | None = None
        self.renames: dict[str, str] = {}

    def draft(self, table: pl.DataFrame) -> pl.DataFrame:
        """A row for each of the next piece's. One that holds no post has the version `NO_POST`."""
        filled = {column.name for column in table if column.null_count() < table.height}
        if filled == {"_row"} and not self.whole:
            return table.select("_row", _in_table=True, _version=pl.lit(NO_POST, pl.Int64))
        if self.kind is None or not filled <= self.filled:
            self.filled |= filled
            self._choose(table)
        assert self.kind
        fields = table.rename(self.renames, strict=False)
        fields = fields.drop(c for c in fields.columns if c not in filled and re.fullmatch(r"column_\d+", c))
        is_ours = self.kind.name == WORDTREE.name
        if is_ours and self.guarded:
            names = unguarded(pl.Series(fields.columns))
            cells = (unguarded(each) if each.dtype == pl.String else each for each in fields)
            fields = pl.DataFrame([each.alias(name) for each, name in zip(cells, names, strict=True)])
        if not self.whole:
            fields = self._without_padding(fields, self.kind)
        draft = draft_posts(fields, self.kind, self.reading, typed=True)
        draft = _with_places(draft) if is_ours else draft
        return draft if self.whole else self._with_every_row(draft, table["_row"])

    def _with_every_row(self, draft: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
        # A post that is only a picture has no text either, but it has a time or an id on its network.
        textless = pl.col("text").fill_null("") == ""
        if draft.select(textless.any()).item():
            dated = pl.col("created_at").cast(str).str.contains(r"\d").fill_null(False)
            identified = pl.col("_identity").is_not_null() if "_identity" in draft else pl.lit(False)
            empty = textless & ~dated & ~identified
            self.reading.skip(WITHOUT_TEXT, draft.filter(empty)["_row"])
            draft = draft.with_columns(
                _version=pl.when(empty).then(NO_POST).otherwise("_version"),
                created_at=pl.when(~empty).then("created_at"),
            )
        if draft.height == len(rows):
            return draft
        others = rows.filter(~rows.is_in(draft["_row"].implode())).to_frame()
        others = others.with_columns(_in_table=True, _version=pl.lit(NO_POST, pl.Int64))
        return pl.concat([draft, others], how="diagonal").sort("_row", maintain_order=True)

    def _choose(self, table: pl.DataFrame) -> None:
        spelled = {plain_name(name): name for name in reversed(table.columns)}
        roots = {plain_name(re.split("[./]", name)[0]) for name in table.columns}
        known = recognise(spelled.keys() | roots, plain_name)
        if known and not any(plain_name(p) in spelled for p in known.text):
            known = None
        if known:
            wanted = {plain_name(path): path for path in known.paths if path not in table}
            self.renames = {spelled[name]: path for name, path in wanted.items() if name in spelled}
            self.renames = {old: new for old, new in self.renames.items() if old not in known.paths}
            columns = [self.renames.get(name, name) for name in table.columns]
            self.kind = _filled_in(
                with_chosen_columns(known, columns, self.reading), table.rename(self.renames)
            )
            self.reading.kinds[known.name] = None
        elif self.kind and not self.kind.marks:
            # The text's column stays as it was chosen, whatever these rows hold.
            if self.kind.text[0] in table:
                later = guess_format(table, replace(self.reading, text_column=self.kind.text[0]))
                roles = ("id", "time", "author", "lang", "repost", "url")
                added = {role: getattr(later, role) for role in roles if not getattr(self.kind, role)}
                self.kind = replace(self.kind, **added)
        else:
            self.kind, self.renames = guess_format(table, self.reading), {}

    def _without_padding(self, fields: pl.DataFrame, kind: Format) -> pl.DataFrame:
        """Drop empty rows, and the header where joining files has repeated it."""
        text = next((fields[path] for path in kind.text if path in fields), None)
        if text is None or text.dtype != pl.String:
            return fields
        if text.null_count() or (text.str.len_bytes() < 2).any():
            cells = pl.exclude("_row").cast(str).str.contains(r"\S")
            fields = fields.filter(pl.any_horizontal(cells))
        if text.is_in(_ERRORS).any():
            self.reading.warn(
                "some texts are spreadsheet errors such as #NAME?, where a post began with =, + or -."
            )
        if fields.width > 2 and (text == text.name).any():
            echoes = pl.sum_horizontal(pl.col(name).cast(str) == name for name in fields.columns)
            fields = self.reading.without(fields, N_("{n} repeating the header"), echoes > 1)
        return fields


def _with_places(draft: pl.DataFrame) -> pl.DataFrame:
    """The sentences of a document, as Wordtree wrote them, are sentences again."""
    if not {"source", "place"} <= set(draft.columns) or not draft["place"].str.contains(_PLACE).any():
        return draft
    return draft.rename({"source": "_source", "place": "_place"})


def _filled_in(kind: Format, table: pl.DataFrame) -> Format:
    """A table made from an export may have a plain column where the export had a nested field."""
    spare = {"author": ("screen_name", "username", "author", "user"), "time": ("created_at", "date")}
    for role, names in spare.items():
        if not any(path in table or path in kind.derived for path in getattr(kind, role)):
            found = [c for name in names if (c := named(name, table.columns))]
            simple = [c for c in found if not table[c].cast(str).str.starts_with("{").any()]
            kind = replace(kind, **{role: tuple(simple[:1])})  # type: ignore[arg-type]
    return kind


def with_chosen_columns(kind: Format, fields: Sequence[str], reading: ReadContext) -> Format:
    """A known format, with its text, time or author taken from the fields that the user named instead."""
    for role, wanted in reading.chosen_columns.items():
        chosen = named(wanted, fields)
        if named(wanted, getattr(kind, role)) and (role == "text" or not chosen):
            continue
        if chosen is None:
            reading.warn(f'there is no field "{brief(wanted)}", so the usual {role} of {kind.name} is used.')
        elif role == "text":
            kind = replace(kind, title=(), text=(chosen,), original=(), html=False)
        else:
            kind = replace(kind, time=(chosen,)) if role == "time" else replace(kind, author=(chosen,))
    return kind
