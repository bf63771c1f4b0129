"""Handles, e-mail addresses and telephone numbers stay out of what is passed on."""

import re
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import wordtree
from wordtree.stats.handles import anonymous_text

PRIVATE = [
    "zfirst.zlast@zhost.pt", "ZFIRST_O'ZLAST+ztag@ZHOST.MUSEUM", "zjoão@zhost.pt", "zfirst＠zhost.jp", "@zname",
    "@zfirst.zlast", "@Zfirst.Zlast", "@zfirst-zlast", "@zname@zhost", "@zname@zhost.ztop", "@zname:zmatrix.org",
    "@zname:zhost.de", "zname.bsky.social", "@zname.zcustom.zdomain", "did:plc:z72i7hdynmk6r22z27h6tvur",
    "u/zsome_name", "/u/zsome-name", "zname#1234", "＠zname", "+351 912 345 678", "+351912345678",
    "+44 (0)20 7946 0958", "(555) 123-4567", "(555)123-4567", "1-800-864-8331", "800.864.8331", "800 864 8331",
    "(31) 99999-8888", "31 99999-8888", "555-1234", "912 345 678", "020 7946 0958", "06 12 34 56 78",
    "8008648331", "1-800-ZFLOWER", "31.99999.8888", "9.9999-8888", "31 9999 8888",
]  # fmt: skip
PUBLIC = [
    "2026-09-18", "18/09/2026", "01-02-2015 10:30", "18.09.2026", "2014-2015", "1914–1918", "10:30-11:45",
    "0800-1700", "$1,234.56", "$125-1999", "R$ 1.234.567,89", "1,000,000", "200 000 000", "+1.000.000.000",
    "1000000000", "900-1000", "flight 1234", "UA1234", "flight#1234", "AA#1234", "flights 123-4567", "737-800",
    "3.14159265358", "and/or", "menu/list", "w/u/me", "meet @ 5", "did: nothing", "C#", "+5",
]  # fmt: skip
PIECES = (
    r"(?i)\bz(?!one)[a-z0-9]|bsky|\bplc|\b(?:351|912|345|555|1234|4567|864|8331|99999|8888|7946|8008648331)\b"
)


def branches(posts, keyword, **options):
    return {each["branch"] for each in posts.report(keyword, **options).to_dict()["keywords"][0]["typical"]}


@pytest.mark.parametrize("private", PRIVATE)
def test_each_is_one_blank_in_a_quote_and_in_a_tree(private):
    report = wordtree.load([f"Ask {private} today. Bye"]).report("ask").to_dict()
    (quote,) = report["keywords"][0]["typical"]
    assert (quote["text"], quote["branch"]) == ("Ask @… today. Bye", "Ask @… today")


@pytest.mark.parametrize("public", PUBLIC)
def test_other_numbers_and_signs_stay(public):
    assert anonymous_text(f"It was {public}, they say", []) == f"It was {public}, they say"


def test_a_short_number_is_a_telephone_only_where_it_is_called():
    assert anonymous_text("Call 555 1234 about 555 1234", []) == "Call @… about 555 1234"


@pytest.mark.parametrize("private", PRIVATE)
def test_one_that_was_searched_for_stays(private):
    report = wordtree.load([f"ask {private} or @other now"]).report(private).to_dict()
    assert report["keywords"][0]["typical"][0]["text"] == f"ask {private} or @… now"


@pytest.mark.parametrize(
    ("text", "keyword", "found"),
    [
        ("ask @a @b.c 555-1234 today", "ask", {"ask @… today"}),
        ("ask 555-1234. @bo came", "ask", {"ask @…"}),
        ("hello u/some_name @a.b thanks", "thanks", {"hello @… thanks"}),
        ("ring +351 912 345 678 today", "ring 351", {"ring 351 @… today"}),
        ("@first.last left", "@first", {"@first @… left"}),
    ],
)
def test_a_run_is_one_word_within_its_sentence(text, keyword, found):
    assert branches(wordtree.load(["nothing here", text, "nor @here"]), keyword) == found


@pytest.fixture(scope="module")
def contacts():
    """Each kind is common enough to be a term, and all of them are on the last day."""
    texts = [f"acme is dull and slow in week w{n}" for n in range(200)] + [
        f"{feeling} write {private} acme {private} soon x{n}"
        for private in PRIVATE
        for n, feeling in enumerate(["lovely", "awful", "great", "superb", "happy", "nice"])
    ]
    start = datetime(2026, 9, 14, tzinfo=UTC)
    days = [start + timedelta(days=min(n // 100, 2)) for n in range(len(texts))]
    return wordtree.load(pl.DataFrame({"text": texts, "created_at": days})).indexed()


@pytest.mark.parametrize("kind", ["report", "trends", "compare"])
def test_no_piece_of_one_is_in_any_output(contacts, kind):
    def pieces(**more):
        options = {"split": "2026-09-16"} if kind == "compare" else {"topics": 3}
        made = getattr(contacts, kind)("acme", exclude=["u/zother", "555-4567"], terms=30, **options, **more)
        # PDF and PNG are drawn from the same document as the SVG.
        pages = (made.to_bytes(format).decode() for format in ("svg", "html"))
        words = (re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", page) for page in pages)
        strings = re.findall(r'"[^"]*"', made.to_bytes("json").decode())
        return re.findall(PIECES, " ".join([*words, *strings, str(made)]))

    assert pieces() == []
    assert pieces(show_authors=True)


def test_hidden_words_do_not_sway_the_choice_of_a_typical_post():
    posts = wordtree.load(
        ["acme fails @bo", *(f"acme fails on the late night train once again {n}" for n in "ab")]
    )
    assert "late night train" in posts.report("acme").to_dict()["keywords"][0]["typical"][0]["text"]


def test_a_word_that_is_mostly_plain_is_still_a_term():
    top = (
        wordtree.load(["first class", "first aid", "first", "@first.last", "@ada.last"])
        .trends()
        .to_dict()["top"]
    )
    assert {term["text"] for term in top} == {"first", "class", "aid"}
