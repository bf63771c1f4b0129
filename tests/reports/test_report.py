import io
import re
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import polars as pl
import pytest
from pypdf import PdfReader

import wordtree
from wordtree.index.corrections import Classifier
from wordtree.reports.render.document import Card, Row
from wordtree.store import Collection

START = datetime(2026, 9, 14, 8, tzinfo=UTC)
PEOPLE = ("ada_lovelace", "grace.bsky.social", "linus@example.social")
# Labels that leave the picture, or that cross another.
MISPLACED = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
    const cross = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.4 * Math.min(a.height, b.height);
    return texts.filter(([, box], place) => box.left < frame.left - 4 || box.right > frame.right + 4
        || texts.slice(0, place).some(([, other]) => cross(box, other))).map(([words]) => words);
})"""


def titles(report):
    return [finding["title"] for finding in report.to_dict()["keywords"][0]["findings"]]


def words_in(svg):
    return " ".join("".join(each.itertext()) for each in ElementTree.fromstring(svg).findall(".//{*}text"))


@pytest.fixture(scope="module")
def chatty():
    posts = [
        {
            "text": f"{'RT @' + name + ': ' if n % 7 == 0 else ''}@{name} thanks @acme @{name} for the {n} rockets, "
            f"ask me at {name[:3]}.private@mail.example https://x.example/{name}/status/{n}",
            "author": f"writer{n % 3}",
            "created_at": START + timedelta(hours=n),
        }
        for n in range(90)
        for name in [PEOPLE[n // 30]]
    ]
    return wordtree.load(posts).indexed()


def test_a_report_has_every_part(tram):
    words = words_in(tram.report("tram", source="tram.en.csv", lang="en").to_bytes("svg"))
    parts = (
        "556 hits|551 posts|Emotions|Volume over time|Sentiment over time|Top words|Hot terms|Typical posts"
    )
    method = "962 posts from tram.en.csv|14–20 Sep 2026|language: en|Not counted: 94|Unscored"
    assert [part for part in f"{parts}|{method}|{tram.model.name}".split("|") if part not in words] == []


def test_findings_tell_the_samples_story(tram):
    assert {
        "More negative than usual: 18 Sep 2026",
        "The busiest period: 18 Sep 2026",
        "“cat” is on the rise",
    } <= set(titles(tram.report("tram")))


@pytest.mark.parametrize(
    ("negative", "neutral", "positive", "title"),
    [
        (60, 20, 20, "Mostly negative"),
        (10, 45, 45, "More positive than negative"),
        (25, 70, 5, "Mostly neutral, leaning negative"),
        (7, 2, 4, "Neither side clearly leads"),
        (9, 0, 0, "Too few posts to tell how people feel"),
    ],
)
def test_the_balance_is_claimed_only_beyond_chance(labelled, negative, neutral, positive, title):
    posts = labelled(
        ("tea", "negative", negative), ("tea", "neutral", neutral), ("tea", "positive", positive)
    )
    assert titles(posts.report("tea")) == [title]


def test_a_reader_is_warned_of_one_loud_account_and_of_unscored_posts(labelled):
    posts = labelled(("tea", "positive", 20), ("tea", "", 10), author=["bot"] * 15 + list("abcdefghijklmno"))
    assert titles(posts.report("tea"))[1:] == [
        "Many posts are unscored",
        "One account does much of the talking",
    ]


def test_a_report_opens_on_the_gist_where_that_tells_more(tram):
    report = tram.report("tram", show_authors=True)
    assert b"steps over words" in report.to_bytes("html")
    assert b"steps over words" not in tram.report("tram", gist=False).to_bytes("html")
    assert b"steps over words" in tram.compare("tram", "bus").to_bytes("svg")
    for each in report.to_dict()["keywords"][0]["typical"]:
        before, _, after = (part.strip(" …") for part in each["branch"].partition("tram"))
        lines = tram.kwic("tram", gist=True, before=before, after=after)
        assert each["text"] in lines.table["text"]
        assert each["hits"] == len(lines)


def test_typical_posts_are_real_and_on_their_branch(tram, tram_table):
    typical = tram.report("tram", show_authors=True, gist=False).to_dict()["keywords"][0]["typical"]
    assert len({each["text"] for each in typical}) == 6
    for each in typical:
        assert each["text"] in tram_table["text"]
        assert each["text"] in tram.kwic(each["branch"]).table["text"]
        assert each["hits"] == tram.draw(each["branch"]).to_dict()["hits"]


def test_typical_posts_are_not_all_from_a_repetitive_minority(labelled):
    praise = [
        (f"acme {word}", "positive", 12)
        for word in ["rocks", "wins", "rules", "shines", "delights", "excels"]
    ]
    complaints = [(f"acme {word}", "negative", 8) for word in ["fails", "lies", "stalls", "leaks", "breaks"]]
    scattered = [(f"acme word{n}", "negative", 1) for n in range(200)]
    rows = labelled(*praise, *complaints, *scattered).report("acme").document().blocks
    inks = [item.ink for row in rows if isinstance(row, Row) for item in row.items if isinstance(item, Card)]
    assert inks.count("negative") > inks.count("positive") > 0


@pytest.mark.parametrize("format", ["svg", "html", "json", "pdf"])
def test_nobody_is_named_unless_asked_for(chatty, format):
    def written(analysis):
        content = analysis.to_bytes(format)
        if format == "pdf":
            return " ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
        return re.sub(r"base64,[^)]*", "", content.decode())

    names = "(?i)ada_lovelace|grace|linus|private|writer[0-9]"
    filters = {
        "exclude_author": "writer2",
        "where": ["author=writer0", "author=writer1"],
        "exclude": "@gracex",
    }
    text = written(chatty.report("acme", "thanks", **filters))
    assert "@acme" in text
    assert not re.findall(names, text)
    if format != "pdf":
        assert not re.findall(names, written(chatty.compare("acme", split="2026-09-16")))
        assert not re.findall(names, written(chatty.report("@*", topics=3)))
        assert "@ada_lovelace" in written(chatty.report("acme", show_authors=True))


def test_hidden_handles_make_one_branch(chatty):
    svg = chatty.report("acme").to_bytes("svg").decode()
    assert len(re.findall(r"<title>@…[^<]*: 90 hits", svg)) >= 1


@pytest.mark.parametrize("format", ["svg", "html"])
def test_the_same_posts_give_the_same_bytes(command, samples, tram, tmp_path, format):
    done = command(
        "report", samples / "tram.en.csv", "-k", "tram", "-k", "bus", "-o", f"r.{format}", "--topics", 3
    )
    assert (done.returncode, done.stdout) == (0, "")
    # The command indexes only the posts that may match, and this has them all.
    again = tram.report("tram", "bus", source="tram.en.csv", topics=3).to_bytes(format)
    assert (tmp_path / f"r.{format}").read_bytes() == again


def test_a_pdf_takes_colour_emoji_and_right_to_left_text():
    report = wordtree.load(["tea 💚 is good 🚋", "الشاي 💚 tea"]).report("tea")
    assert "What is said" in PdfReader(io.BytesIO(report.to_bytes("pdf"))).pages[0].extract_text()


def test_a_pdf_has_a4_pages_of_text(tram):
    pages = PdfReader(io.BytesIO(tram.report("tram").to_bytes("pdf"))).pages
    assert {(round(page.mediabox.width), round(page.mediabox.height)) for page in pages} == {(595, 842)}
    assert "What is said about" in pages[0].extract_text()
    assert "Uncertainty" in pages[-1].extract_text()


AWKWARD = {
    "one post": (["tea"], ["tea"]),
    "no words beside": (["tea", "tea", "coffee"], ["tea", "coffee"]),
    "one moment": ([{"text": f"tea is fine {n}", "created_at": START} for n in range(40)], ["tea"]),
    "no hits for one": (["tea is good", "more tea"], ["tea", "coffee"]),
    "long keywords": (
        ["w" * 900 + " is fine", "very " * 99 + "long tea"],
        ["w" * 900, "very " * 99 + "long"],
    ),
    "markup": (["<script>alert(1)</script> tea </svg> & \x01 {n} a|b ]]>"] * 3, ["tea"]),
    "other scripts": (["我喜欢喝茶" * 60, "茶很好 🍵", "أحب الشاي كثيرا"], ["茶", "الشاي"]),
    "wild dates": (
        [{"text": "tea", "created_at": datetime(year, 1, 1, tzinfo=UTC)} for year in (1970, 2200)],
        ["tea"],
    ),
    "all posts": (["tea is good", "", "🍵"], []),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_posts_give_a_modest_page(name, page):
    texts, keywords = AWKWARD[name]
    posts = wordtree.load(texts).indexed()
    report = posts.report(*keywords, topics=3)
    svg = report.to_bytes("svg")
    assert not re.search("unlikely to be chance|on the rise|than usual|\\bnan\\b", words_in(svg))
    assert report.to_bytes("json")
    assert b"<script" not in report.to_bytes("html")
    assert str(posts.trends(*keywords[:1]))
    page.set_content(svg.decode())
    assert page.evaluate(MISPLACED) == []


def test_the_command_warns_of_a_keyword_with_no_hits(command, samples, tmp_path):
    done = command("report", samples / "tram.en.csv", "-k", "bus", "-k", "zeppelin", "-o", "r.html")
    assert (done.returncode, "No hits for “zeppelin”" in done.stderr) == (0, True)
    assert "No posts for “zeppelin”" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert command("report", samples / "tram.en.csv", "-k", "zeppelin", "-o", "none.html").returncode == 1
    assert not (tmp_path / "none.html").exists()


@pytest.mark.parametrize("format", ["svg", "html"])
def test_a_file_asks_for_nothing_and_its_labels_fit(samples, page, tmp_path, format):
    path = tmp_path / f"report.{format}"
    wordtree.load(samples / "bonde.pt.csv").report("bonde", "filme", "ônibus", locale="pt", topics=4).save(
        path
    )
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    page.evaluate("document.fonts.ready")
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert page.evaluate(MISPLACED) == []


def test_a_portuguese_report_has_no_english(samples):
    posts = wordtree.load(samples / "bonde.pt.csv").indexed()
    analyses = [
        posts.report("bonde", "filme", "zepelim", locale="pt", topics=3),
        posts.trends("bonde", locale="pt"),
        posts.compare(by="author", locale="pt", count_copies=True),
    ]
    for analysis in analyses:
        assert not re.findall(
            r"(?i)\b(?:the|of|and|is|are|with|than|was|per)\b", words_in(analysis.to_bytes("svg"))
        )


def test_the_users_own_categories_colour_the_charts(samples):
    words = words_in(
        wordtree.load(samples / "tram.en.csv", label_column="topic").report("late").to_bytes("svg")
    )
    assert "bus film market tram" in words
    assert "the column “topic”" in words


def test_the_method_counts_the_users_corrections(tram):
    corpus = tram.corpus
    corrections = corpus.posts.select("_key")[1:3].with_columns(
        scheme=pl.lit("sentiment"), label=pl.lit("negative"), corrected_at=START
    )
    report = wordtree.Posts(
        corpus.classified_by(Classifier(corpus.model, corrections.with_columns(_input=0)))
    ).report("tram")
    assert "2 posts' labels were set by the user" in words_in(report.to_bytes("svg"))


def test_the_method_says_when_posts_are_a_documents_sentences(tram, tmp_path):
    (tmp_path / "tale.md").write_text("The tram came. We took the tram home.")
    said = b"Each sentence of a document counts as a post."
    assert said in wordtree.load(tmp_path / "tale.md").report("tram").to_bytes("html")
    assert said not in tram.report("tram").to_bytes("html")


def test_an_empty_collection_is_called_empty(tmp_path):
    Collection(tmp_path / "new.wordtree", create=True).close()
    with pytest.raises(wordtree.NoHitsError, match="no posts yet"):
        wordtree.load(tmp_path / "new.wordtree").trends()
