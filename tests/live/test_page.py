import time

import pytest
from live.fakes.jetstream import commit
from live.watching import until
from playwright.sync_api import expect

from wordtree.stats.alerts import Alert
from wordtree_web.workspace import LiveWorkspace

expect.set_options(timeout=20_000)


@pytest.fixture
def site(watch, serve, jetstream):
    watching = watch(f"bluesky:{jetstream.url}", keywords=["tram", "bus"])
    workspace = LiveWorkspace(watching.monitor, {})
    workspace.alerts = watching.alerts = []
    watching.url = serve(workspace)
    until(lambda: jetstream.connections)
    return watching


def test_the_tree_changes_by_itself_and_disturbs_nothing(site, jetstream, page):
    page.goto(f"{site.url}/?q=tram")
    page.evaluate("window.neverReloaded = true")
    jetstream.post("the tram is late")
    expect(page.locator("#tree")).to_contain_text("is late")
    for _ in range(6):
        page.click("[data-zoom=in]")
    zoom = "document.querySelector('#tree svg').getScreenCTM().a"
    before = page.evaluate(zoom)
    page.fill("#q", "half typ")
    doomed = jetstream.post("the tram is <b>full</b>")
    expect(page.locator("#tree")).to_contain_text("full")
    assert page.evaluate("[neverReloaded, document.activeElement.value]") == [True, "half typ"]
    assert page.evaluate(zoom) == pytest.approx(before, rel=0.02)

    page.click("#pause")
    jetstream.emit(commit("delete", doomed))
    expect(page.locator("#live-rate")).to_contain_text("1 post kept")
    expect(page.locator("#tree")).to_contain_text("full")
    page.click("#pause")
    expect(page.locator("#view")).not_to_contain_text("full")


def test_the_window_the_gaps_and_the_alerts_are_on_the_page(site, jetstream, page, axe):
    jetstream.post("tram yesterday", ago=86_400)
    jetstream.post("tram today")
    page.goto(f"{site.url}/?q=tram")
    expect(page.locator("#tree")).to_contain_text("yesterday")
    page.get_by_role("link", name="Last hour").click()
    expect(page.locator("#tree")).not_to_contain_text("yesterday")
    expect(page.locator("#live-sources")).to_contain_text("bluesky live")
    site.runner.missed(time.time() - 900, time.time(), "The server no longer had these posts.")
    site.alerts.append(Alert("tram", "volume", time.time(), 600, 90, 12, (("tram <on> fire", 40),)))
    expect(page.locator("#live-alerts")).to_contain_text("90 posts in 10 minutes, where up to 12 is usual")
    expect(page.locator("#live-alerts")).to_contain_text("“tram <on> fire” (40)")
    page.get_by_text("1 gap in collection").click()
    expect(page.locator("#live-gaps")).to_contain_text("no longer had")
    assert axe(page) == []


def test_the_overview_shows_every_keyword_growing(site, jetstream, page, axe):
    page.goto(f"{site.url}/overview?locale=pt")
    jetstream.post("the bus is full")
    expect(page.locator("#keyword-2")).to_contain_text("is full")
    expect(page.locator("#keyword-1")).to_contain_text("Ainda não há posts")
    assert axe(page) == []
    page.click("#keyword-2")
    expect(page.locator("#tree")).to_contain_text("is full")
