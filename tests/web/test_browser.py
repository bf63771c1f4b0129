"""The page, in Chromium."""

import re
import shlex
import threading
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from flask import request
from playwright.sync_api import expect

import wordtree
from wordtree.api.dataset import Dataset
from wordtree_web.workspace import Workspace

expect.set_options(timeout=20_000)


def branch(page, text, side="after"):
    return page.locator(f'#tree [data-node^="{side}"][data-text="{text}" i]').first


def choose(page, text, side="after"):
    branch(page, text, side).locator(".wt-target").click()


def query(page):
    return {name: values[-1] for name, values in parse_qs(urlsplit(page.url).query).items()}


def expect_hits(page, count):
    expect(page.locator("#facts")).to_contain_text(f"{count:,} hit")


def test_from_the_start_to_the_posts_behind_a_branch_and_back(page, site, trams):
    page.goto(site)
    page.evaluate("window.neverReloaded = true")
    page.locator(".suggestions a", has_text="tram").first.click()
    expect_hits(page, trams.kwic("tram").total)
    page.get_by_role("link", name="Exact words").click()
    choose(page, "was")
    expect_hits(page, trams.kwic("tram", after="was").total)
    page.go_back()
    expect_hits(page, trams.kwic("tram").total)
    choose(page, "late")
    late = trams.kwic("tram", after="was late")
    expect(page.locator("#lines-heading")).to_have_text(f"Lines 1–{late.total} of {late.total}")
    assert query(page) == {"q": "tram", "gist": "0", "after": "was late"}
    assert [text.strip()[:8].lower() for text in page.locator(".kwic .after").all_inner_texts()] == [
        "was late"
    ] * late.total
    assert int(branch(page, "the", "before").get_attribute("data-count")) <= late.total
    page.locator(".kwic").first.click()
    expect(page.locator(".post").first).to_have_text(late.table["text"][0])

    page.locator("#trail a", has_text="was").click()
    expect_hits(page, trams.kwic("tram", after="was").total)
    page.go_back()
    expect_hits(page, late.total)
    for _ in range(3):
        page.go_back()
    expect(page.locator(".suggestions")).to_be_visible()
    page.go_forward()
    expect_hits(page, trams.kwic("tram").total)
    assert page.evaluate("window.neverReloaded")
    page.reload()
    expect_hits(page, trams.kwic("tram").total)


def test_search_completes_and_suggests(page, site):
    page.goto(site)
    page.locator("#q").press_sequentially("new tra")
    page.get_by_role("option", name="new tram", exact=True).click()
    expect(page.locator("#trail")).to_have_text("new tram")
    page.fill("#q", "tikcet")
    page.press("#q", "Enter")
    page.locator("#missing").get_by_role("link", name="ticket", exact=True).click()
    expect(page.locator("#q")).to_have_value("ticket")


def test_pointing_lights_the_other_side_and_offers_a_new_root(page, serve):
    posts = [
        "hot tea please",
        "hot tea please",
        "iced tea please",
        "green tea leaves",
        "please, iced tea leaves",
    ]
    page.goto(serve(Workspace(Dataset(wordtree.load(posts)))) + "/?q=tea")
    branch(page, "please").locator(".wt-target").hover()
    expect(page.locator("#card")).to_contain_text("3 hits (60%)")
    expect(page.locator("#card")).to_contain_text("Before it: hot\xa02 · iced\xa01")
    assert [each.get_attribute("data-text") for each in page.locator("#tree [data-node].dim").all()] == [
        "please",
        "green",
    ]
    page.locator("#card [data-action=exclude]").click()
    expect_hits(page, 2)
    branch(page, "green", "before").locator(".wt-target").hover()
    page.keyboard.press("l")
    expect_hits(page, 1)
    branch(page, "leaves").locator(".wt-target").hover()
    page.locator("#card [data-action=root]").click()
    expect(page.locator("#trail")).to_have_text("leaves")


def test_more_opens_the_next_branches(page, site):
    page.goto(f"{site}/?q=tram&side=after")
    first = {
        each.get_attribute("data-text") for each in page.locator('[data-node][data-parent="after"]').all()
    }
    page.locator('a.wt-note[data-parent="after"] .wt-target').click()
    expect(page.get_by_role("link", name="Largest branches")).to_be_visible()
    second = {
        each.get_attribute("data-text") for each in page.locator('[data-node][data-parent="after"]').all()
    }
    assert len(second) > 5
    assert not first & second


def test_filters_the_timeline_and_muting(page, site, trams):
    page.goto(f"{site}/?q=tram")
    page.click("#legend-negative")
    wanted = {"sentiment": "negative"}
    expect_hits(page, trams.kwic("tram", **wanted).total)

    bars = [each.bounding_box() for each in page.locator("#timeline .wt-bar .wt-target").all()]
    page.mouse.move(bars[3]["x"] + 9, bars[3]["y"] + 9)
    page.mouse.down()
    page.mouse.move(bars[5]["x"] + 9, bars[5]["y"] + 9, steps=4)
    page.mouse.up()
    wanted |= {"since": "2026-09-17", "until": "2026-09-19"}
    expect_hits(page, trams.kwic("tram", **wanted).total)
    expect(page.locator("#timeline .outside")).to_have_count(4)

    wanted["exclude_author"] = page.locator(".author").first.inner_text()
    page.locator(".mute").first.click()
    expect_hits(page, trams.kwic("tram", **wanted).total)

    page.click("#filters-summary")
    page.fill("[name=where]:visible", "topic=tram")
    page.check("[name=statements]")
    page.get_by_role("button", name="Apply").click()
    wanted |= {"where": "topic=tram", "statements": "1"}
    expect_hits(page, trams.kwic("tram", **wanted).total)
    assert query(page) == {"q": "tram", "gist": "1"} | wanted

    page.get_by_role("link", name="Remove: only negative").click()
    expect_hits(page, trams.kwic("tram", **wanted | {"sentiment": None}).total)


def test_lines_are_aligned_sorted_and_paged(page, site, trams):
    page.goto(f"{site}/?q=tram")
    page.click("#sort-right")
    expect(page.locator("#sort-right")).to_have_attribute("aria-current", "true")
    page.click("#next")
    expect(page.locator("#lines-heading")).to_contain_text("Lines 26–50 of")
    assert (
        page.locator(".author").all_inner_texts()
        == trams.kwic("tram", sort="right").table["author"][25:50].to_list()
    )
    middles = [
        box["x"] + box["width"] / 2 for box in (each.bounding_box() for each in page.locator(".kwic b").all())
    ]
    assert max(middles) - min(middles) < 4


def test_exports_and_the_command_make_the_same_picture(page, site, command, tmp_path):
    page.goto(f"{site}/?q=tram&after=is&rows=6&order=sentiment&exclude=it's")
    page.click("#export-summary")
    saved = {}
    for name in ("SVG", "PNG", "PDF", "lines as CSV"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        saved[name] = Path(download.value.path()).read_bytes()
    assert (saved["PNG"][1:4], saved["PDF"][1:4], saved["lines as CSV"][3:21]) == (
        b"PNG",
        b"PDF",
        b"before,match,after",
    )
    assert command(*shlex.split(page.inner_text("#command"))[1:]).returncode == 0
    assert (tmp_path / "tree.svg").read_bytes() == saved["SVG"]


def test_a_standalone_svg_may_use_its_own_font(page, site):
    page.goto(f"{site}/tree.svg?q=tram")
    assert page.evaluate(
        "document.fonts.ready.then(() => [...document.fonts].some((font) => font.status === 'loaded'))"
    )


def test_files_can_be_chosen_or_dropped_and_text_pasted(page, site, samples, caplog):
    caplog.set_level("INFO", "wordtree")
    page.goto(site)
    page.set_input_files("[name=files]", samples / "bonde.pt.csv")
    page.get_by_role("button", name="Open").click()
    expect(page.locator(".suggestions")).to_contain_text("bonde")
    expect(page.locator("#suggested")).to_contain_text("Read 490 posts from bonde.pt.csv")
    send = """([kind, text]) => {
        const data = new DataTransfer();
        kind === "drop" ? data.items.add(new File([text], "a.csv")) : data.setData("text/plain", text);
        const event = kind === "drop" ? new DragEvent(kind, {dataTransfer: data, bubbles: true, cancelable: true})
            : new ClipboardEvent(kind, {clipboardData: data, bubbles: true});
        document.body.dispatchEvent(event);
    }"""
    page.evaluate(send, ["drop", "text\nmango juice\nmango jam\n"])
    expect(page.locator(".suggestions")).to_contain_text("mango")
    page.evaluate(send, ["paste", "guava juice\nguava jam\n"])
    page.locator(".suggestions a", has_text="guava").first.click()
    expect_hits(page, 2)

    page.evaluate(send, ["drop", "a,b\n1,2\n"])
    expect(page.locator("#message")).to_contain_text("a.csv")
    assert "400" in page.problems.pop()
    expect_hits(page, 2)


def test_a_gist_opens_first_and_each_number_leads_to_its_posts(page, site, trams, axe):
    page.goto(f"{site}/?q=tram")
    expect(page.get_by_role("link", name="Gist")).to_have_attribute("aria-current", "true")
    assert not axe(page)
    count = int(branch(page, "late").get_attribute("data-count"))
    choose(page, "late")
    expect_hits(page, count)
    assert query(page) == {"q": "tram", "gist": "1", "after": "late"}
    page.click("#export-summary")
    expect(page.locator("#command")).to_contain_text("--gist --after late")
    page.keyboard.press("Escape")

    bar = page.locator("#timeline .wt-bar").last
    posts = int(re.search(r"(\d+) posts?", bar.locator("title").text_content())[1])
    bar.locator(".wt-target").click()
    expect(page.locator("#facts")).to_contain_text(f" in {posts} post")

    page.goto(f"{site}/?q=tram")
    page.click("#accounts-summary")
    row = page.locator("#accounts tr").first
    posts = int(row.locator("td").first.inner_text())
    row.get_by_role("link").first.click()
    expect(page.locator("#facts")).to_contain_text(f" in {posts} posts")
    page.go_back()
    page.click("#accounts-summary")
    name = row.locator("th").inner_text()
    row.get_by_role("link").last.click()
    expect_hits(page, trams.kwic("tram", exclude_author=name).total)


def test_the_keyboard_path(page, site, trams):
    page.goto(f"{site}/?gist=0")
    page.keyboard.press("/")
    page.keyboard.type("tram")
    page.keyboard.press("Enter")
    expect(page.locator("#tree")).to_be_visible()
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("!!document.activeElement.closest('#tree')"):
            break
    expect(branch(page, "is")).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#card strong")).to_have_text("so")
    assert branch(page, "so").get_attribute("aria-label").startswith("tram is so: ")
    page.keyboard.press("Enter")
    expect_hits(page, trams.kwic("tram", after="is so").total)
    page.keyboard.press("Backspace")
    expect_hits(page, trams.kwic("tram", after="is").total)
    page.keyboard.press("Backspace")
    expect_hits(page, trams.kwic("tram").total)
    page.keyboard.press("Home")
    page.keyboard.press("ArrowLeft")
    expect(branch(page, "the", "before")).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#card strong")).to_have_text("new")
    page.keyboard.press("k")
    expect(page.locator("#trail")).to_have_text("new")


def test_a_large_tree_can_be_panned_and_zoomed(page, site):
    page.goto(f"{site}/?q=the&rows=90")
    picture = page.locator("#tree svg")
    width = picture.bounding_box()["width"]
    page.get_by_role("button", name="Larger").click()
    before = picture.bounding_box()
    assert before["width"] == pytest.approx(width * 1.25, abs=2)
    page.mouse.move(600, 400)
    page.mouse.down()
    page.mouse.move(600, 550, steps=3)
    page.mouse.up()
    assert picture.bounding_box()["y"] == pytest.approx(before["y"] + 150, abs=2)
    assert query(page) == {"q": "the", "rows": "90"}
    page.get_by_role("button", name="Fit").click()
    assert picture.bounding_box()["height"] <= page.locator("#viewport").bounding_box()["height"]


def test_a_slow_answer_never_overwrites_a_newer_one(page, serve, trams):
    asked, released = threading.Event(), threading.Event()

    class Slow(Workspace):
        def dataset(self, upload=None):
            if request.args.get("q") == "film":
                asked.set()
                released.wait(20)
            return self.served

    page.goto(serve(Slow(Dataset(trams))))
    page.evaluate(
        """async () => {
            const { visit } = await import("/static/navigate.js");
            window.slow = visit("/?q=film");
        }"""
    )
    assert asked.wait(20)
    page.evaluate("""() => { q.value = "cat"; q.form.requestSubmit(); }""")
    expect(page.locator("#trail")).to_have_text("cat")
    released.set()
    assert page.evaluate("window.slow") is False
    assert (page.inner_text("#trail"), query(page)) == ("cat", {"q": "cat"})


def test_a_refresh_between_press_and_release_loses_no_click(page, serve):
    workspace = Workspace(Dataset(wordtree.load(["more tea"])))
    page.goto(serve(workspace) + "/?q=tea")
    page.hover("#sort-left")
    page.mouse.down()
    workspace.served.publish(wordtree.load(["more tea", "less tea"]).corpus)
    page.evaluate("import('/static/navigate.js').then((module) => module.refresh())")
    page.mouse.up()
    expect(page.locator("#sort-left")).to_have_attribute("aria-current", "true")
    expect_hits(page, 2)


def test_posts_and_keywords_stay_text(page, serve):
    attack = '"><img src=x onerror=alert(1)><script>alert(1)</script>'
    words = ("constructor", "__proto__", "watch", attack)
    posts = [
        {"text": f"tea {word}", "author": attack, "url": "javascript:alert(1)", "kind": word}
        for word in words
    ]
    site = serve(Workspace(Dataset(wordtree.load(posts))))
    page.goto(f"{site}/?q=tea")
    for word in words[:3]:
        branch(page, word).locator(".wt-target").hover()
        expect(page.locator("#card strong")).to_have_text(word)
    choose(page, "__proto__")
    expect_hits(page, 1)
    page.fill("#q", attack)
    page.press("#q", "Enter")
    expect(page.locator("#trail")).to_have_text(attack)
    assert page.locator("main img, main script:not([src]), [href^=javascript]").count() == 0
    assert page.text_content(".post") == f"tea {attack}"


def test_without_scripts_the_tree_and_its_links_work(browser, site, trams):
    with browser.new_context(java_script_enabled=False, locale="pt-BR") as context:
        page = context.new_page()
        page.goto(site)
        page.fill("#q", "tram")
        page.get_by_role("button", name="Buscar").click()
        page.get_by_role("link", name="Palavras exatas").click()
        choose(page, "was")
        expect(page.locator("#facts")).to_contain_text(f"{trams.kwic('tram', after='was').total} ocorrências")
        expect(page.get_by_role("button", name="Ajustar")).to_be_hidden()


@pytest.mark.parametrize(("theme", "width"), [("light", 1440), ("dark", 375)])
def test_every_view_is_accessible_and_fits(page, site, axe, theme, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=theme)
    for address, menu in (
        ("/", "settings"),
        ("/?q=tram&after=is&lang=en", "filters"),
        ("/?q=tramm", None),
        ("/?q=cat&locale=pt", "export"),
    ):
        page.goto(site + address)
        if menu:
            page.click(f"#{menu}-summary")
        assert axe(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
