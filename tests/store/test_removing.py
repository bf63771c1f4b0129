"""What is removed or deleted leaves no words behind, in other people's reposts either."""

import json

import pytest

import wordtree

ID = 2_100_000_000_000_012_345
SECRET = "Zxqvjk is what I think of the tram, and I shall go on saying so for as long as there is room left in this"


def tweet(number, author, text, **more):
    return {"id_str": str(ID + number), "full_text": text, "user": {"screen_name": author}, **more}


ORIGINAL = tweet(0, "Qwzkfx", SECRET)
OTHERS = [tweet(1, "ada", "the tram is fine"), tweet(2, "bea", "RT @ada: the tram is fine")]
REPOSTS = {
    "whole": tweet(3, "cy", "RT @Qwzkfx: Zxqvjk is…", retweeted_status=ORIGINAL),
    "cut": tweet(3, "cy", f"RT @Qwzkfx: {SECRET[:100]}…"),
    "in a table": {"author": "cy", "text": f"RT @qwzkfx: {SECRET}"},
}
DELETION = {"delete": {"status": {"id_str": str(ID)}}}


@pytest.fixture
def add(command, tmp_path):
    def add(*records, to="a.wordtree"):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        assert command("add", "in.jsonl", "--to", to).returncode == 0

    return add


@pytest.fixture
def left(tmp_path):
    def texts(name="a.wordtree"):
        stored = b"".join(each.read_bytes() for each in tmp_path.glob(f"{name}*")).lower()
        assert b"zxqvjk" not in stored and b"qwzkfx" not in stored
        return wordtree.load(tmp_path / name).table()["text"].to_list()

    return texts


@pytest.mark.parametrize(
    "which", [("--author", "@qwzkfx"), ("--id", ID), ("--id", f"https://x.com/Qwzkfx/status/{ID}?s=20")]
)
def test_reposts_go_with_a_removed_post(add, left, command, which):
    cut = REPOSTS["cut"] | {"id_str": str(ID + 4)}
    add(ORIGINAL, *OTHERS, REPOSTS["whole"], cut, REPOSTS["in a table"])
    assert "Removed 1 post and 3 reposts" in command("remove", "a.wordtree", *which).stderr
    assert left() == [each["full_text"] for each in OTHERS]


@pytest.mark.parametrize("which", [("--author", "qwzkfx"), ("--id", f"twitter.com/Qwzkfx/status/{ID}")])
def test_a_post_that_is_here_only_as_a_repost_is_removed(add, left, command, which):
    add(*OTHERS, REPOSTS["whole"])
    assert "No post" not in command("remove", "a.wordtree", *which).stderr
    assert len(left()) == 2


@pytest.mark.parametrize("kind", REPOSTS)
@pytest.mark.parametrize("order", ["ORD", "O R D", "OD R", "D O R", "R D O"])
def test_reposts_go_with_a_deleted_post_in_any_order(tmp_path, left, kind, order):
    from wordtree.api.add import add_inputs
    from wordtree.options import ReadOptions
    from wordtree.sentiment import load_model

    records = {"O": ORIGINAL, "R": REPOSTS[kind], "D": DELETION}
    for step in order.split():
        add_inputs(
            [OTHERS + [records[each] for each in step]], tmp_path / "a.wordtree", load_model(), ReadOptions()
        )
    assert len(left()) == 2
    assert len(wordtree.load([*OTHERS, *records.values()])) == 2


def test_a_copy_of_a_collection_remembers_deletions(add, left, command):
    add(ORIGINAL, *OTHERS, DELETION)
    command("add", "a.wordtree", "--to", "b.wordtree")
    add(ORIGINAL, REPOSTS["in a table"], to="b.wordtree")
    assert len(left("b.wordtree")) == 2


def test_a_post_that_quotes_a_removed_one_keeps_only_its_own_words(add, left, command):
    add(ORIGINAL, {"text": f"So true! RT @Qwzkfx: {SECRET}"}, {"text": "look at this", "quote_body": SECRET})
    command("remove", "a.wordtree", "--author", "qwzkfx")
    assert left() == ["So true!", "look at this"]


def test_a_repost_of_an_old_post_is_not_old(add, command):
    add(ORIGINAL | {"created_at": "2026-09-01"}, REPOSTS["whole"] | {"created_at": "2026-09-20"})
    assert (
        "Removed 1 post. a.wordtree holds 1"
        in command("remove", "a.wordtree", "--before", "2026-09-10").stderr
    )


def test_an_id_that_several_files_have_is_refused_until_it_is_narrowed(add, command, tmp_path):
    for branch in ("north", "south"):
        add({"id": 1, "branch": branch, "text": "Great service"}, {"id": 2, "branch": branch, "text": branch})
    refused = command("remove", "a.wordtree", "--id", "1")
    assert (refused.returncode, "2 posts have the id" in refused.stderr) == (2, True)
    assert 'No post has the id or link "9"' in command("remove", "a.wordtree", "--id", "9").stderr
    command("remove", "a.wordtree", "--id", "1", "--where", "branch=North")
    assert wordtree.load(tmp_path / "a.wordtree").table()["branch"].to_list() == ["north", "south", "south"]


def test_a_link_to_bluesky_may_have_the_handle(add, command):
    add({"uri": "at://did:plc:ada/app.bsky.feed.post/3kabc", "record": {"text": "tram"}})
    link = "https://bsky.app/profile/ada.example/post/3kabc/"
    assert "Removed 1 post" in command("remove", "a.wordtree", "--id", link).stderr
