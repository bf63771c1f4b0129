"""Which rows of different files are one post. Every case holds for files opened together, and for a collection."""

import random

import pytest

import wordtree
from wordtree.api.add import add_inputs
from wordtree.options import ReadOptions
from wordtree.sentiment import load_model

X_ID = "2100000000000012345"  # Made on 15 September 2026.
LONG = "the tram was late again this morning"
SHORT = [
    "Great service",
    "Slow queue",
    "Nice staff",
    "Too dear",
    "Clean shop",
    "Good tea",
    "No seats",
    "Rude clerk",
]


@pytest.fixture(params=["opened", "added at once", "added in turn"])
def together(request, write, tmp_path):
    def table(*contents):
        paths = [write(f"{number}.csv", content) for number, content in enumerate(contents)]
        if request.param == "opened":
            return wordtree.load(*paths).table()
        for some in [paths] if request.param == "added at once" else [[path] for path in paths]:
            add_inputs(some, tmp_path / "all.wordtree", load_model(), ReadOptions())
        return wordtree.load(tmp_path / "all.wordtree").table()

    return table


def sheet(header, *rows):
    return "\n".join([header, *rows]) + "\n"


@pytest.mark.parametrize(
    ("header", "one", "other"),
    [
        ("id,branch,date,text", "1,north,2026-09-14,Great service", "501,south,2026-09-14,Great service"),
        ("id,branch,date,text", "1,north,2026-09-14,Great service", "1,south,2026-09-14,Great service"),
        ("branch,date,text", f"north,2026-09-14,{LONG}", f"south,2026-09-14,{LONG}"),
        ("id,text", "202609140000001,Great service", "202609140000001,Slow queue"),
        ("id,branch,text", "202609140000001,north,Great service", "202609140000001,south,Great service"),
        ("id,text", "2026091400000000001,Great service", "2026091400000000001,Great service but slow"),
        ("id,text", "1000000000000000001,Great service", "1000000000000000001,Slow queue"),
        ("author,date,text", "ada,2026-09-14 10:00,ok", "ada,2026-09-14 11:00,ok"),
        ("author,date,text", f"ada,2026-09-14 10:00,{LONG}", f"bea,2026-09-14 10:00,{LONG}"),
        ("url,text", "https://a.example/1,Great service", "https://a.example/2,Great service"),
    ],
)
def test_rows_that_differ_both_stay(together, header, one, other):
    assert together(sheet(header, one), sheet(header, other)).height == 2


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_short_row_that_two_shops_share_by_chance_stays_in_both(together, place):
    north, south = ([f"2026-09-14,{text}" for text in texts] for texts in (SHORT[1:3], SHORT[3:5]))
    for rows in (north, south):
        rows.insert(place, "2026-09-14,Great service")
    assert together(sheet("date,text", *north), sheet("date,text", *south)).height == 6


def test_two_surveys_with_the_same_few_answers_stay_whole(together):
    rng = random.Random(3)
    assert (
        together(*(sheet("text", *rng.choices(SHORT[:4], k=size)) for size in (300, 200, 12))).height == 512
    )


@pytest.mark.parametrize(
    ("second", "count"),
    [
        (SHORT[:6], 6),
        (SHORT[:6][::-1], 6),
        (SHORT, 8),
        (SHORT[6:] + SHORT[:6], 8),
        (SHORT[1:7], 7),
        (SHORT[1:4], 6),
        ([*SHORT[:3], "Clean shops", *SHORT[4:6]], 7),
    ],
    ids=["copied", "sorted", "grown", "grown at the top", "moved on", "a part", "retouched"],
)
def test_a_later_state_of_one_file_adds_only_what_is_new(together, second, count):
    assert together(sheet("text", *SHORT[:6]), sheet("text", *second) + "\n").height == count


def test_overlapping_exports_agree_though_counts_and_capitals_change(together):
    header = "author,date,likes,text"
    first = sheet(header, "ada,2026-09-14 10:00,1,ok", "bea,2026-09-14 10:05,1,ok")
    second = sheet(header, "Bea,2026-09-14T10:05:00Z,7,ok", "cy,2026-09-14 10:09,0,ok")
    assert together(first, second)["author"].to_list() == ["ada", "bea", "cy"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("bare", [f"{X_ID},{LONG}", f"{X_ID},the tram was…", f"{X_ID},{LONG} and more"])
def test_copies_that_merge_keep_the_fuller_fields(together, order, bare):
    full = sheet("id,author,date,topic,text", f"{X_ID},ada,2026-09-16 00:00,delay,{LONG}")
    (post,) = together(*[sheet("id,text", bare), full][::order]).to_dicts()
    assert (post["author"], post["created_at"].day, post["topic"]) == ("ada", 16, "delay")
    assert post["text"] == max(LONG, bare.partition(",")[2], key=len)


def test_a_drawing_has_the_fields_of_a_copy_that_lacks_its_keyword(write, command):
    write("a.csv", sheet("id,text", f"{X_ID},{LONG}"))
    write("b.csv", sheet("id,author,date,text", f"{X_ID},ada,2026-09-16 00:00,the tram was…"))
    assert command("kwic", "morning", "a.csv", "b.csv", "--author", "ada").returncode == 0


@pytest.mark.parametrize(
    "options",
    [{"tz": "Europe/Lisbon"}, {"date_order": "mdy"}, {"author_column": "who"}, {"time_column": "seen"}],
)
def test_adding_a_file_again_with_other_options_adds_nothing(write, tmp_path, options):
    rows = [f"03/04/2026 10:0{n},2026-05-01,user{n},u{n},{text}" for n, text in enumerate(SHORT)]

    def add(rows, **options):
        path = write("a.csv", sheet("date,seen,author,who,text", *rows))
        reading = ReadOptions.pick({"date_order": "dmy"} | options)
        return add_inputs([path], tmp_path / "a.wordtree", load_model(), reading)[1]

    assert [add(rows[:7]), add(rows[:7], **options)] == [7, 7]
    if options.keys() & {"tz", "date_order"}:
        assert add(rows[::-1], **options) == 8


def test_two_text_columns_of_one_file_are_different_posts(write, tmp_path):
    path = write("a.csv", sheet("liked,disliked", "the tea,the wait", "the staff,the price"))
    for column, size in (("liked", 2), ("disliked", 4)):
        assert (
            add_inputs([path], tmp_path / "a.wordtree", load_model(), ReadOptions(text_column=column))[1]
            == size
        )


def test_one_id_that_ends_in_zeros_is_not_taken_for_rounded(read):
    assert read("a.csv", sheet("id,text", "2100000000000012000,tea"))["id"].item() == "2100000000000012000"
