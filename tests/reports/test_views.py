import html
import re
from urllib.parse import unquote

import pytest

from wordtree.api.dataset import Dataset
from wordtree_web.app import create_app
from wordtree_web.workspace import Workspace


@pytest.fixture(scope="module")
def workspace(tram):
    return Workspace(Dataset(tram, ["/home/someone/tram.en.csv"]))


@pytest.fixture(scope="module")
def client(workspace):
    return create_app(workspace).test_client()


@pytest.fixture(scope="module")
def address(serve, workspace):
    return serve(workspace)


@pytest.mark.parametrize(
    "path",
    [
        "/trends?q=tram&topics=0&since=2026-09-15",
        "/compare?q=tram&split=2026-09-18",
        "/compare?q=late&by=topic",
        "/compare?q=tram&split=2026-09-18&near=the&within=2",
        "/compare?q=ticket&q=bus&stem=1",
        "/compare?q=tram&q=bus&last=150",
    ],
)
def test_every_term_and_bar_leads_to_the_posts_that_it_counts(client, path):
    links = re.findall(r'<a class="wt-(?:row|bar)"[^>]*href="([^"]+)"><title>([^<]*)', client.get(path).text)
    counted = [(html.unescape(href), re.search(r"(\d+) posts? ·", words)) for href, words in links]
    counted = [(href, int(found[1])) for href, found in counted if found]
    assert len(counted) > 10
    for href, posts in counted:
        assert client.get("/api/tree" + href[1:]).json["posts"] == posts, href


def test_every_link_of_a_report_finds_a_tree(client):
    article = client.get("/report?q=bus&topics=2&lang=en").text.partition("<article")[2]
    links = {html.unescape(href) for href in re.findall(r'href="/(\?[^"]+)"', article)}
    assert len(links) > 30
    assert [
        link
        for link in links
        if "lang=en" not in unquote(link) or client.get(f"/api/tree{link}").status_code != 200
    ] == []


def test_addresses_give_what_the_library_does(client, tram):
    assert client.get("/api/trends?q=tram&topics=0").json == tram.trends("tram", topics=0).to_dict()
    assert client.get("/api/compare?q=tram&q=bus").json == tram.compare("tram", "bus").to_dict()
    download = client.get("/report.html?q=tram&download=1")
    assert download.data == tram.report("tram", source="tram.en.csv").to_bytes("html")
    assert download.headers["Content-Disposition"] == 'attachment; filename="report-tram.html"'


def test_an_unchanged_view_is_not_worked_out_again(client):
    etag = client.get("/compare?q=tram&q=bus").headers["ETag"]
    assert client.get("/compare?q=tram&q=bus", headers={"If-None-Match": etag}).status_code == 304
    assert client.get("/compare?q=film&q=bus", headers={"If-None-Match": etag}).status_code == 200


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/compare?q=tram", 200, "Give two to four keywords"),
        ("/compare?q=tram&q=bus&by=topic", 400, "not both"),
        ("/trends?q=trram", 200, "Did you mean"),
        ("/trends?stem=1&topics=0", 200, "Trends in all posts"),
        ("/report?q=tram&model=/etc", 400, "no option"),
    ],
)
def test_a_question_without_an_answer_keeps_its_form(client, path, status, words):
    response = client.get(path)
    assert (response.status_code, words in response.text, "<form" in response.text) == (status, True, True)


def test_from_the_form_to_a_tree(page, address):
    page.goto(f"{address}/compare?q=tram")
    page.get_by_label("Keyword 2").fill("bus")
    page.get_by_role("button", name="Show").click()
    assert page.locator("h1").inner_text() == "“tram” and “bus” compared"
    page.locator("a.wt-row", has_text="replacement").click()
    page.wait_for_selector("#line-list li")
    assert page.locator("#q").input_value() == "replacement"


def test_a_word_used_alike_can_join_the_search(page, address):
    page.goto(f"{address}/trends?q=tram&topics=0")
    page.get_by_role("link", name="+ bus").click()
    assert page.locator("#q").input_value() == "tram|bus"


@pytest.mark.parametrize(
    "path", ["/trends?q=tram&theme=dark", "/compare?by=topic", "/report?q=bus&locale=pt"]
)
def test_pages_are_accessible_and_fit_a_phone(page, address, axe, path):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(address + path)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert axe(page) == []
