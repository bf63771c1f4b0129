"""Fields to drafts of posts, by a format's description. Tables and JSON both come through here."""

import polars as pl
from polars import col

from wordtree.common.arrays import where
from wordtree.languages.lists import pooled
from wordtree.read.context import ReadContext
from wordtree.read.formats import DELETION_NOTICES, WITHOUT_TEXT, WORDTREE, Format, Paths
from wordtree.read.posts.identity import DELETED
from wordtree.read.posts.table import RESERVED, X_LINK
from wordtree.read.records.markup import html_to_text, unescape

_NO = ["", "0", "0.0", "na", "n/a", "nan", "none", "null", *pooled(lambda language: language.cells.no)]
_NOTHING = pl.lit(None, pl.String)


def draft_posts(
    fields: pl.DataFrame, kind: Format, reading: ReadContext, *, typed: bool = False
) -> pl.DataFrame:
    """Make a draft from a column for each field, and `_row`.

    `typed` says that the fields were in a table, where people and spreadsheets may have altered them.
    """
    others = _other_columns(fields, kind)
    if kind.skip or kind.derived or kind.deleted is not None:
        fields = fields.with_columns(_NOTHING.alias(path) for path in kind.paths if path not in fields)
    for reason, unwanted in kind.skip.items():
        fields = reading.without(fields, reason, unwanted)
    fields = fields.with_columns(**kind.derived)
    deleted = pl.lit(False) if kind.deleted is None else kind.deleted.fill_null(False)
    if not typed:
        texts = (col(path).is_null() for path in (*kind.title, *kind.text, *kind.original) if path in fields)
        fields = reading.without(
            fields, WITHOUT_TEXT, pl.all_horizontal(col("_row").is_not_null(), ~deleted, *texts)
        )
    if kind.deleted is not None:
        reading.skip(DELETION_NOTICES, fields.select(col("_row").filter(deleted)).to_series())
    filled = {column.name: column for column in fields if column.null_count() < fields.height}

    tidy = typed and kind.name != WORDTREE.name

    def first(paths: Paths, *, strip: bool = typed) -> pl.Expr:
        columns = [filled[path] for path in paths if path in filled]
        columns = [_stripped(column.cast(str)) for column in columns] if strip else columns
        return pl.coalesce(map(pl.lit, columns)) if columns else _NOTHING

    def prose(paths: Paths) -> pl.Expr:
        texts = [_plain(filled[path], kind) for path in paths if path in filled]
        if len(texts) > 1:
            return pl.coalesce(pl.lit(text.replace("", None)) for text in texts)
        return pl.lit(texts[0]) if texts else _NOTHING

    draft = fields.select(
        "_row",
        id=first(kind.id),
        text=prose(kind.text),
        created_at=first(kind.time, strip=False),
        author=first(kind.author).str.strip_prefix("@"),
        lang=first(kind.lang),
        repost=~first(kind.repost).str.to_lowercase().is_in(_NO),
        url=first(kind.url),
        _identity=first(kind.identity),
        _original=first(kind.original_id),
        _version=pl.when(deleted).then(DELETED).otherwise(_moment(first(kind.edited))),
    )
    text = pl.lit(_stripped(draft["text"])) if tidy else col("text")
    if any(path in filled for path in kind.title):
        text = _titled(prose(kind.title).str.strip_chars(), text)
    original = prose(kind.original)
    if any(path in filled for path in kind.original):
        # The original's text takes the place of "RT @name: …", which may be all that says whose it is.
        named = first(kind.text, strip=False).str.extract(r"^RT @(\w+):")
        draft = draft.with_columns(_original_author=first(kind.original_author).fill_null(named))
    draft = draft.with_columns(text=original.fill_null(text), repost=col("repost") | original.is_not_null())
    draft = _with_sound_ids(draft, reading) if typed else draft
    draft = _identified(draft, kind, _network(draft, kind) if typed else pl.lit(kind.network, pl.String))
    draft = draft.with_columns(_in_table=typed, _guessed=kind.network is None)
    kept = [fields[path].cast(str).alias(name) for name, path in others.items()]
    return draft.hstack(list(map(_stripped, kept)) if tidy and kind.network is None else kept)


def _other_columns(fields: pl.DataFrame, kind: Format) -> dict[str, str]:
    """The fields that are kept under their own names, by the name that each gets."""
    used = {"_row", *kind.roles, *kind.extras.values(), *(path for path in kind.paths if "." in path)}
    others = {name: path for name, path in kind.extras.items() if path in fields or path in kind.derived}
    taken = {*RESERVED, *fields.columns}
    for path in fields.columns:
        if path not in used:
            name = path
            while name in RESERVED or (name != path and name in taken):
                name += "_2"
            others[name] = path
    return others


def _stripped(values: pl.Series) -> pl.Series:
    """Without surrounding spaces, and null if that leaves nothing. Few values need it, so the rest are not copied."""
    data = values.cast(pl.Binary).bin
    first, last = data.get(0, null_on_oob=True), data.get(-1, null_on_oob=True)
    padded = (
        (first <= 0x20) | (last <= 0x20) | (first == 0xC2) | (last == 0xA0) | (data.size() == 0)
    )  # C2 A0: no-break
    return where(values, padded, lambda few: few.str.strip_chars().replace("", None))


def _plain(texts: pl.Series, kind: Format) -> pl.Series:
    texts = texts.cast(str)
    if kind.html:
        return html_to_text(texts)
    return texts if texts.name in kind.verbatim else unescape(texts)


def _titled(title: pl.Expr, body: pl.Expr) -> pl.Expr:
    """The title as a sentence before the body, unless the body opens with it anyway."""
    title, body = title.fill_null(""), body.fill_null("")
    return (
        pl.when(body.str.starts_with(title)).then(body).otherwise((title + "\n" + body).str.strip_chars_end())
    )


def _moment(times: pl.Expr) -> pl.Expr:
    """Microseconds, from those or from an ISO time."""
    parsed = times.str.to_datetime("%+", time_unit="us", time_zone="UTC", strict=False, cache=False)
    return pl.coalesce(parsed.to_physical(), times.cast(pl.Int64, strict=False)).clip(0, 1 << 62)


def _with_sound_ids(draft: pl.DataFrame, reading: ReadContext) -> pl.DataFrame:
    """Forget ids that a spreadsheet has rounded: different posts now share them."""
    ids = draft["id"]
    numbers = ids.cast(pl.Int64, strict=False)
    long = numbers >= 10**16
    rounded = long & (numbers % 100 == 0)
    # One id in a hundred ends in zeros by chance. Rounding shows in most of them at once.
    most = rounded.sum() * 2 > long.sum() and (
        rounded.sum() > 2 or (numbers.filter(long) % 1000 == 0).sum() > 1
    )
    rounded = (rounded & bool(most)).fill_null(False)
    if numbers.count() < ids.count() and (floats := ids.str.contains(r"^[0-9]+[.,eE]")).any():
        rounded |= ids.str.contains(r"^(?:\d(?:[.,]\d+)?[eE]\+?\d\d|\d{16,}[.,]0+)$").fill_null(False)
        ids = where(ids, floats, lambda few: few.str.replace(r"^(\d+)[.,]0+$", "$1"))
    if rounded.any():
        reading.warn(
            "a spreadsheet has rounded the ids, so they are left out: every row is kept, and none is linked. "
            "To keep ids, import their column as text."
        )
        ids = ids.clone().scatter(rounded.arg_true(), None)
    return draft.with_columns(id=ids)


def _network(draft: pl.DataFrame, kind: Format) -> pl.Expr:
    """The network of each row of a table, or null where its id may be only the table's own numbering."""
    ids = col("id")
    if kind.network not in ("x", None):
        return pl.lit(kind.network)
    shortest = 8 if kind.network else 15
    if not (draft["id"].str.len_bytes() >= shortest).any():
        return _NOTHING
    on_x = ids.cast(pl.Int64, strict=False) >= 10 ** (shortest - 1)
    network = pl.when(on_x).then(pl.lit("x")).when(ids.str.starts_with("at://")).then(pl.lit("bluesky"))
    if draft["id"].drop_nulls().n_unique() == draft["id"].count():
        return network
    # An id beside different texts names something else, such as a thread. If many do, they all do.
    shared = ids.is_not_null() & (col("text").n_unique().over("id") > 1)
    return pl.when(~shared & (shared.mean() < 0.1)).then(network)


def _identified(draft: pl.DataFrame, kind: Format, network: pl.Expr) -> pl.DataFrame:
    """Add the network, the link, and the `_identity` that is the same wherever the post turns up."""
    ids, url = col("id"), col("url")
    draft = draft.with_columns(_network=network)
    if not draft["_network"].count():
        return draft.drop("_identity")
    if kind.network == "x" and draft["_identity"].count():
        edit = pl.when(col("_identity") != ids).then(ids.cast(pl.Int64, strict=False).clip(0, 1 << 62))
        draft = draft.with_columns(_version=col("_version").fill_null(edit))
    if kind.network == "x":
        is_id = (col("_network") == "x") & ids.cast(pl.UInt64, strict=False).is_not_null()
        url = url.fill_null(pl.when(is_id).then(X_LINK + ids))
    if kind.network in ("bluesky", None) and draft["id"].str.starts_with("at://").any():
        page = ids.str.replace("at://", "https://bsky.app/profile/", literal=True)
        page = page.str.replace("/app.bsky.feed.post/", "/post/", literal=True)
        url = url.fill_null(pl.when(ids.str.starts_with("at://")).then(page))
    name = pl.when(ids != "", col("_network").is_not_null()).then(pl.coalesce("_identity", ids))
    return draft.with_columns(url=url, _identity=name)
