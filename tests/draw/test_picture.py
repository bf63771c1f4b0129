"""The picture, as Chromium really draws it."""

import shutil
import subprocess
from itertools import combinations

import pytest

import wordtree

# The box of each label's ink: a line box is taller than its letters.
LABELS = """() => [...document.querySelectorAll("text")].map((text) => {
    const box = text.getBoundingClientRect(), size = parseFloat(text.getAttribute("font-size"));
    const baseline = new DOMPoint(0, text.y.baseVal[0].value).matrixTransform(text.getScreenCTM()).y;
    const [top, bottom] = [baseline - size * 0.78, baseline + size * 0.22];
    return {text: text.textContent, left: box.left, right: box.right, top, bottom};
})"""
LONG = " ".join(f"word{n}" for n in range(45))[:276]
AWKWARD = {
    "chinese": (["我喜欢猫", "猫很可爱", "我们都喜欢猫咪", "猫很可爱也很聪明" * 9, "他不喜欢猫很久了"], "猫"),
    "hebrew": (["אני אוהב תה חם מאוד #tea", "אני אוהב תה קר", "הוא שותה תה חם בבוקר"], "תה"),
    "arabic": (
        ["أنا أحب الشاي الساخن جدا #tea", "أنا أحب الشاي البارد", "هو يشرب الشاي الساخن صباحا"],
        "الشاي",
    ),
    "emoji": (
        ["😡😡 tea👨‍👩‍👧🇨🇦❤️#yum", "🔥 tea 👨‍👩‍👧 is 🔥🔥 wow", "so 🔥 tea ❤️ ❤️ x", "привет tea WWWWW"],
        "tea",
    ),
    "long": ([f"tea {LONG}", f"{LONG} tea", "tea " + "W" * 300], "tea"),
    "long keyword": ([f"a {LONG} b"], LONG),
}


def check(page, tmp_path, drawn):
    path = tmp_path / "tree.svg"
    drawn.save(path)
    page.set_viewport_size({"width": 6000, "height": 900})
    page.goto(path.as_uri())
    page.evaluate("document.fonts.ready")
    assert page.evaluate("[...document.fonts].some((font) => font.status === 'loaded')")
    labels, canvas = page.evaluate(LABELS), page.evaluate("document.documentElement.getBoundingClientRect()")
    assert len(labels) > 5
    outside = [
        each
        for each in labels
        if each["left"] < 0
        or each["top"] < 0
        or each["right"] > canvas["right"]
        or each["bottom"] > canvas["bottom"]
    ]
    overlapping = [
        (one["text"], other["text"])
        for one, other in combinations(labels, 2)
        if min(one["right"], other["right"]) - max(one["left"], other["left"]) > 0.5
        and min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) > 0.5
    ]
    assert (outside, overlapping) == ([], [])


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_labels_fit(page, tmp_path, name):
    posts, keyword = AWKWARD[name]
    check(page, tmp_path, wordtree.load(posts).draw(keyword))


@pytest.mark.parametrize(
    ("keyword", "options"),
    [
        ("tram", {}),
        ("the", {"rows": 120}),
        ("bonde", {"locale": "pt", "colour": "emotion"}),
        ("cat", {"side": "before"}),
    ],
)
def test_the_samples_fit(page, tmp_path, samples, keyword, options):
    check(page, tmp_path, wordtree.load(samples / "*.csv").draw(keyword, **options))


def test_real_posts_fit(page, tmp_path, shared):
    posts = wordtree.load(shared / "data/corpora/airline.en.jsonl.gz")
    for keyword in ("customer service", "flight", "❤️", "thank*"):
        check(page, tmp_path, posts.draw(keyword))


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_labels_can_be_written_as_pdf(name):
    posts, keyword = AWKWARD[name]
    assert wordtree.load(posts).draw(keyword).to_bytes("pdf").startswith(b"%PDF")


def test_a_long_sentence_is_cut_with_a_mark_and_fits_a_narrow_window(page, tmp_path):
    wordtree.load([f"tea {LONG}"]).draw("tea").save(tmp_path / "tree.svg")
    page.set_viewport_size({"width": 800, "height": 600})
    page.goto((tmp_path / "tree.svg").as_uri())
    (label,) = [each for each in page.evaluate(LABELS) if each["text"].startswith("word0")]
    assert label["text"].endswith("…")
    assert label["right"] <= 800
    assert page.locator(".wt-branch title").text_content().startswith(LONG)


def test_a_ribbon_is_striped_and_a_word_is_sized_by_count(page, tmp_path):
    posts = [
        {"text": f"tea {word}", "y": label}
        for word, label in [("big", "pos")] * 20 + [("big", "neg")] * 5 + [("small", "neg")]
    ]
    wordtree.load(posts, label_column="y").draw("tea", theme="auto").save(tmp_path / "tree.svg")
    page.goto((tmp_path / "tree.svg").as_uri())
    big, small = page.locator(".wt-branch").all()
    assert [path.get_attribute("class") for path in big.locator("path").all()] == ["f-negative", "f-positive"]
    assert (
        big.locator("text").first.bounding_box()["height"]
        > 1.5 * small.locator("text").first.bounding_box()["height"]
    )
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.querySelector('.f-paper')).fill") == "rgb(21, 24, 29)"


@pytest.mark.skipif(not shutil.which("rsvg-convert"), reason="needs librsvg")
def test_librsvg_draws_the_labels(tmp_path):
    from pypdf import PdfReader

    wordtree.load(["lovely tea with milk"]).draw("tea").save(tmp_path / "tree.svg")
    subprocess.run(["rsvg-convert", "-f", "pdf", "-o", "tree.pdf", "tree.svg"], cwd=tmp_path, check=True)
    assert "withmilk" in PdfReader(tmp_path / "tree.pdf").pages[0].extract_text().replace(" ", "")
