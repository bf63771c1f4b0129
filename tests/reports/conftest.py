import polars as pl
import pytest

import wordtree


@pytest.fixture(scope="session")
def tram_table(samples):
    return pl.read_csv(samples / "tram.en.csv", try_parse_dates=True)


@pytest.fixture(scope="session")
def tram(samples):
    return wordtree.load(samples / "tram.en.csv").indexed()


@pytest.fixture(scope="session")
def labelled():
    """Posts from groups of (text, label, how many). A number makes each its own post, and the labels need no model."""

    def load(*groups, **columns):
        rows = [(text, label) for text, label, count in groups for _ in range(count)]
        table = pl.DataFrame(
            {
                "text": [f"{text} {n}" for n, (text, _) in enumerate(rows)],
                "mood": [label for _, label in rows],
            }
        )
        return wordtree.load(pl.DataFrame(table.to_dict() | columns), label_column="mood")

    return load
