"""Small inputs that trip word trees and concordancers, with their right results."""

import csv
import io
import unicodedata
from xml.etree import ElementTree

import pytest
from wcwidth import wcswidth

import wordtree


def tree(posts, keyword, **options):
    return wordtree.load(posts).draw(keyword, **options).to_dict()


def shape(node):
    return [
        (child["text"], child["count"], *([shape(child)] if child["children"] else []))
        for child in node["children"]
    ]


def test_a_branch_counts_the_hits_that_end_in_it():
    found = tree(["we drink tea with milk", "drink tea with"], "tea")
    assert shape(found["before"]) == [("drink", 2, [("we", 1)])]
    assert shape(found["after"]) == [("with", 2, [("milk", 1)])]
    assert found["after"]["children"][0]["ended"] == 1


def test_the_root_is_the_keyword_even_when_every_post_agrees():
    found = tree(["i love cats", "we love cats"], "cats")
    assert found["before"]["text"] == "cats"
    assert shape(found["before"]) == [("love", 2, [("i", 1), ("we", 1)])]


def test_one_hit_is_a_tree():
    drawn = wordtree.load(["Cats are nice"]).draw("cats")
    assert shape(drawn.to_dict()["after"]) == [("are nice", 1)]
    assert "are nice" in drawn.svg


def test_abbreviations_do_not_end_a_sentence():
    posts = ["I met Dr. Lee in the U.S. today. Great talk"]
    assert shape(tree(posts, "met")["after"]) == [("Dr. Lee in the U.S. today", 1)]
    assert shape(tree(posts, "met", across_sentences=True)["after"]) == [
        ("Dr. Lee in the U.S. today Great talk", 1)
    ]


def test_punctuation_makes_no_node():
    assert shape(tree(["tea, please", "Tea please", "tea - please!"], "tea")["after"]) == [("please", 3)]


def test_a_phrase_is_one_root():
    found = tree(["New York is big", "new  york, again", "new yorker"], "new york")
    assert (found["hits"], found["after"]["text"]) == (2, "new york")


def test_nothing_is_borrowed_from_a_neighbouring_post():
    found = tree(["tea", "tea is tea", "more tea"], "tea", across_sentences=True)
    assert (found["hits"], found["posts"], found["copies"]) == (4, 3, 0)
    assert (found["after"]["ended"], shape(found["after"])) == (3, [("is tea", 1)])
    assert (found["before"]["ended"], shape(found["before"])) == (2, [("more", 1), ("tea is", 1)])


def test_no_word_is_invented():
    found = tree(["the president-elect at 10:30, we're told"], "elect")
    assert shape(found["before"]) == [("the president", 1)]
    assert shape(found["after"]) == [("at 10:30 we're told", 1)]


def test_a_word_matches_its_possessive_tag_and_handle():
    posts = ["Ada's tea", "#ada wins", "@Ada hi"]
    assert tree(posts, "ada")["hits"] == 3
    assert tree(posts, "ada")["after"]["text"] == "Ada"
    assert tree(posts, "#ada")["hits"] == 1


def test_both_apostrophes_are_one_and_negation_is_read():
    posts = wordtree.load(["I don't love it", "I don’t love it"])
    assert shape(posts.draw("love").to_dict()["before"]) == [("I don't", 2)]
    assert posts.classify()["sentiment"].to_list() in (["negative"] * 2, ["neutral"] * 2)


def test_composed_and_decomposed_accents_match_and_line_up():
    posts = [unicodedata.normalize(form, "um é café bom") for form in ("NFC", "NFD")]
    lines = wordtree.load(posts).kwic("CAFÉ")
    assert lines.table["match"].to_list() == [unicodedata.normalize(form, "café") for form in ("NFC", "NFD")]
    assert len({wcswidth(line[: line.index("caf")]) for line in str(lines).splitlines()}) == 1


def test_accents_tell_words_apart():
    assert tree(["minha avó", "meu avô"], "avó")["hits"] == 1


def test_each_emoji_is_one_whole_token():
    tokens = ["👨‍👩‍👧", "🇨🇦", "❤️", "#yum"]
    posts = ["tea" + "".join(tokens[:count]) for count in range(1, 5)]
    node, texts = tree(posts, "tea")["after"], []
    while node["children"]:
        (node,) = node["children"]
        texts.append(node["text"])
    assert texts == tokens


def test_entities_are_decoded():
    posts = wordtree.load(["tea&amp;cake"])
    assert shape(posts.draw("tea").to_dict()["after"]) == [("&cake", 1)]
    assert posts.kwic("tea").table["after"].to_list() == ["&cake"]


def test_scripts_without_spaces_get_none():
    found = tree(["我喜欢猫", "猫很可爱"], "猫")
    assert (shape(found["before"]), shape(found["after"])) == ([("我喜欢", 1)], [("很可爱", 1)])


@pytest.mark.parametrize(
    ("posts", "keyword", "mirrored"),
    [
        (["אני אוהב תה חם מאוד #tea"], "תה", True),
        (["أنا أحب الشاي الساخن #tea"], "#tea", True),
        (["they say שלום to everyone", "we said שלום to them"], "שלום", False),
    ],
)
def test_the_tree_is_mirrored_for_posts_that_read_right_to_left(posts, keyword, mirrored):
    from wordtree.draw.layout import lay_out
    from wordtree.languages.translator import Translator

    graph = wordtree.load(posts).draw(keyword).graph
    before = [mark for mark in lay_out(graph, Translator()).marks if mark.node.startswith("before")]
    assert before
    assert all((mark.x > 0) == mirrored for mark in before)


def test_awkward_text_makes_a_valid_svg_and_stays_text():
    texts = ["tea :(", "tea <b>", "tea a\\", "tea\b", "tea <3 ]]> \uffff"]
    posts = wordtree.load(texts)
    drawn = posts.draw("tea", title="<script>\x01&")
    shown = {element.text for element in ElementTree.fromstring(drawn.svg).iter()}
    assert {":(", "<3", "<script> &"} <= shown
    ElementTree.fromstring(drawn.to_bytes("graphml"))
    lines = posts.kwic("tea")
    assert [row["match"] + row["after"] for row in lines.to_dicts()] == texts
    assert "tea <b>" in str(lines)
    assert "\b" not in str(lines)


def test_names_that_are_special_to_scripts_are_ordinary_words():
    found = tree(["tea constructor", "tea __proto__", "tea watch"], "tea")
    assert shape(found["after"]) == [("__proto__", 1), ("constructor", 1), ("watch", 1)]


def test_reposts_fold_whatever_their_links():
    reposts = [f"RT @ada: tea is great https://t.co/x{n}" for n in range(500)]
    posts = wordtree.load(reposts + [f"tea number {n}" for n in range(20)])
    folded, all_counted = posts.draw("tea").to_dict(), posts.draw("tea", count_copies=True).to_dict()
    assert (folded["posts"], folded["copies"]) == (21, 499)
    assert (all_counted["posts"], all_counted["copies"]) == (520, 0)


def test_a_broken_last_word_makes_no_branch():
    cut = ("RT @ada: " + "word " * 24 + "tea wonderful")[:139] + "…"
    assert cut.endswith("tea wonder…")
    assert shape(tree([cut, "RT @bo: tea time…"], "tea")["after"]) == [("time", 1)]


def test_an_export_has_every_hit():
    lines = wordtree.load([f"tea {n}" for n in range(1500)]).kwic("tea")
    assert len(list(csv.DictReader(io.StringIO(lines.to_bytes("csv").decode())))) == lines.total == 1500


def test_no_hits_suggests_a_near_word():
    with pytest.raises(wordtree.NoHitsError, match="Did you mean “tea”") as caught:
        tree(["more tea", "coffee"], "teaa")
    assert caught.value.suggestions == ("tea",)


def test_emoji_carry_sentiment():
    lines = wordtree.load(["today ❤️", "today 😡"]).kwic("today")
    assert lines.table["sentiment"].to_list() == ["positive", "negative"]


@pytest.mark.parametrize("start", ["=SUM(A1)", "+1+1", "-2+3", "@SUM(A1)", " =1"])
def test_a_csv_export_opens_as_text(start):
    posts = wordtree.load([{"text": f"{start} tea {start}", "=note": start, "score": "-1"}])
    header, row = csv.reader(io.StringIO(posts.kwic("tea").to_bytes("csv").decode()))
    assert [cell for cell in header + row if cell.lstrip().startswith(tuple("=+-@"))] == ["-1"]
    assert row[0].endswith(f"{start.strip()} ")
