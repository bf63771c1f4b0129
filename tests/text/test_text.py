import polars as pl
import pytest

from wordtree import WordtreeError
from wordtree.text import split_sentences
from wordtree.text.keyword import parse_keyword, phrase_keys


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("It's Ada’s rock'n'roll", "it 's ada 's rock'n'roll"),
        ("disse 'só isso'", "disse só isso"),
        ("3.5 10:30 1,000 24/7 $200 50% 5pm", "3.5 10:30 1,000 24/7 $200 50% 5pm"),
        (
            "$5 £5 ¥5 ₹5 5€ 5$ 5% -5 −5 +5 -$5 $-5 -¥5 +5.5%",
            "$5 £5 ¥5 ₹5 5€ 5$ 5% -5 -5 +5 -$5 $-5 -¥5 +5.5%",
        ),
        (
            "(-5) “+5” a\n-5 ₹5-₹10 5%-10% 10-5 covid-19 avó-5 --5 -so",
            "-5 +5 a -5 ₹5 ₹10 5% 10% 10 5 covid 19 avó 5 5 so",
        ),
        ("C++, C#/F# (A+) 18+. $5+ Disney+'s C++11 #C++", "c++ c# f# a+ 18+ $5+ disney+ 's c++ 11 #c++"),
        ("tea+cake tea+#cake 2+2 tea + cake flight# @ada+", "tea cake tea #cake 2 2 tea cake flight @ada"),
        (
            "first.last@example.pt, A-B@X.MUSEUM hi@acme.Now",
            "first.last@example.pt a-b@x.museum hi @acme now",
        ),
        ("#a_b @c_d $AAPL AT&T R$ 5,50", "#a_b @c_d $aapl at & t r$ 5,50"),
        ("@ada.bsky.social @ada@social.example: hi", "@ada.bsky.social @ada@social.example hi"),
        ("see https://t.co/a?b=1, www.x.org or site.news/a-long-ti... now", "see or now"),
        ("late:http://t.co/a and latehttp://t.co/b", "late and late"),
        ("good:) bad :-( :D <3 ^_^ note:Dogs", "good :) bad :-( :d <3 ^_^ note dogs"),
        ("👍🏽👍 1️⃣ 🏳️‍🌈 Acme™", "👍🏽 👍 1⃣ 🏳‍🌈 acme"),
        ("ねこが好き cat", "ね こ が 好 き cat"),
        ("น้ำ नमस्ते दुनिया 안녕 привет", "น้ ำ नमस्ते दुनिया 안녕 привет"),
        ("_emphasis_ snake_case ____", "emphasis snake_case"),
    ],
)
def test_tokens(text, keys):
    assert phrase_keys(text) == tuple(keys.split())


@pytest.mark.parametrize(
    "sentences",
    [
        ["A Sra. Lima pagou 3.5 reais... ou não: quem sabe; talvez."],
        ["Ask @first.last.", "Or @name:server.de now"],
        ["Really?!", "Yes.", "“Fine!”", "(She left.)"],
        ["Ask a rep.", "Rep. Lee met John F. Kennedy at 9 a.m. today."],
        ["So do I.", "See http://x.org/a.", "Then go"],
        ["猫很可爱。", "真的吗？", "هل هذا؟", "यह है।"],
    ],
)
def test_sentences(sentences):
    assert split_sentences(pl.Series([" ".join(sentences)])).to_list() == [sentences]


@pytest.mark.parametrize(
    "keyword", ["", "  ", "*", "* *", "!!!", "tea|", "a" * 1001, "a " * 101, "a* " * 11, "http://x.org"]
)
def test_a_bad_keyword_says_what_to_try(keyword):
    with pytest.raises(WordtreeError, match="Try"):
        parse_keyword(keyword)
