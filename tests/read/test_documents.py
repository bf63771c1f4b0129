import textwrap

import pytest
from reading import read_posts

from wordtree.common.errors import WordtreeError
from wordtree.read.parsers.feeds import posts_from_feed

SENTENCES = [
    "The tram left the square a little after six, while Dr. Lee was still looking for her ticket in the rain.",
    "Nobody on board seemed to mind the delay!",
    "It crossed the river slowly, stopped twice for no reason that anyone could see, and reached the depot at nine.",
    "By then the driver had told us the whole story of the line, from the horses to the present day.",
]
SPEECH = "\n\n".join(textwrap.fill(" ".join(part), 60) for part in (SENTENCES[:3], SENTENCES[3:]))


def test_wrapped_lines_join_into_sentences_that_know_their_place(read, said):
    posts = read("speech.txt", "A Ride\n\n" + SPEECH)
    assert posts["text"].to_list() == ["A Ride", *SENTENCES]
    assert posts["_place"].to_list() == ["line 1", "line 3", "line 4", "line 5", "line 9"]
    assert posts["_source"][0].endswith("speech.txt")
    assert "read as a document" in said[0]
    assert "5 sentences" in said[-1]


def test_a_paragraph_on_each_line(read):
    assert read("a.txt", "\n\n".join([" ".join(SENTENCES)] * 2))["text"].to_list() == SENTENCES * 2


def test_a_long_document_is_the_same_in_blocks(read, request):
    whole = read("a.txt", "\n\n".join([SPEECH] * 60))
    request.getfixturevalue("small_blocks")
    assert whole["text"].to_list() == SENTENCES * 60
    assert read("a.txt", "\n\n".join([SPEECH] * 60)).drop("_file").equals(whole.drop("_file"))


@pytest.mark.parametrize(
    "lines",
    [
        ["we drink tea with milk", "drink tea with"],
        ["tea, please", "Tea please", "tea - please!"],
        ["I met Dr. Lee in the U.S. today. Great talk"],
        ["tea :(", "tea <b>", "tea a\\", "tea\b"],
        ["<b>tea</b> is good", "yes"],
        ["[Music] tea", "{laughs} tea"],
        ["text, call, anything", "tea, milk, sugar"],
        ["message", "me about tea"],
        ["我喜欢猫", "猫很可爱"],
        [f"post number {n} says that the tea was good and hot" for n in range(30)],
        [f"Post number {n} says that the tea was good and hot." for n in range(30)],
        [f"Tea is good. post number {n} says that it was hot" for n in range(30)],
        SENTENCES,
    ],
)
def test_short_lines_are_posts(read, said, lines):
    posts = read("a.txt", "\n".join(lines))
    assert posts["text"].to_list() == lines
    assert posts["_source"].null_count() == len(lines)
    assert "a post a line" in said[0]


def test_unit_overrules(read):
    assert read("a.txt", SPEECH, unit="line").height == len(SPEECH.split("\n")) - 1
    assert read("a.txt", "We drink\ntea. Good", unit="document")["text"].to_list() == [
        "We drink tea.",
        "Good",
    ]


def test_markdown(read):
    source = """---
title: Tea
date: 2026-09-16
author: Ada
---
# On *tea*

We drink [green tea](https://a.example) **every**
day. It costs `3` &amp; up.

```
tea = code()
```

- hot
- ![a cup](cup.png) cold
"""
    posts = read("a.md", source)
    assert posts.select("text", "_place").rows() == [
        ("On tea", "line 6"),
        ("We drink green tea every day.", "line 8"),
        ("It costs 3 & up.", "line 9"),
        ("hot", "line 15"),
        ("cold", "line 16"),
    ]
    assert (posts["author"][0], posts["created_at"][0].day) == ("Ada", 16)


def test_html(read):
    page = """<!DOCTYPE html><html lang="pt-BR"><head><title>Site</title><style>p {}</style></head><body>
    <nav><a>Home</a></nav><h1>Tea</h1><!-- <p>draft</p> --><p title="a > b">We drink <b>gr</b>een
    tea &amp;amp; milk. Is 1 < 2?</p><script>let p = "<p>no</p>"</script><svg/>
    <ul><li>hot<li>cold</ul><footer>Legal</footer>"""
    posts = read("download", page)
    assert posts["text"].to_list() == ["Tea", "We drink green tea &amp; milk.", "Is 1 < 2?", "hot", "cold"]
    assert posts.select("_place", "lang").row(2) == ("paragraph 2", "pt")


def test_a_menu_in_a_comment_takes_no_text_with_it(read):
    assert read("a.html", "<!-- <nav> --><p>Kept.</p><nav>Home</nav>")["text"].to_list() == ["Kept."]


def test_the_same_sentence_in_two_documents_counts_twice(write, tmp_path):
    write("f/a.md", "Thank you."), write("f/b.md", "Thank you. Thank you.")
    assert read_posts([tmp_path / "f"]).height == 3


def test_a_document_is_the_same_wherever_it_lies(write):
    assert read_posts([write("a.txt", SPEECH), write("copy/b.txt", SPEECH)])["text"].to_list() == SENTENCES


def test_paragraphs_wrapped_by_hand(read):
    posts = read("a.txt", "It was late and the last tram\nhad gone. We\nwalked.\n\nThen it\nrained.")
    assert posts["text"].to_list() == [
        "It was late and the last tram had gone.",
        "We walked.",
        "Then it rained.",
    ]


def rss(body):
    return f"""<?xml version="1.0" encoding="ISO-8859-1"?><rss version="2.0"><channel><language>pt-br</language>
    <item><title>Chá &amp; pão</title><link>https://a.example/1</link><author>ada</author>
    <pubDate>Wed, 16 Sep 2026 05:00:05 -0300</pubDate><description><![CDATA[{body}]]></description></item>
    </channel></rss>""".encode("latin-1")


def test_a_feed_entry_is_a_post(read):
    feed = rss("<p>Está <b>quente</b> &amp; bom</p>")
    posts = posts_from_feed(feed)
    assert posts.select("text", "author", "lang", "url").rows() == [
        ("Chá & pão\nEstá quente & bom", "ada", "pt", "https://a.example/1")
    ]
    assert posts["created_at"][0].hour == 8
    assert read("feed", feed).drop("_file").equals(posts.drop("_file", "_in_table"))


def test_a_blog_is_a_run_of_sentences(read):
    feed = rss(f"<p>{' '.join(SENTENCES)}</p>" * 4)
    posts = read("feed.xml", feed)
    assert posts["text"].to_list() == ["Chá & pão", *SENTENCES * 4]
    assert posts.select("_source", "_place", "author").row(-1) == (
        "https://a.example/1",
        "paragraph 5",
        "ada",
    )
    assert read("feed.xml", feed, unit="line").height == posts_from_feed(feed).height == 1


def test_what_is_no_feed_is_refused(write):
    for body in (b"<html><p>Not found</p></html>", str(write("a.rss", rss("tea"))).encode()):
        with pytest.raises(WordtreeError, match="not an RSS or Atom feed"):
            posts_from_feed(body)
