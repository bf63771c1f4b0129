import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from corrections.skating import skating, written
from playwright.sync_api import expect

import wordtree


@contextmanager
def server(path):
    arguments = [sys.executable, "-m", "wordtree", "serve", path, "--port", "0", "-q"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://[\d.:]+", process.stderr.readline())[0]
        finally:
            process.kill()


def share(page, label):
    return int(re.search(r"\d+", page.locator(f"#legend-{label}").inner_text())[0])


def corrected(page):
    return page.locator(".lines [aria-pressed='true']")


def test_corrections_and_better_colours_outlast_a_restart(page, skate):
    with server(skate) as address:
        for keyword, label in (("resurfaced", "negative"), ("sick", "positive")):
            page.goto(f"{address}/?q={keyword}")
            for line in range(8):
                page.locator(".lines > li").nth(line).get_by_role("button", name=label).click()
                expect(corrected(page)).to_have_count(line + 1)
        expect(page.locator("#taught")).to_contain_text("skate.csv.corrections")
        assert 0 < share(page, "positive") < 50
        page.get_by_role("link", name="Teach them to the model").click()
        page.get_by_role("button", name="Retrain").click()
        expect(page.locator("#outcome")).to_contain_text("adopted", timeout=60_000)
    with server(skate) as address:
        page.goto(f"{address}/?q=sick")
        expect(corrected(page)).to_have_count(8)
        assert share(page, "positive") > 90
        assert (
            page.locator("#tree text.f-positive").count() > 5 > page.locator("#tree text.f-negative").count()
        )
        page.goto(f"{address}/review")
        page.get_by_role("button", name="Go back").click()
        expect(page.locator("#in-use")).to_contain_text("the bundled model")


def test_keys_label_explain_and_undo_and_the_tree_follows(page, serve, app, tmp_path):
    path = written(tmp_path / "two.csv", [{"text": "I love the tram"}, {"text": "what a wonderful tram"}])
    page.goto(f"{serve(app(path).workspace)}/?q=tram")
    page.locator(".kwic").first.focus()
    for key in ("ArrowDown", "w", "2", "1"):
        page.keyboard.press(key)
    expect(page.locator("#legend-negative")).to_contain_text("50%")
    expect(page.locator("#tree a:has(rect.f-negative)")).to_contain_text("wonderful")
    expect(page.locator(".why .said .ink-positive")).to_contain_text(["wonderful"])
    expect(page.locator(".kwic").nth(1)).to_be_focused()
    page.keyboard.press("u")
    expect(page.locator("#legend-neutral")).to_contain_text("50%")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#legend-positive")).to_contain_text("100%")


def test_the_queue_moves_on_as_keys_are_pressed(page, serve, app, skate):
    page.goto(f"{serve(app(skate).workspace)}/review")
    first = page.locator("#queue .said").first.inner_text()
    for key in "312":
        page.keyboard.press(key)
    expect(page.locator("#recent [aria-pressed='true'] bdi")).to_have_text(
        ["neutral", "negative", "positive"]
    )
    expect(page.locator("#recent .said").last).to_have_text(first)
    expect(page.locator("#queue")).not_to_contain_text(first)
    expect(page.locator("#trust")).to_contain_text("of your 3 labels")


def test_it_works_with_scripts_off(browser, serve, app, skate):
    with browser.new_context(java_script_enabled=False, locale="en-US") as context:
        page = context.new_page()
        page.goto(f"{serve(app(skate).workspace)}/?q=sick&offset=25")
        page.get_by_role("button", name="positive").first.click()
        expect(page.locator("#lines-heading")).to_contain_text("Lines 26")
        expect(page.locator("#lines")).to_contain_text("skate.csv.corrections")
        page.get_by_role("link", name="Why?").first.click()
        expect(page.locator(".why")).to_contain_text("Towards negative")
        page.locator("[aria-pressed='true']").click()
        expect(page.locator("[aria-pressed='true']")).to_have_count(0)


@pytest.mark.parametrize(("theme", "width", "column"), [("light", 1440, "label"), ("dark", 390, "topic")])
def test_the_pages_are_accessible_and_fit(page, serve, app, axe, tmp_path, theme, width, column):
    rows = [
        row | {"text": row["text"] + " <img src=x>", "topic": f"<i>{row['topic']}: x"} for row in skating(120)
    ]
    path = written(tmp_path / "skate.csv", rows)
    wordtree.load(path).train(label_column=column).save(tmp_path / "own.model")
    served = app(path, model=tmp_path / "own.model")
    for key, row in zip(served.keys("skate"), rows[1:13], strict=False):
        served.correct(key, row[column], "sentiment" if column == "label" else "category")
    page.set_viewport_size({"width": width, "height": 900})
    address = serve(served.workspace)
    for place in ("/review?locale=pt", "/?q=skate", f"/why?post={key}"):
        page.goto(f"{address}{place}&theme={theme}")
        assert page.locator("[aria-pressed='true']").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not page.locator("main img").count()
        assert axe(page) == []
