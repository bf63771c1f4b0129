"""The addresses, over real HTTP on loopback."""

import csv
import html
import io
import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

import wordtree
from wordtree.api.dataset import Dataset
from wordtree_web.http import asked
from wordtree_web.http.guard import Guard
from wordtree_web.workspace import Workspace


def get(url, **more):
    return requests.get(url, timeout=60, **more)


def test_the_addresses_give_what_the_library_gives(site, trams):
    options = {"rows": 7, "after": "is", "sentiment": ["negative", "positive"], "count_copies": 1}
    drawn = trams.draw("tram", **options)
    assert get(f"{site}/tree.svg", params={"q": "tram"} | options).text == drawn.svg
    assert get(f"{site}/api/tree", params={"q": "tram"} | options).json() == drawn.to_dict()
    lines = get(f"{site}/api/kwic?q=tram&sort=right&limit=5&exclude-author=nobody").json()
    assert lines["lines"] == trams.kwic("tram", sort="right", limit=5).to_dicts()
    assert (lines["shown"], lines["total"]) == (5, trams.kwic("tram").total)


def test_a_download_has_every_line_and_a_plain_name(site, trams):
    answer = get(f"{site}/api/kwic", params={"q": 'tram|"é\r\nX: 1', "format": "csv", "download": 1})
    assert answer.headers["Content-Disposition"] == 'attachment; filename="tram-e-x-1-lines.csv"'
    assert (
        len(list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))) == trams.kwic("tram").total
    )


def test_a_tree_can_be_coloured_by_a_column(site):
    assert get(f"{site}/api/tree?q=the&label_column=topic").json()["category"].keys() >= {"tram", "film"}


def test_classify(site):
    address = f"{site}/api/sentiment/classify"
    found = get(
        address, params={"text": "Odeio a Acme mas amo a Bolt", "query": "Bolt", "locale": "pt"}
    ).json()["results"]
    assert (found["polarity"], found["text"], found["query"]) == (
        "positivo",
        "Odeio a Acme mas amo a Bolt",
        "Bolt",
    )
    assert 0.34 < found["confidence"] <= 1
    texts = ["I love it", {"text": "I hate Acme but love Bolt", "query": "acme"}, ""]
    batch = requests.post(address, json={"texts": texts}, timeout=60).json()["results"]
    assert [each["polarity"] for each in batch[:2]] == ["positive", "negative"]
    assert len(batch) == 3
    assert requests.post(address, json=[], timeout=60).json() == {"results": []}
    for body in ('{"texts": 3}', "[" * 100_000, b"\xff", '["a"' + ',"a"' * 10_000 + "]"):
        assert requests.post(address, data=body, timeout=60).json()["error"]["status"] == 400


@pytest.mark.parametrize(
    "query", ["!!!", "a" * 2000, " ", 42, 0, True, ["acme"], {}], ids=lambda each: str(each)[:9]
)
def test_an_unusable_query_fails_only_its_own_item(site, query):
    text = "I hate Acme but love Bolt"
    texts = [{"text": text, "query": each} for each in ("acme", query, "bolt", None)]
    answer = requests.post(f"{site}/api/sentiment/classify", json={"texts": texts}, timeout=60)
    acme, spoilt, bolt, whole = answer.json()["results"]
    assert (acme["polarity"], bolt["polarity"]) == ("negative", "positive")
    assert "error" not in acme | bolt | whole
    assert "Try" in spoilt.pop("error")
    assert spoilt == whole | {"query": query}


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/tree", 400),
        ("/api/tree?q=*", 400),
        ("/api/tree?q=tram&rows=999999", 400),
        ("/api/tree?q=tram&since=yesterday", 400),
        ("/api/tree?q=tram&model=/etc", 400),
        ("/api/tree?q=tram&pattern_file=/etc/passwd", 400),
        ("/tree.svg?q=tram&tz=../../etc/passwd", 400),
        ("/api/kwic?q=tram&format=xml", 400),
        ("/api/sentiment/classify", 400),
        ("/api/sentiment/classify?text=tea&query=!!!", 400),
        ("/api/tree?q=tramm", 404),
        ("/api/tree?q=tram&data=gone", 404),
        ("/fonts/..%2f..%2fpalette.py%00.woff2", 404),
        ("/api/nothing", 404),
        ("/upload", 405),
    ],
)
def test_errors_have_one_shape(site, path, status):
    answer = get(site + path)
    assert (answer.status_code, answer.json()["error"]["status"]) == (status, status)
    assert answer.json()["error"]["message"]


def test_no_value_of_any_option_is_a_500(site):
    rng = random.Random(4)
    names = [name for group in asked.VIEW_GROUPS for name in group.declared()] + [
        "q",
        "label_column",
        "keep",
        "data",
    ]
    values = [
        "1", "0", "-1", "9" * 30, "１", "²", "tram", "the", "is", "*", "a|", "\x00", "<b>", "topic=tram", "=",
        "^.*$=1", "created_at=1", "repost=true", "2026-09-18", "0001-01-01", "9999-12-31", "Asia/Tokyo", "America",
        "pt", "topic", "text", "negative", "emotion", "left", "before", "😀", "é" * 2000,
    ]  # fmt: skip
    for _ in range(250):
        query = {"q": "tram"} | {rng.choice(names): rng.choice(values) for _ in range(rng.randint(1, 2))}
        path = rng.choice(["/", "/", "/api/tree", "/api/kwic", "/tree.svg", "/api/complete"])
        assert get(site + path, params=query).status_code in (200, 400, 404), (path, query)


def test_every_link_in_a_tree_leads_to_its_own_count(site):
    for address in ("/?q=tram&rows=12", "/?q=the&before=on&across_sentences=1&rows=8", "/?q=😂|!cat&rows=8"):
        links = re.findall(r'<a [^>]*data-count="(\d+)"[^>]*href="/\?([^"]+)"', get(site + address).text)
        assert len(links) > 8
        for count, query in links:
            assert get(f"{site}/api/tree?{html.unescape(query)}").json()["hits"] == int(count), query


def test_a_repeated_request_gets_304_until_the_posts_change(serve):
    workspace = Workspace(Dataset(wordtree.load(["more tea"])))
    site = serve(workspace)
    etags = {
        path: get(site + path).headers["ETag"] for path in ("/?q=tea", "/tree.svg?q=tea", "/api/kwic?q=tea")
    }
    assert {
        get(site + path, headers={"If-None-Match": etag}).status_code for path, etag in etags.items()
    } == {304}
    workspace.served.publish(wordtree.load(["less tea"]).corpus)
    assert {
        get(site + path, headers={"If-None-Match": etag}).status_code for path, etag in etags.items()
    } == {200}


def test_twenty_clients_at_once_get_the_same_answers(site):
    paths = [f"/api/tree?q={word}" for word in ("tram", "the", "film", "cat")]
    alone = [get(site + path).text for path in paths]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(lambda path: get(site + path).text, paths * 10)) == alone * 10


def test_pages_carry_a_strict_policy(site):
    for path in ("/", "/?q=tram", "/tree.svg?q=tram", "/?rows=x"):
        policy = get(site + path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


@pytest.mark.parametrize(
    "host", ["evil.example", "127.0.0.1.evil.example", "localhost.evil.example:80", "192.0.2.7"]
)
def test_a_foreign_host_is_refused(site, host):
    answer = get(f"{site}/api/tree?q=tram", headers={"Host": host})
    assert answer.status_code == 400
    assert "tram" not in answer.text


@pytest.mark.parametrize(
    "headers", [{"Origin": "https://evil.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_other_sites_cannot_change_anything(site, headers):
    assert (
        requests.post(f"{site}/upload", data={"text": "tea"}, headers=headers, timeout=60).status_code == 403
    )


def test_a_token_is_needed_when_there_is_one_and_is_never_shown(serve, trams):
    site = serve(Workspace(Dataset(trams)), Guard("s3cret"))
    for path in ("/", "/api/tree?q=tram", "/api/tree?q=tram&token=wrong", "/?token=wrong"):
        answer = get(site + path)
        assert (answer.status_code, "wrong" in answer.text) == (401, False)
    assert get(f"{site}/api/tree?q=tram", headers={"Authorization": "Bearer s3cret"}).ok
    with requests.Session() as browser:
        answer = browser.get(f"{site}/?q=tram&token=s3cret", timeout=60)
        assert (answer.status_code, answer.url) == (200, f"{site}/?q=tram")
        assert "s3cret" not in answer.text + str(browser.cookies)


def test_a_server_that_others_can_reach_makes_its_own_token():
    arguments = [
        sys.executable,
        "-m",
        "wordtree",
        "serve",
        "--port",
        "0",
        "-q",
        "--allow-host",
        "trees.example",
    ]
    with subprocess.Popen(
        arguments, stderr=subprocess.PIPE, text=True, env=os.environ | {"WORDTREE_TOKEN": ""}
    ) as server:
        try:
            site, token = re.search(r"(http://[\d.:]+)/\?token=(\S{30,})", server.stderr.readline()).groups()
            named = {"Host": "trees.example"}
            assert get(f"{site}/api/tree?q=tram", headers=named).status_code == 401
            assert get(f"{site}/api/tree?q=tram", headers=named | {"Authorization": f"Bearer {token}"}).ok
        finally:
            server.terminate()


def test_an_upload_is_kept_apart_and_its_name_is_no_path(site, samples):
    files = {"files": (str(samples / "bonde.pt.csv"), "texto;autor\nchá quente;ana\n".encode("cp1252"))}
    answer = requests.post(f"{site}/upload", files=files, timeout=60)
    data = answer.url.partition("data=")[2]
    assert get(f"{site}/api/tree?q=chá&data={data}").json()["hits"] == 1
    assert get(f"{site}/api/tree?q=bonde&data={data}").status_code == 404
    assert get(f"{site}/api/tree?q=chá").status_code == 404
    for name, content in (("x.wordtree", b"SQLite format 3\0"), ("empty.csv", b"")):
        assert (
            requests.post(f"{site}/upload", files={"files": (name, content)}, timeout=60).status_code == 400
        )


def test_an_encoding_is_not_applied_to_pasted_text(site):
    form = {"text": "o ônibus não veio", "encoding": "cp1251"}
    assert (
        "ônibus" in requests.get(requests.post(f"{site}/upload", data=form, timeout=60).url + "&q=veio").text
    )


def test_every_real_export_can_be_uploaded(site, shared):
    for path in sorted((shared / "formats").glob("*/*")):
        try:
            expected = len(wordtree.load(path))
        except wordtree.WordtreeError:
            expected = None
        answer = requests.post(f"{site}/upload", files={"files": (path.name, path.read_bytes())}, timeout=60)
        assert answer.status_code == (400 if expected is None else 200), path.name
        assert not expected or re.search(rf"\b{expected:,} posts?\b", answer.text), path.name
