import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import Stemmer

import wordtree
from wordtree.languages import lists
from wordtree.read.columns import plain_name
from wordtree.store.parts import tokeniser

DUTCH = """
names = "nederlands"
stemmer = "dutch"
stop_words.function_words = "de het"
abbreviations.any_case = "mevr"
grammar = { verbs = "rijdt", governors = "met", determiners = "de" }
dates.months = ["jan", "feb", "maart mrt", "apr", "mei", "jun", "jul", "aug", "sep", "okt", "nov", "dec"]
labels = { negative = "negatief", positive = "positief", degrees = "zeer" }
cells.language_endings = "ands"
columns = { text = "bericht", time = ["datum"], lang = ["taal"] }
"""
POSTS = """bericht,datum,taal,oordeel,toelichting
De tram rijdt langs mevr. Smit,3 maart 2026,Nederlands,zeer positief,hier staat nog een andere zin
Met de tram rijdt niemand,4okt2026,Nederlands,negatief,en hier staat er ook een
Twee trammen,5 mei 2026,Nederlands,negatief,en dit is de laatste zin
"""


@pytest.fixture(scope="module")
def with_dutch(tmp_path_factory):
    """Runs Python on a copy of the package that has one more file."""
    folder = tmp_path_factory.mktemp("dutch")
    shutil.copytree(Path(wordtree.__file__).parent, folder / "wordtree")
    (folder / "wordtree/languages/nl.toml").write_text(DUTCH)
    (folder / "posts.csv").write_text(POSTS)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(folder), "PYTHONUTF8": "1"}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=folder, env=environment, encoding="utf-8"
        )

    return run


def test_one_file_adds_a_language(with_dutch):
    script = """
import wordtree
from wordtree.index.labels import sentiment_codes
from wordtree.text.stop_words import stop_words
from wordtree.text import split_sentences
import polars as pl

posts = wordtree.load("posts.csv")
print([posts.draw("tram", **how).to_dict()["hits"] for how in ({}, {"statements": True}, {"stem": True})])
print(split_sentences(pl.Series(["Dag mevr. Smit"])).to_list())
print("het" in stop_words(["nl"]), "het" in stop_words(["en"]))
print(sentiment_codes(["zeer positief", "negatief"])["zeer positief"])
"""
    assert with_dutch("-c", script).splitlines() == ["[2, 1, 3]", "[['Dag mevr. Smit']]", "True False", "2"]


def test_the_commands_read_its_columns_dates_and_name(with_dutch):
    lines = with_dutch("-m", "wordtree", "posts", "posts.csv", "--lang", "nl").splitlines()
    assert len(lines) == 3
    assert all(
        day in line for day, line in zip(("2026-03-03", "2026-10-04", "2026-05-05"), lines, strict=True)
    )


def test_new_abbreviations_make_stored_tokens_stale(with_dutch):
    theirs = with_dutch("-c", "from wordtree.store.parts import tokeniser; print(tokeniser())")
    assert theirs.strip() != tokeniser()


def test_a_first_rank_in_any_language_comes_before_a_second():
    names = lists.ranked(lambda language: language.columns.author)
    assert sorted(["userid", "nome", "autor", "author"], key=names.index) == [
        "author",
        "autor",
        "nome",
        "userid",
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[grammar]\nverb = 'is'", "unknown field `verb`"),
        ("names = ['a']", "one string"),
        ("names =", "line|end"),
    ],
)
def test_a_mistake_is_reported_with_its_file(tmp_path, text, complaint):
    (tmp_path / "xx.toml").write_text(text)
    with pytest.raises(ValueError, match=rf"xx\.toml: .*({complaint})"):
        lists._read(tmp_path / "xx.toml")


@pytest.mark.parametrize("code", lists.languages())
def test_lists_are_spelt_as_they_are_looked_up(code):
    language = lists.languages()[code]
    assert language.stemmer in (None, *Stemmer.algorithms())
    assert len(language.dates.months) in (0, 12)
    for table in (language.columns, language.column_words):
        for key in table.__struct_fields__:
            value = getattr(table, key)
            names = value if isinstance(value, lists.WordList) else sum(value, ())
            assert [name for name in names if name != plain_name(name)] == []


def test_no_name_means_two_months():
    meanings = {
        (name, number)
        for language in lists.languages().values()
        for number, names in enumerate(language.dates.months)
        for name in names
    }
    assert len(meanings) == len(dict(meanings))
