import bz2
import gzip
import io
import json
import lzma
import pickle
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from reading import read_posts

from wordtree.common.errors import WordtreeError
from wordtree.read import Upload, account, expand, read_apart, read_batches
from wordtree.read.posts.matching import Matcher
from wordtree.read.posts.table import joined

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LONG = "Tea & toast is the only breakfast that lasts until the very late samovar"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content := content.encode() if isinstance(content, str) else content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def script(name, items):
    return f"window.YTD.{name}.part0 = {json.dumps(items, indent=2)}"


def tweet(number, text):
    return {
        "tweet": {"id_str": str(number), "created_at": "Wed Sep 16 08:00:05 +0000 2026", "full_text": text}
    }


def note(text):
    return {
        "noteTweet": {"noteTweetId": "9", "createdAt": "2026-09-16T08:00:05.000Z", "core": {"text": text}}
    }


ARCHIVE = {
    "Your archive.html": "<html><p>Here is your data.</p></html>",
    "assets/js/app.js": "let x = 1",
    "data/README.txt": "About this archive",
    "data/account.js": script("account", [{"account": {"username": "ada", "email": "ada@example.org"}}]),
    "data/tweets.js": script(
        "tweets",
        [tweet(1, "@bea Tea &amp; toast is the only breakfast that… https://t.co/x"), tweet(2, "Short")],
    ),
    "data/tweets-part1.js": script("tweets", [tweet(3, "RT @bea: tea = life")]),
    "data/note-tweet.js": script(
        "note_tweet", [note("Tea & toast is the only breakfast, part two"), note(LONG)]
    ),
    "data/deleted-tweets.js": script("deleted_tweets", [tweet(4, "deleted")]),
    "data/like.js": script("like", [{"like": {"tweetId": "5", "fullText": "liked"}}]),
    "data/direct-messages.js": script(
        "direct_messages", [{"dmConversation": {"messages": [{"text": "secret"}]}}]
    ),
    "data/tweets_media/1.mp4": b"\0" * (20 << 20),  # Unpacking this would be refused as a bomb.
}


def test_an_x_archive_however_it_is_given(write, tmp_path):
    for name, content in ARCHIVE.items():
        write(f"x/{name}", content[:9000])
    small = {name: content[:9000] for name, content in ARCHIVE.items()}
    for given in (
        write("a.zip", zipped(ARCHIVE)),
        write("b.zip", zipped({f"twitter-2026/{name}": content for name, content in ARCHIVE.items()})),
        write("c.tar.gz", tarred(small)),
        Upload("a.zip", io.BytesIO(zipped(ARCHIVE))),
        tmp_path / "x",
        tmp_path / "x/data",
    ):
        posts = read_posts([given])
        assert posts["text"].to_list() == [f"@bea {LONG}", "Short", "RT @bea: tea = life"]
        assert posts.select("author", "repost").rows() == [("ada", False), ("ada", False), ("ada", True)]
    assert read_posts([tmp_path / "x/data/tweets.js"])["text"].to_list() == [f"@bea {LONG}", "Short"]
    assert read_posts([str(tmp_path / "x/data/*.js")]).height == 3


@pytest.mark.parametrize("name", ["like.js", "deleted-tweets.js", "direct-messages.js", "account.js"])
def test_other_parts_of_an_archive_are_refused_by_themselves(read, name):
    with pytest.raises(WordtreeError, match="not the account's posts"):
        read("renamed.js", ARCHIVE[f"data/{name}"])


def test_older_archives(read):
    bare = [tweet(1, "tea")["tweet"]]
    monthly = {"data/js/tweet_index.js": "var x", "tweets.csv": "text\ntea\n"}
    monthly["data/js/tweets/2013_05.js"] = "Grailbird.data.tweets_2013_05 = \n" + json.dumps(bare)
    for files in ({"data/tweet.js": script("tweet", bare)}, {"tweet.js": script("tweet", bare)}, monthly):
        assert read("a.zip", zipped(files))["text"].to_list() == ["tea"]


def test_of_a_mastodon_export_only_the_outbox_is_read(read):
    item = {
        "type": "Create",
        "actor": "a",
        "to": ["as:Public"],
        "object": {"id": "https://s.example/1", "content": "tea"},
    }
    files = {"outbox.json": json.dumps({"orderedItems": [item]}), "actor.json": '{"summary": "all about me"}'}
    files["likes.json"] = '{"orderedItems": ["https://s.example/2"]}'
    for packed in (zipped(files), tarred(files)):
        assert read("export", packed)["text"].to_list() == ["tea"]


def long_window(data):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(data) + packer.flush()


PACKERS = [
    gzip.compress,
    bz2.compress,
    lzma.compress,
    zstd.compress,
    long_window,
    lambda data: zipped({"a.csv": data}),
]


@pytest.mark.parametrize("pack", PACKERS)
def test_packing_around_a_file_an_upload_and_stdin(read, monkeypatch, pack):
    data = pack(b"id,text\n1,tea\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(data))))
    for posts in (read("a", data), read_posts(["-"]), read_posts([Upload("a", io.BytesIO(data))])):
        assert posts["text"].to_list() == ["tea"]
    with pytest.raises(WordtreeError, match="damaged"):
        read("b", data[:-9])


def test_a_folder_skips_what_is_not_posts_and_says_so(write, tmp_path, said):
    write("f/b10.csv", "text\nthird\n"), write("f/b9.csv", "text\nsecond\n"), write("f/a/deep.txt", "first\n")
    (
        write("f/README.md", "About"),
        write("f/.hidden.txt", "no"),
        write("f/a.png", "no"),
        write("f/empty.csv", ""),
    )
    write("f/kept.wordtree", "")
    assert tmp_path / "f/kept.wordtree" in expand([tmp_path / "f"])
    assert read_posts([tmp_path / "f"])["text"].to_list() == ["first", "second", "third"]
    assert any("empty.csv is empty" in line for line in said)
    assert read_posts([str(tmp_path / "f/b*.csv")]).height == 2


def test_files_read_apart_give_the_same_posts_and_account(write, tmp_path, monkeypatch, said):
    (
        write("a.csv", "text,n\ncafé,1\n,2\n".encode("cp1252")),
        write("b.csv", "text,n\ncafé,1\n,2\n"),
        write("c.csv", ""),
    )
    write("d.zip", zipped({"e.md": "Tea. More tea.", "f.png": ""}))
    paths = [Path(name) for name in ("a.csv", "b.csv", "c.csv", "d.zip")]
    apart = [read_apart(path, base=tmp_path) for path in paths]
    posts = joined(batch for batches, _ in apart for batch in batches)
    assert not said
    records = [pickle.loads(pickle.dumps(record)) for _, record in apart]
    assert account(records, posts.select("_key", "_version"), 2) == said
    accounted, said[:] = said[:], []
    monkeypatch.chdir(tmp_path)
    assert joined(read_batches(paths)).equals(Matcher().matched(posts))
    assert said == accounted
    with pytest.raises(WordtreeError, match="is empty"):
        account(records[2:3], posts.clear(), 0)


def test_damaged_files_among_good_ones_are_named_and_skipped(write, tmp_path, said, small_blocks):
    broken = {"a.json": "[{},]", "b.zip": zipped({"a.txt": "t"})[:-9], "c.gz": gzip.compress(b"t")[:-9]}
    broken |= {"d.parquet": b"PAR1\x15", "e.zip": zipped({"a.png": "", "b.png": ""})}
    broken["f.json"] = json.dumps([{"text": f"tea {n}"} for n in range(900)])[:-9]
    for name, content in {**broken, "g.txt": "good"}.items():
        write(f"f/{name}", content)
    texts = read_posts([tmp_path / "f"])["text"]
    assert texts[-1] == "good"
    assert all(any(line.startswith("Skipped") and name in line for line in said) for name in broken)
    assert any(f"all but the first {len(texts) - 1} posts" in line for line in said)
    with pytest.raises(WordtreeError, match="not valid JSON"):
        read_posts([tmp_path / "f/f.json"])


def test_missing_files(tmp_path):
    for name, message in (
        ("a.csv", "There is no file"),
        ("*.csv", "No file matches"),
        ("", "nothing to read"),
    ):
        with pytest.raises(WordtreeError, match=message):
            read_posts([str(tmp_path / name)])


def test_links_and_names_reach_no_other_file(write, tmp_path):
    secret = write("secret.txt", "secret")
    write("f/a.txt", "tea")
    (tmp_path / "f/link.txt").symlink_to(secret)
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    entity = f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    entity += '<rss version="2.0"><channel><item><title>tea &e;</title></item></channel></rss>'
    for given in (
        tmp_path / "f",
        write("a.zip", zipped({link: str(secret), "../escaped.txt": "tea"})),
        write("a.tgz", tarred({"../escaped.txt": "tea"})),
        Upload(str(secret), io.BytesIO(b"tea")),
        write("a.rss", entity),
    ):
        (text,) = read_posts([given])["text"]
        assert text.startswith("tea")
        assert "secret" not in text
    assert not list(tmp_path.parent.glob("**/escaped.txt"))


def test_an_uploaded_part_does_not_look_beside_its_name(write, tmp_path):
    write("data/account.js", ARCHIVE["data/account.js"])
    upload = Upload(str(tmp_path / "data/tweets.js"), io.BytesIO(ARCHIVE["data/tweets.js"].encode()))
    assert read_posts([upload])["author"].null_count() == 2


def nested(data, depth):
    return nested(gzip.compress(data), depth - 1) if depth else data


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gz", lambda: gzip.compress(b"a\n" * (10 << 20)), "500 times"),
        ("a.zst", lambda: zstd.compress(b"a\n" * (10 << 20)), "500 times"),
        ("a.zip", lambda: zipped({"a.txt": b"a\n" * (10 << 20)}), "500 times"),
        ("a.gz", lambda: nested(b"tea", 5), "4 deep"),
        ("a.json", lambda: "[" * 100_000 + "]" * 100_000, "100 deep"),
        ("a.jsonl", lambda: '{"data":' * 50_000 + "1" + "}" * 50_000, "100 deep"),
        ("a.csv", lambda: "text\n" + "a" * 1_000_001, "row 2, has a text of more than 1,000,000"),
        ("a.csv", lambda: "text" + ",a" * 6000 + "\ntea" + ",1" * 6000, "5,000 columns"),
        ("a.txt", lambda: b"a" * (70 << 20), "a line of more than 64 MB"),
    ],
)
def test_limits(read, name, content, message):
    with pytest.raises(WordtreeError, match=message):
        read(name, content())
