import polars as pl
import pytest

from wordtree.sentiment import SENTIMENTS, detect_languages, load_model
from wordtree.text import tokenise

FOREIGN = {
    "fr": "Je ne sais pas ce que tu veux dire, ce film est vraiment nul",
    "de": "Das Essen war leider kalt und der Kellner unfreundlich",
    "it": "Questo film è bellissimo, lo consiglio a tutti gli amici",
    "ru": "Спасибо, всё отлично",
    "ja": "今日はとても楽しかったです",
    "ar": "هذا المطعم رائع جدا",
}


def is_scored(text, lang=None):
    scores = load_model().score(tokenise(pl.Series([text])), pl.Series([lang], dtype=pl.String))
    return SENTIMENTS[scores.sentiment[0]] != "unscored"


@pytest.mark.parametrize("lang", FOREIGN)
def test_other_languages_are_unscored(lang):
    assert not is_scored(FOREIGN[lang])
    assert not is_scored(FOREIGN[lang], lang)
    assert not is_scored(FOREIGN[lang], "und")


@pytest.mark.parametrize(
    "text",
    ["lol", "ugh", "ngl mid af", "kkkkk mds", "vlw flw", "jajaja no mames", "😍", "@someone", "Okonkwo"],
)
def test_short_and_slangy_posts_are_scored(text):
    assert is_scored(text)


def test_a_wrong_language_in_the_file_is_overruled_when_that_is_plain():
    assert is_scored("I really love this song", "tl")
    assert not is_scored(FOREIGN["ja"], "en")


def test_detection():
    expected = {text: lang for lang, text in FOREIGN.items()}
    expected |= {"ugh so tired": "en", "não acredito": "pt", "muy bueno": "es", "😍": None, "": None}
    assert detect_languages(tokenise(pl.Series(list(expected)))).to_list() == list(expected.values())
