import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordtree.text.cells import guarded, unguarded

PARTS = [
    *"'=-+@＝5.&#; \t\r\n\x00\x0b\x1b\x7f\x85\x9b",
    "&#",
    "27;",
    "38;",
    "&#13;",
    "&#27;",
    "&#38;",
    "\r\n",
]
cells = st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=8).map("".join)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("tea & cake", "tea & cake"),
        ("=1+1", "'=1+1"),
        (" @ada", "' @ada"),
        ("'@x", "''@x"),
        ("'tis", "'tis"),
        ("-5", "-5"),
        ("'-5", "''-5"),
        ("a\x1b[2J\x00\x7f\x9b", "a&#27;[2J&#0;&#127;&#155;"),
        ("a\tb\nc\r\nd\re", "a\tb\nc\r\nd&#13;e"),
        ("\rx", "'&#13;x"),
        ("&#27; &#39; &#8217;", "&#38;#27; &#38;#39; &#8217;"),
    ],
)
def test_how_a_cell_is_written(text, cell):
    assert guarded(pl.Series([text])).item() == cell
    assert unguarded(pl.Series([cell])).item() == text


def test_what_the_guard_never_writes_is_read_as_it_is():
    others = ["'-5", "'tis", "it&#39;s", "A&#38;E", "=1", "&#10;"]
    assert unguarded(pl.Series(others)).to_list() == others


@settings(max_examples=300)
@given(st.lists(cells | st.none(), max_size=12))
def test_the_guard_is_reversible_and_leaves_nothing_to_act_on(texts):
    column = pl.Series("said", texts, pl.String)
    written = guarded(column)
    read = unguarded(written)
    assert (read.name, read.to_list(), column.to_list()) == ("said", texts, texts)
    for cell in written.drop_nulls():
        assert not re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)", cell)
        assert not re.match(r"\s*[=+\-@]|[\t\r]", cell) or re.fullmatch(r"[+-][0-9.]+", cell)
