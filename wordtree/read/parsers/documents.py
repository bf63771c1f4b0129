"""Plain text, Markdown and HTML: a post a line, or a document as a run of sentences that know their place."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import polars as pl

from wordtree.languages import N_
from wordtree.read import limits
from wordtree.read.context import ReadContext
from wordtree.read.records.markup import html_to_text, unescape, without_elements
from wordtree.text import split_sentences

_HEAD_BYTES = 1 << 17
_ENDS_SENTENCE = re.compile(r"""[.!?…:。！？]["'”’»)\]_*]*$""")
_SOCIAL = re.compile(r"(?<!\w)[@#]\w|https?://")
_ITEM = r"^(?:[-*•–—]|\d{1,3}[.)])\s"


def is_document(block: bytes) -> bool:
    """Whether text is prose, wrapped at a margin or in long paragraphs, rather than a post a line."""
    lines = [line.rstrip() for line in block[:_HEAD_BYTES].decode(errors="ignore").split("\n")]
    filled = [line for line in lines if line]
    if not filled or sum(bool(_SOCIAL.search(line)) for line in filled) > len(filled) / 5:
        return False
    closing = [line for line, after in pairwise([*lines, ""]) if line and not after]
    if _in_paragraphs(filled, len(closing)):
        return True
    if len(closing) > 1 and _run_on(lines, closing):
        return True
    margin = sorted(map(len, filled))[len(filled) * 9 // 10]
    pairs = [(line, after.split()[0]) for line, after in pairwise(lines) if line and after]
    # A wrapped line stops mid-sentence because the next word would not fit.
    wrapped = [
        word
        for line, word in pairs
        if len(line) + len(word) >= 0.85 * margin and not _ENDS_SENTENCE.search(line)
    ]
    flowing = sum(not word[0].isupper() for word in wrapped)
    punctuated = sum(bool(re.search(r"[.!?。](?:\W|$)", line)) for line in filled)
    opens_well = sum(
        not line.lstrip()[0].islower() for before, line in pairwise(["", *lines]) if line and not before
    )
    return (
        35 <= margin <= 130
        and len(wrapped) >= max(1, len(pairs) / 2)
        and flowing >= len(wrapped) / 2
        and punctuated >= len(filled) / 8
        and opens_well >= len(closing) / 2
        and (len(pairs) > 5 or bool(_ENDS_SENTENCE.search(filled[-1])))
    )


def _run_on(lines: list[str], closing: list[str]) -> bool:
    """Paragraphs end as sentences do, while the lines within them stop mid-sentence, at whatever width."""
    pairs = [(line, after.lstrip()) for line, after in pairwise(lines) if line and after]
    running = sum(after[0].islower() and not _ENDS_SENTENCE.search(line) for line, after in pairs)
    return (
        running > len(pairs) / 2 and sum(bool(_ENDS_SENTENCE.search(it)) for it in closing) > len(closing) / 2
    )


def _in_paragraphs(lines: list[str], groups: int) -> bool:
    """Most of the text is in lines longer than posts are. Empty lines between them lower the bar."""
    long = 200 if groups > max(1, len(lines) / 2) else 500
    return sum(len(line) for line in lines if len(line) > long) > sum(map(len, lines)) / 2


def _numbered_lines(blocks: Iterable[bytes]) -> Iterator[pl.DataFrame]:
    first = 1
    for block in blocks:
        lines = pl.Series("text", [block]).cast(str)
        lines = lines.str.replace_all(r"\r\n?", "\n") if b"\r" in block else lines
        lines = lines.str.split("\n").explode()[:-1].str.strip_chars()
        yield lines.to_frame().with_columns(_row=pl.int_range(first, first + len(lines)))
        first += len(lines)


def read_lines(blocks: Iterable[bytes], reading: ReadContext) -> Iterator[pl.DataFrame]:
    """A post for each line that is not empty."""
    reading.place = N_("line")
    for lines in _numbered_lines(blocks):
        lines = lines.filter(pl.col("text") != "")
        yield lines.with_columns(unescape(lines["text"]))


def read_prose(blocks: Iterable[bytes], reading: ReadContext) -> Iterator[pl.DataFrame]:
    """The sentences of plain text. An empty line, or the start of a list item, ends a paragraph."""
    reading.place = N_("line")
    carried = pl.DataFrame(schema={"text": pl.String, "_row": pl.Int64})
    for lines in _numbered_lines(blocks):
        lines = pl.concat([carried, lines])
        gaps = (lines["text"] == "").arg_true()
        end = gaps[-1] + 1 if len(gaps) and lines.height - gaps[-1] < limits.BATCH_POSTS else lines.height
        # The last paragraph may go on in the next block.
        carried = lines[end:]
        yield _prose_sentences(lines[:end], reading)
    yield _prose_sentences(carried, reading)


def _prose_sentences(lines: pl.DataFrame, reading: ReadContext) -> pl.DataFrame:
    text = pl.col("text")
    unwrapped = text.shift().str.len_chars() > 200  # In such a file a line is a paragraph.
    opens = (text.shift() == "") | text.str.contains(_ITEM) | unwrapped
    lines = lines.with_columns(unescape(lines["text"]), paragraph=opens.fill_null(True).cum_sum())
    return sentences(lines.filter(text != ""), reading)


def sentences(lines: pl.DataFrame, reading: ReadContext) -> pl.DataFrame:
    """Join `text` within each `paragraph`, and split it into sentences, each at the `_row` where it starts."""
    if not lines.height:
        return pl.DataFrame()
    text = pl.col("text")
    paragraphs = lines.group_by("paragraph", maintain_order=True).agg(text.str.join(" "))
    spaced = paragraphs["text"].str.replace_all(r"\s{2,}|[\n\r\t\f]", " ")
    found = paragraphs.with_columns(text=split_sentences(spaced)).explode("text").drop_nulls("text")
    # Counting the characters that are not spaces leads from a sentence back to its line.
    size = text.str.replace_all(r"\s+", "").str.len_bytes().cast(pl.Int64)
    start = (
        pl.col("paragraph").cast(pl.Int64) * (1 << 32) + (size.cum_sum() - size).over("paragraph")
    ).alias("at")
    line = lines.select(start).to_series().search_sorted(found.select(start).to_series(), "right") - 1
    placed = lines.drop("text", "paragraph")[line].with_columns(text=found["text"].str.strip_chars())
    return placed.filter(text != "").with_columns(
        _source=pl.col("_source") if "_source" in lines else pl.lit(reading.name),
        _place=f"{reading.place} " + pl.col("_row").cast(str),
    )


def paragraph_sentences(texts: pl.DataFrame, reading: ReadContext) -> pl.DataFrame:
    """The sentences of texts whose paragraphs are set apart by empty lines. Other columns are kept."""
    reading.place = N_("paragraph")
    lines = texts.with_row_index("paragraph").with_columns(pl.col("text").str.split("\n\n")).explode("text")
    lines = lines.filter(pl.col("text").str.contains(r"\S"))
    number = pl.int_range(1, pl.len() + 1)
    return sentences(lines.with_columns(_row=number.over("paragraph"), paragraph=number), reading)


def read_html(page: str, reading: ReadContext) -> pl.DataFrame:
    """The sentences of a page's own content, without its menus and footer."""
    pages = without_elements(
        pl.Series("text", [page]), "script", "style", "title", "svg", "template", "noscript"
    )
    # A tag within a comment would pair up with a real one, and take the text between them.
    pages = pages.str.replace_all(r"(?s)<!--.*?-->", "")
    pages = without_elements(pages, "nav", "footer", "aside", "button", "select")
    content = pages.str.extract(r"(?is)(<main[\s>].*</main>)").fill_null(
        pages.str.extract(r"(?is)(<article[\s>].*</article>)").fill_null(pages)
    )
    texts = html_to_text(content.str.replace_all(r"(?i)(?:<br\s*/?>\s*){2,}", "<p>"), line_break=" ")
    lang = pages.str.extract(r"""(?i)<html[^<>]*\slang=["']?([\w-]+)""")
    return paragraph_sentences(pl.DataFrame({"text": texts, "lang": lang}), reading)


def read_markdown(source: str, reading: ReadContext) -> pl.DataFrame:
    """The sentences of a Markdown file, without its code. Its front matter may give a date, author and language."""
    from markdown_it import MarkdownIt

    reading.place = N_("line")
    facts: dict[str, str] = {}
    if front := re.match(r"(?s)(---|\+\+\+)\r?\n(?=\w+ ?[:=])(.{0,10000}?)\n\1\r?\n", source):
        facts = dict(re.findall(r"""(?m)^(\w+) ?[:=] *["']?([^"'\r\n]+)""", front[2]))
        source = "\n" * front[0].count("\n") + source[front.end() :]
    rows = []
    for paragraph, token in enumerate(
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source)
    ):
        if token.type == "html_block":
            text = html_to_text(pl.Series([token.content]))[0]
        else:
            parts = ((it.type, it.content) for it in token.children or ())
            text = "".join("\n" if "break" in kind else words * (kind in _WORDS) for kind, words in parts)
        if token.map:
            rows += [
                (line, n, paragraph) for n, line in enumerate(text.split("\n"), token.map[0] + 1) if line
            ]
    lines = pl.DataFrame(rows, {"text": pl.String, "_row": pl.Int64, "paragraph": pl.Int64}, orient="row")
    known = {"created_at": facts.get("date"), "author": facts.get("author"), "lang": facts.get("lang")}
    return sentences(lines.with_columns(**{k: pl.lit(v, pl.String) for k, v in known.items()}), reading)


_WORDS = ("text", "code_inline")
