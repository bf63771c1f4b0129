"""Other people's real exports, which are kept outside the repository."""

import pytest
from reading import read_posts

import wordtree
from wordtree.api.dataset import Dataset
from wordtree.common.errors import WordtreeError
from wordtree_web.app import create_app
from wordtree_web.workspace import Workspace

# The file, its posts, its reposts if known, and the length of one restored or long post.
COUNTS = [
    ("bluesky/jetstream-expected_v1.jsonl", 17, 0, None),
    ("bluesky/jetstream-golden_v1.jsonl", 1, 0, None),
    ("bluesky/twitwi-postviews.json", 119, 0, None),
    ("csv/derived-twarc-csv-brexit.csv", 100, 67, ("1440715272805969924", 325)),
    ("csv/sentiment140-testdata.csv", 498, None, None),
    ("csv/twitwi-bluesky-export.csv", 134, 0, None),
    ("csv/twitwi-tweet-export.csv", 4, 1, None),
    ("feeds/feedrs-bbc.rss", 1, 0, None),
    ("feeds/feedrs-reddit.atom", 25, 0, None),
    ("mastodon/fossilizer-2023-outbox.json", 18, 0, None),
    ("mastodon/fossilizer-status.json", 1, 0, None),
    ("mastodon/mastodonpy-hashtag-timeline.json", 1, 0, None),
    ("reddit/zreader-reddit_data.zst", 933, 0, None),
    ("snscrape/derived-twscrape-search.jsonl", 25, None, ("2074968589820739994", 1011)),
    ("x-archive/knowledgemaxxing-tweets.js", 3, 1, None),
    ("x-graphql/twscrape-search.json", 20, None, ("2074968589820739994", 1011)),
    ("x-v1/tweepy-search.json", 15, 6, None),
    ("x-v1/twitwi-stream.json", 1, 1, ("1552687856111566848", 270)),
    ("x-v2/twarccsv-brexit.jsonl", 100, 67, ("1440715272805969924", 325)),
    ("x-v2/twarccsv-edited.jsonl", 1, 0, None),
    ("x-v2/twarccsv-flat.jsonl", 100, 47, ("1380242501513187328", 326)),
    ("x-v2/twarccsv-noflat.jsonl", 100, 47, ("1380242501513187328", 326)),
    ("x-v2/twarccsv-streaming_output_with_error.jsonl", 7, None, None),
    ("x-v2/tweepy-search-recent.json", 10, 0, None),
    ("x-v2/twitwi-payload-v2.json", 10, 9, ("1383054927191175168", 298)),
    ("zeeschuimer/derived-twscrape-user-tweets.ndjson", 21, 16, ("2075722586172846484", 510)),
]


@pytest.fixture
def real(shared):
    return lambda *names: read_posts([shared / "formats" / name for name in names])


@pytest.mark.parametrize(("name", "count", "reposts", "length"), COUNTS)
def test_counts(real, name, count, reposts, length):
    posts = real(name)
    assert posts.height == count
    assert reposts in (None, posts["repost"].sum())
    assert not posts["text"].str.contains("&amp;").any() or "reddit" in name
    if length:
        assert len(posts.filter(id=length[0])["text"].item()) == length[1]


@pytest.mark.parametrize(
    ("name", "seems"),
    [
        ("mastodon/gts-outbox-trailing-comma.json", "not valid JSON"),
        ("x-archive/knowledgemaxxing-like.js", "likes"),
        ("x-v2/twarccsv-counts.jsonl", "counts"),
        ("x-v2/twarccsv-users.jsonl", "user profiles"),
    ],
)
def test_files_without_posts(real, name, seems):
    with pytest.raises(WordtreeError, match=seems):
        real(name)


@pytest.mark.parametrize(
    "pair",
    [
        ("x-v2/twarccsv-flat.jsonl", "x-v2/twarccsv-noflat.jsonl"),
        ("x-v2/twarccsv-brexit.jsonl", "csv/derived-twarc-csv-brexit.csv"),
    ],
)
def test_the_same_posts_in_two_formats(real, pair):
    first, second = (
        real(name).select("_key", "text", "created_at", "author", "lang", "repost") for name in pair
    )
    assert first.equals(second)
    assert real(*pair).height == 100


def test_particulars(real):
    edited = real("x-v2/twarccsv-edited.jsonl", "x-v2/twarccsv-edited_before.jsonl")
    assert edited.select("id", "lang").rows() == [("1576994789110992896", "en")]
    # One of its two posts is a direct message, and the other is deleted.
    assert real("mastodon/mastodonpy-user-stream.sse").is_empty()
    assert "#caturday" in real("mastodon/fossilizer-status.json")["text"][0].split()
    assert real("mastodon/mastodonpy-hashtag-timeline.json")["text"][0] == "#hoot (hashtag toot)"
    assert real("zeeschuimer/derived-twscrape-user-tweets.ndjson")["author"][0] == "XDevelopers"
    assert real("feeds/feedrs-reddit.atom")["created_at"][0].isoformat() == "2023-07-23T17:38:30+00:00"


@pytest.mark.parametrize(("name", "count"), [row[:2] for row in COUNTS])
def test_an_upload_has_the_same_posts_and_tree(shared, name, count):
    path, workspace = shared / "formats" / name, Workspace(Dataset(wordtree.load(["tea"])))
    client = create_app(workspace).test_client()
    with path.open("rb") as file:
        upload = client.post("/upload", data={"files": (file, path.name)}).location.partition("data=")[2]
    posts = wordtree.load(path)
    assert workspace.dataset(upload).posts.table().equals(posts.table())
    assert len(posts) == count
    word = "*a*|*e*|*o*"
    assert (
        client.get("/api/tree", query_string={"q": word, "data": upload}).json == posts.draw(word).to_dict()
    )
