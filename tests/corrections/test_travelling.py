"""Corrections and retrained models stay with their own posts, wherever those go and whatever is beside them."""

import pytest
from corrections.skating import skating, written

import wordtree
from wordtree.api.add import add_inputs
from wordtree.options import ReadOptions
from wordtree.sentiment import load_model

HEADER = "id,date,author,branch,text\n"
ROWS = [
    "1,2026-09-14 10:00,ada,north,Great service\n",
    "2,2026-09-14 10:00,ada,south,Great service\n",
    "3,2026-09-14 11:00,bea,north,Great service\n",
]


def sentiments(*inputs, **options):
    return wordtree.load(*inputs, **options).classify()["sentiment"].to_list()


def add(*inputs, to, **options):
    add_inputs(inputs, to, load_model(), ReadOptions(**options))
    return to


@pytest.fixture
def shop(app, tmp_path):
    """A file in which the second row has been corrected."""
    (path := tmp_path / "shop.csv").write_text(HEADER + "".join(ROWS))
    served = app(path)
    served.correct(served.keys("Great")[1], "negative")
    return path


@pytest.fixture
def retrained(app, skate):
    served = app(skate)
    served.teach()
    served.client.post("/retrain")
    return skate


@pytest.fixture
def other(tmp_path):
    rows = [row | {"text": "my " + row["text"]} for row in skating(60, seed=1)]
    return written(tmp_path / "other.csv", rows)


@pytest.mark.parametrize("options", [{}, {"tz": "Europe/Lisbon"}, {"author_column": "branch"}])
def test_a_correction_holds_under_any_options(shop, options):
    assert sentiments(shop, **options) == ["positive", "negative", "positive"]


@pytest.mark.parametrize("tz", ["UTC", "Europe/Lisbon"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("ada", "Ada"),
        lambda text: HEADER + "".join(ROWS[::-1]),
        lambda text: text.replace("\n", ",x\n"),
        lambda text: text.replace(",", ";").replace("2026-09-14", "14/09/2026"),
        lambda text: text.replace("\n2,", "\n7,"),
    ],
)
def test_a_correction_finds_its_post_in_a_retouched_file(shop, change, tz):
    shop.write_text(change(shop.read_text()))
    assert sentiments(shop, tz=tz) == ["positive", "negative", "positive"]


def test_a_correction_whose_row_has_gone_is_reported_and_goes_to_no_other(shop, command, app):
    shop.write_text(HEADER + ROWS[0] + ROWS[2])
    done = command("classify", shop)
    assert "1 correction finds no post" in done.stderr and "Using" not in done.stderr
    assert "negative" not in done.stdout
    assert "finds no post" in command("add", shop, "--to", "a.wordtree").stderr
    assert "finds no post" in app(shop).client.get("/review").text
    shop.write_text(HEADER + "".join(ROWS))
    assert sentiments(shop)[1] == "negative"


def test_a_file_of_corrections_holds_no_text(shop):
    assert b"service" not in shop.with_name("shop.csv.corrections").read_bytes().lower()


def test_corrections_and_models_go_into_a_collection_and_its_copy(retrained, other, shop, tmp_path):
    apart = sentiments(retrained) + sentiments(other) + sentiments(shop)
    first = add(retrained, other, shop, to=tmp_path / "a.wordtree")
    assert sentiments(first) == apart
    assert sentiments(add(first, to=tmp_path / "b.wordtree")) == apart
    assert sentiments(add(retrained, shop, to=first, tz="Europe/Lisbon")) == apart


def test_a_later_correction_in_the_collection_outlasts_adding_the_file_again(shop, app, tmp_path):
    served = app(path := add(shop, to=tmp_path / "a.wordtree"))
    served.correct(served.keys("Great")[1], "neutral")
    assert sentiments(add(shop, to=path))[1] == "neutral"


def test_a_copy_of_a_retrained_collection_labels_new_posts_as_the_original_does(app, skate, other, tmp_path):
    served = app(first := add(skate, to=tmp_path / "a.wordtree"))
    served.teach()
    served.client.post("/retrain")
    second = add(first, to=tmp_path / "b.wordtree")
    assert sentiments(add(other, to=second)) == sentiments(add(other, to=first))
    assert sentiments(second)[-60:] != sentiments(other)


def test_a_retrained_model_labels_only_its_own_file(retrained, other, app):
    assert sentiments(retrained, other) == sentiments(retrained) + sentiments(other)
    assert sentiments(other, retrained) == sentiments(other) + sentiments(retrained)
    for options in ({}, {"towards": True}):
        ours, theirs = (app(path).counts("sick", **options) for path in (retrained, other))
        assert ours["positive"] > theirs.get("positive", 0)
        both = {label: ours.get(label, 0) + theirs.get(label, 0) for label in ours | theirs}
        assert app(retrained, other).counts("sick", **options) == both


def test_files_that_are_compared_keep_their_own_labels(retrained, other):
    for one, two in ((retrained, other), (other, retrained)):
        groups = wordtree.load(one).compare(others={"two": wordtree.load(two)}).to_dict()["groups"]
        assert [each["sentiment"]["positive"] for each in groups] == [
            sentiments(path).count("positive") for path in (one, two)
        ]


def test_a_correction_reaches_copies_in_another_file_only_if_it_was_made_with_that_open(app, tmp_path):
    text = "I love the new tram so very much"
    one, two = (written(tmp_path / f"{name}.csv", [{"author": name, "text": text}]) for name in "ab")
    served = app(one)
    served.correct(served.keys("love")[0], "negative")
    assert sentiments(one, two) == ["negative", "positive"]
    served = app(one, two)
    served.correct(served.keys("love")[0], "neutral")
    assert sentiments(one, two) == sentiments(one) + sentiments(two) == ["neutral"] * 2
