"""Entities and HTML to plain text, a column at a time. Polars' patterns never backtrack, whatever the page."""

from html import entities
from html import unescape as character

import polars as pl

from wordtree.common.arrays import where

_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"
_ATTRIBUTES = r"""(?:=\s*"[^"<]*"|=\s*'[^'<]*'|[^<>])*"""
_BLOCKS = (
    "address|article|blockquote|caption|dd|details|div|dl|dt|figcaption|figure|h[1-6]|header|hr|li|main|ol|p"
    "|pre|section|summary|table|td|th|tr|ul"
)


def unescape(texts: pl.Series) -> pl.Series:
    """Decode entities once. Only those closed by `;` count, so that a link's `&copy=2` stays."""
    return where(texts, texts.str.contains("&", literal=True), _unescape)


def _unescape(texts: pl.Series) -> pl.Series:
    found = texts.str.extract_all(_ENTITY).explode().drop_nulls().unique()
    meanings = {e: character(e) if e[1] == "#" else entities.html5.get(e[1:], e) for e in found}
    return texts.str.replace_many(meanings) if meanings else texts


def without_elements(pages: pl.Series, *names: str) -> pl.Series:
    """Remove the named elements, with all that they hold."""
    for name in names:
        pages = pages.str.replace_all(rf"(?is)<{name}(?:\s[^<>]*[^<>/]|\s)?>.*?</{name}\s*>", "")
    return pages


def html_to_text(pages: pl.Series, *, line_break: str = "\n") -> pl.Series:
    """The words of some HTML, with an empty line between paragraphs.

    Inline tags go without leaving a space, because Mastodon splits tags, mentions and links across spans.
    """
    return unescape(
        pages.str.replace_all(
            r"(?is)<!--.*?(?:-->|\z)|<(?:script|style)\b.*?(?:</(?:script|style)\s*>|\z)", ""
        )
        .str.replace_all(r'<p class="quote-inline">[^<]*(?:</?(?:a|span)\b[^<>]*>[^<]*)*</p>', "")
        .str.replace_all(r"[ \t\r\n]{2,}|[\t\r\n]", " ")
        .str.replace_all(rf"(?i)(?: ?</?(?:{_BLOCKS})(?:[\s/]{_ATTRIBUTES})?> ?)+", "\n\n")
        .str.replace_all(r"(?i) ?<br(?:[\s/][^<>]*)?> ?", line_break)
        .str.replace_all(rf"<[/!?]?[A-Za-z]{_ATTRIBUTES}>", "")
        .str.strip_chars()
    )
