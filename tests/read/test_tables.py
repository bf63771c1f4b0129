import csv
import gzip
import io
import random
from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from reading import read_posts, seen

from wordtree.common.errors import WordtreeError
from wordtree.corrections.format_1 import first_keys
from wordtree.read import SCHEMA, read_batches, settled

HEADER = ["id", "created_at", "author", "lang", "text", "likes"]
ROWS = [
    ["1", "2026-09-16 08:00:05", "ada", "pt", 'Não há café; só "chá", hoje', "3"],
    ["2", "2026-09-03 21:30:00", "bea", "en", "It’s tea &amp; toast\nagain", "0"],
    ["3", "2026-09-04 00:00:00", "cy", "en", "RT @ada: more tea", "12"],
]


def table(header=HEADER, rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return text.getvalue()


def workbook(**sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, "default_date_format": "dd/mm/yy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return data.getvalue()


def parquet(frame):
    data = io.BytesIO()
    frame.write_parquet(data)
    return data.getvalue()


def test_a_clean_table(read, said):
    posts = read("a.csv", table())
    assert posts.columns == [*SCHEMA, "likes"]
    assert posts.select(*SCHEMA).schema == SCHEMA
    assert posts.row(1)[:6] == (
        "2",
        "It’s tea & toast\nagain",
        datetime(2026, 9, 3, 21, 30, tzinfo=UTC),
        "bea",
        "en",
        False,
    )
    assert posts["repost"].to_list() == [False, False, True]
    assert 'text = "text", time = "created_at"' in said[0]
    assert said[-1].startswith("Read 3 posts from ")


TYPED = [[int(a), datetime.fromisoformat(b), c, d, e, int(f)] for a, b, c, d, e, f in ROWS]
SAVED_AS = {
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "a space after each comma": "\n".join(
        ", ".join(f'"{c.replace(chr(34), chr(34) * 2)}"' if "," in c or "\n" in c else c for c in row)
        for row in [HEADER, *ROWS]
    ),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "backslashes": table(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "bom": table().encode("utf-8-sig"),
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "utf-16 without a mark": table().encode("utf-16-le"),
    "windows-1252": table().encode("cp1252"),
    "crlf": table().replace("\n", "\r\n"),
    "cr": table().replace("\n", "\r"),
    "mixed line ends": table().replace("3\n", "3\r").replace("0\n", "0\r\n"),
    "no last line end": table().rstrip(),
    "title": "Posts about tea, September\nAuthor:,Ada\n\n" + table(),
    "title padded with separators": "Posts,,,,,\n,,,,,\n" + table(),
    "sep line": "sep=;\n" + table(delimiter=";"),
    "empty rows": table(rows=[[], ROWS[0], [""] * 6, ["  "], *ROWS[1:], [], [""] * 6]),
    "totals": table(rows=[*ROWS, ["Total", "", "", "", "", "15"]]),
    "header repeated": table(rows=[ROWS[0], HEADER, *ROWS[1:]]),
    "empty last column": table([*HEADER, ""], [[*row, ""] for row in ROWS]),
    "padded cells": table(rows=[[f" {cell} " for cell in row[:5]] + row[5:] for row in ROWS]),
    "capitals": table(["ID", "Created At ", "AUTHOR", "Lang", "Text", "likes"]),
    "portuguese": table(["id", "Data de criação", "Usuário", "Idioma", "Comentário", "likes"]),
    "spanish": table(["id", "Fecha", "Autor", "Idioma", "Mensaje", "likes"]),
    "names in words": table(["id", "Date Posted", "Posted By", "Post Language", "Original Message", "likes"]),
    "reversed": table(HEADER[::-1], [row[::-1] for row in ROWS]),
    "ids as floats": table(rows=[[row[0] + ".0", *row[1:]] for row in ROWS]),
    "gzip": gzip.compress(table().encode()),
    "excel": workbook(Notes=[["made by", "Ada"]], Posts=[["Tea"], [], HEADER, *TYPED]),
    "parquet": parquet(pl.DataFrame(TYPED, HEADER, orient="row")),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", ["b.csv", "download"])
def test_every_way_of_saving_gives_the_same_posts(read, way, name):
    assert seen(read(name, SAVED_AS[way])).rows() == seen(read("a.csv", table())).rows()


def test_frames_and_lists_of_dicts_give_the_same_posts(read):
    clean = seen(read("a.csv", table())).rows()
    records = [dict(zip(HEADER, row, strict=True)) for row in TYPED]
    for given in (records, pl.DataFrame(records), pl.LazyFrame(records), pd.DataFrame(records)):
        assert seen(read_posts([given])).rows() == clean


def test_every_item_of_a_list_or_frame_is_a_post():
    texts = ["tea &lt;3", "", None, "tea &lt;3"]
    for given in (texts, pd.Series(texts), pl.Series(texts), pd.DataFrame({"text": texts})):
        assert read_posts([given])["text"].to_list() == ["tea <3", "", "", "tea <3"]


def test_entities_are_decoded_once_and_links_left_alone():
    posts = read_posts([["&amp;lt; &quot;a&#39;s&#x21; ?x=1&copy=2&notes; &nonsense;"]])
    assert posts["text"][0] == "&lt; \"a's! ?x=1&copy=2&notes; &nonsense;"


def test_a_title_and_a_body_are_both_used(read):
    posts = read("a.csv", "Título,corpo,comments\nTea,Hot and strong,4\nCoffee,,0\n,No title,1\n")
    assert posts["text"].to_list() == ["Tea\nHot and strong", "Coffee", "No title"]


def test_time_and_author_can_be_named(read, said):
    content = "text,user_created,User Location,quando,quem\ntea,2001-01-01,Porto,2026-09-16,ada\n"
    assert read("a.csv", content).select("created_at", "author").row(0) == (None, None)
    assert "no time or author (name one with --time-column or --author-column)" in said[0]
    tweets = [{"id_str": "1", "text": "tea", "quando": "2026-09-16", "by": {"who": "ada"}}] * 200
    for posts in (
        read("a.csv", content, time_column="Quando", author_column="quem"),
        read("a.jsonl", tweets, time_column="quando", author_column="by.who"),
    ):
        assert (posts["created_at"][0].year, posts["author"][0]) == (2026, "ada")
    with pytest.raises(WordtreeError, match=r'no column "when".*--time-column'):
        read("a.csv", content, time_column="when")


def test_two_text_columns_are_named(read):
    content = "tweet,comment\ntea is good,I agree with it\n"
    with pytest.raises(WordtreeError, match=r'"tweet", "comment".*--text-column'):
        read("a.csv", content)
    posts = read("a.csv", content, text_column="Comment")
    assert posts.select("text", "tweet").row(0) == ("I agree with it", "tea is good")


def test_a_column_that_would_collide_is_renamed(read):
    posts = read("a.csv", "text,clean,_key,*,^a$\nTea!,tea,1,2,3\n", text_column="clean")
    assert posts.select("text", "text_2", "_key_2").row(0) == ("tea", "Tea!", "1")


def test_the_only_column_of_sentences_is_the_text(read):
    asked = read("a.csv", "n,What do you think of it?\n1,the tram is far too slow\n2,I like the new seats\n")
    bare = read("b.csv", "1,the tram is far too slow\n2,I like the new seats\n")
    assert (
        asked["text"].to_list()
        == bare["text"].to_list()
        == ["the tram is far too slow", "I like the new seats"]
    )


@pytest.mark.parametrize("header", ["text\n", "Posts about tea\n\ntext\n", ""])
def test_one_column_with_bare_commas(read, header):
    texts = ["tea, please, with some milk", "I would like more tea", "no more tea for me today"]
    assert read("a.csv", header + "\n".join(texts))["text"].to_list() == texts


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n1,2\n", {}, r'no text column; its columns are "a", "b".*--text-column'),
        (table(), {"text_column": "words"}, r'no column "words".*"likes"'),
        ("id,text\n", {}, "no posts"),
        ("", {}, "is empty"),
        ("\n \n", {}, "is empty"),
        ("<!DOCTYPE html><html>Please log in</html>", {}, "web page"),
        (random.Random(0).randbytes(2000), {}, "not text"),
        ("tweet_id\n2100000000000012345\n2100000000000012346", {}, "list of post ids"),
        ("name,description,followers_count\nada,I like tea,3\n", {}, "user profiles"),
        (b"%PDF-1.7\n", {}, "a PDF"),
        (table(), {"unit": "page"}, "--unit"),
        (table(), {"tz": "Mars/Olympus"}, "not a time zone"),
    ],
)
def test_clear_errors(read, content, options, message):
    with pytest.raises(WordtreeError, match=message):
        read("a.csv", content, **options)


@pytest.mark.parametrize("separator", ["\t", ","])
def test_quotation_marks_in_a_file_that_never_quotes(read, separator):
    texts = ['"Tea" he said', 'a 5" cup', '"never closed', "plain", 'so "good" it is']
    content = f"n{separator}text\n" + "".join(f"{n}{separator}{text}\n" for n, text in enumerate(texts))
    assert read("a.csv", content)["text"].to_list() == texts


def test_many_stray_marks_are_each_looked_at_once(read):
    assert read("a.csv", "n,text\n" + '1,a","b\n' * 30_000)["text"].unique().to_list() == ['a","b']


def test_labels_without_a_header(read):
    texts = ["the tea is good and hot", "the tea is cold today", "I like it a lot"]
    content = "".join(f"{label}\t{text}\n" for label, text in zip(("yes", "no", "yes"), texts, strict=True))
    assert read("a.tsv", content)["text"].to_list() == texts


def test_a_column_to_group_by_stays_when_it_also_gives_the_author_or_time(read):
    posts = read("a.csv", "year,speaker,text\n1961,Ada,tea\n")
    assert posts.select("author", "speaker", "year", pl.col("created_at").dt.year()).rows() == [
        ("Ada", "Ada", "1961", 1961)
    ]


def test_a_text_that_a_spreadsheet_lost_is_kept_with_a_warning(read, said):
    assert read("a.csv", "text\ntea\n#NAME?\n").height == 2
    assert any("spreadsheet errors" in line for line in said)


def test_marks_that_happen_to_pair_up_in_a_tab_file(read):
    for texts in (['"a" and "b"'], ['"opens here', 'closes here"']):
        content = "n\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
        assert read("a.tsv", content)["text"].to_list() == texts


def test_rows_that_do_not_fit_are_counted(read, said):
    posts = read("a.csv", "text,n\ntea,1\ntea, please,2\n,3\nmore tea\n")
    assert posts["text"].to_list() == ["tea", "more tea"]
    assert said[-1].endswith("skipped 1 with the wrong number of fields (row 3), 1 without text (row 4).")


@pytest.mark.parametrize("rounded", ["2.1E+18", "2,1E+18", "2.1000000000000123e+18", "2100000000000010000"])
def test_rounded_ids_merge_and_link_nothing(read, said, rounded):
    rows = [[rounded, "ada", "1789545605", text] for text in ("tea", "milk", "tea")]
    posts = read("a.csv", table(["id", "from_user_name", "time", "text"], rows))
    assert posts.select("id", "url", "text").rows() == [(None, None, text) for text in ("tea", "milk", "tea")]
    assert sum("has rounded" in line for line in said) == 1


def test_row_numbers_are_not_ids_but_tweet_ids_are(write):
    first = write("a.csv", "id,text\n1,tea\n2,tea\n2100000000000012345,long tea\n")
    second = write("b.csv", "id,text\n1,milk\n7,tea\n2100000000000012345,long\n")
    for lasting in (True, False):
        posts = pl.concat(read_batches([first, second], lasting_keys=lasting))
        assert posts["_key"].n_unique() == 5
    assert read_posts([first, second])["text"].to_list() == ["tea", "tea", "long tea", "milk", "tea"]


def test_a_long_id_beside_different_texts_is_not_the_posts_own(read):
    assert (
        read("a.csv", "post_id,comment\n" + "".join(f"2100000000000012345,{t}\n" for t in "ab")).height == 2
    )


def test_keys_never_change(read):
    posts = read(
        "a.csv",
        "id,date,author,text\n2100000000000012345,,,tea\n1,2026-09-16,ada,tea\nat://did:plc:ada/app.bsky.feed.post/3k,,,tea",
    )
    assert posts["_key"].to_list() == [4628121175339536557, 5367292307791987029, 892075070837641744]
    assert first_keys(posts)[1] == 9984514367115902897


def test_batches_agree_with_one_reading(write, request):
    rng = random.Random(1)
    pieces = ["tea", "é", "😀", '"', ",", "\n", "x" * 90]
    texts = ["a" + "".join(rng.choices(pieces, k=rng.choice([0, 1, 9]))) + "z" for _ in range(1500)]
    content = table(["n", "text"], list(enumerate(texts)))
    whole = read_posts([write("a.csv", content)])
    request.getfixturevalue("small_blocks")
    assert whole["text"].to_list() == texts
    for data in (content.encode(), content.encode("utf-16"), gzip.compress(content.encode())):
        batches = list(read_batches([write("b.csv", data)]))
        assert len(batches) > 10
        assert seen(settled(batches)).equals(seen(whole))


def test_an_accent_far_into_a_windows_file(read, small_blocks):
    assert read("a.csv", ("text\n" + "tea\n" * 3000 + "café\n").encode("cp1252"))["text"][-1] == "café"


def test_one_bad_byte_does_not_garble_the_rest(read, said):
    posts = read("a.csv", ("text\n" + "não há café\n" * 50).encode() + b"cut \xe2\x80\nat\xe9")
    assert posts["text"].gather([0, -1]).to_list() == ["não há café", "até"]
    assert any("not UTF-8" in line for line in said)


@pytest.mark.filterwarnings("error")
def test_stray_quotes_that_polars_miscounts_lose_no_rows(read):
    posts = read("a.csv", 'n,text\n1,a 5" screen\n2,tea\n3,a 7" screen\n4,milk\n')
    assert posts["text"].to_list() == ['a 5" screen', "tea", 'a 7" screen', "milk"]


def test_languages_and_links(read):
    tags = ["pt-BR", "EN", "Português", "und", "qme", "in", "", "ｐｔ"]
    posts = read("a.csv", table(["lang", "url", "text"], [[tag, "https://a.example/", "t"] for tag in tags]))
    assert posts["lang"].to_list() == ["pt", "en", "pt", None, None, "id", None, "pt"]
    links = read("b.csv", "url,text\nhttps://a.example/1,a\njavascript:alert(1),b\n")
    assert links["url"].to_list() == ["https://a.example/1", None]


def test_typed_columns_of_a_frame():
    frame = pl.DataFrame(
        {
            "text": ["tea"],
            "date": [date(2026, 9, 16)],
            "user": [{"screen_name": "ada"}],
            "tags": [["a"]],
            "label": [1.0],
        }
    )
    row = read_posts([frame], tz="America/Sao_Paulo").row(0, named=True)
    assert (row["created_at"], row["author"]) == (datetime(2026, 9, 16, 3, tzinfo=UTC), "ada")
    assert (row["tags"], row["label"]) == ('["a"]', "1")


def test_every_sheet_with_posts_is_read(read, said):
    posts = read(
        "a.xlsx", workbook(May=[["text"], ["tea"]], Sums=[["a", "b"], [1, 2]], June=[["texto"], ["chá"]])
    )
    assert posts["text"].to_list() == ["tea", "chá"]
    assert any('sheet "Sums" has no text column' in line for line in said)


def test_a_parquet_file_that_is_damaged(read):
    data = bytearray(SAVED_AS["parquet"])
    data[-8:-4] = b"\xff\xff\xff\x7f"
    with pytest.raises(WordtreeError, match="damaged Parquet"):
        read("a.parquet", bytes(data))


def test_a_parquet_bomb_is_refused(read):
    with pytest.raises(WordtreeError, match="500 times"):
        read("a.parquet", parquet(pl.select(text=pl.repeat("tea " * 200, 100_000))))


def test_a_stray_cell_far_away_is_refused(read):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "tea"])
        sheet.write("XFD1048576", "x")
    with pytest.raises(WordtreeError, match="stray cells"):
        read("a.xlsx", data.getvalue())
