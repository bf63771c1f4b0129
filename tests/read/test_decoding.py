"""Text reads right in the encodings that people save it in, and `encoding` overrules the choice."""

import gzip
import io
import json

import pytest
from reading import read_posts

from wordtree.common.errors import WordtreeError
from wordtree.live.sources import make_sources
from wordtree.options import ReadOptions
from wordtree.options.live import Collecting
from wordtree.read import Upload
from wordtree.read.opening.growing import GrowingText
from wordtree.read.parsers.feeds import posts_from_feed
from wordtree.text.keyword import parse_keyword

SHORT = ["é", "não", "até", "ação", "É só", "“olá”", "fim…", "5 €", "¡Qué guapísimo!", "#METADEdoBRASIL já"]
RUSSIAN = "Трамвай опять опоздал"


def texts(posts):
    return posts["text"].to_list()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_short_files(read, said, encoding):
    for text in SHORT:
        assert texts(read("a.csv", f"texto\n{text}\n".encode(encoding))) == [text]
        assert texts(read("a.txt", f"o {text}".encode(encoding))) == [f"o {text}"]
    assert any("Windows-1252" in line for line in said) == (encoding == "cp1252")


@pytest.mark.parametrize(
    "text", ["nÃ£o", "tea\0s", "coding: koi8-r é", "茶", "😊" * 99, "+AGE-", "Ã©Ã©Ã© ¤¤¤"]
)
def test_valid_utf_8_is_never_taken_for_anything_else(read, text):
    assert texts(read("a.csv", f"text\n{text}\n")) == texts(read_posts([[text]]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-be"])
def test_the_first_accent_may_come_late(read, small_blocks, encoding):
    data = ("text\n" + "tea\n" * 3000 + "café…\n").encode(encoding)
    for posts in (
        read("a.gz", gzip.compress(data), text_column="text"),
        read_posts([Upload("a.csv", io.BytesIO(data))]),
    ):
        assert texts(posts) == ["tea"] * 3000 + ["café…"]


def test_damage_costs_no_rows_and_spares_the_text_around_it(read, said):
    line = json.dumps([{"text": "não há X"}, {"text": "café"}], ensure_ascii=False).encode()
    assert texts(read("a.json", line.replace(b"X", b"ch\xe1"))) == ["não há chá", "café"]
    assert texts(read("b.json", line.replace(b"X", "🍵".encode()[:3]))) == ["não há �", "café"]
    assert any("b.json: some bytes are not UTF-8" in line for line in said)
    halved = "text\ntea \ud83d\nchá\n".encode("utf-16", "surrogatepass")
    assert texts(read("c.csv", halved)) == ["tea �", "chá"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", RUSSIAN),
        ("mac-roman", "ação"),
        ("shift_jis", "電車が遅い"),
        ("UTF-32", "😊 chá"),
        ("cp1252", "Ã©"),
    ],
)
def test_a_named_encoding_overrules(read, said, small_blocks, encoding, text):
    data = ("text\n" + f"{text}\n" * 500).encode(encoding)
    assert texts(read("a.csv", data, encoding=encoding)) == [text] * 500
    assert not any("UTF-8" in line for line in said)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-32-le", "utf-32-be"])
def test_utf_32_is_refused_with_the_option_that_reads_it(read, encoding, mark):
    with pytest.raises(WordtreeError, match="--encoding"):
        read("a.csv", f"{mark}text\nthe tram is late\n".encode(encoding))


@pytest.mark.parametrize("name", ["klingon", "base64", "punycode", "undefined", "a\0b"])
def test_an_unknown_encoding_is_refused_at_once(read, name):
    with pytest.raises(WordtreeError, match="is not an encoding"):
        read("a.csv", "text\ntea\n", encoding=name)
    with pytest.raises(WordtreeError, match="is not an encoding"):
        make_sources([parse_keyword("tea")], Collecting(source=("-",)), ReadOptions(encoding=name))


def test_bytes_that_do_not_fit_the_named_encoding_are_refused_with_their_line(read, small_blocks):
    with pytest.raises(WordtreeError, match=r"a\.csv is not valid utf-8 at line 3002\."):
        read("a.csv", ("text\n" + "tea\n" * 3000 + "café\n").encode("cp1252"), encoding="utf-8")


def test_the_flag_applies_to_standard_input(command):
    done = command("posts", "-", "--encoding", "cp1252", stdin="chá\n")
    assert "chÃ¡" in done.stdout


@pytest.mark.parametrize(
    ("encoding", "title"), [("koi8-r", RUSSIAN), ("shift_jis", "電車"), ("cp1252", "“chá”")]
)
def test_a_feed_is_in_the_encoding_that_it_declares(read, encoding, title):
    declared = "ISO-8859-1" if encoding == "cp1252" else encoding
    feed = f"""<?xml version="1.0" encoding="{declared}"?>
    <rss version="2.0"><channel><item><title>{title}</title></item></channel></rss>"""
    for data in (feed.encode(encoding), feed.encode()):
        assert texts(posts_from_feed(data)) == texts(read("a.rss", data)) == [title]


@pytest.mark.parametrize(
    ("encoding", "named"),
    [("utf-16-le", None), ("utf-16-be", None), ("utf-16", "utf-16"), ("cp1251", "cp1251")],
)
def test_a_text_that_grows_a_byte_at_a_time(encoding, named):
    text, found = GrowingText("a.txt", ReadOptions(encoding=named, unit="line"), 1), []
    for byte in f"tram\n{RUSSIAN}\n".encode(encoding):
        text.add(bytes([byte]))
        found += texts(growth.rows) if (growth := text.read()) else []
    assert found == ["tram", RUSSIAN]
