"""A real Dask scheduler with worker processes, on loopback."""

import json
import os

import polars as pl
import pytest
from distributed import LocalCluster

import wordtree
from wordtree.api import cluster as cluster_module
from wordtree.options import ReadOptions


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def exports(tmp_path, samples):
    """Files with copies, repeats and an edit across them, different columns, a document, and one with no posts."""
    folder = tmp_path / "exports"
    folder.mkdir()
    for place, part in enumerate(pl.read_csv(samples / "tram.en.csv").iter_slices(200)):
        (part.drop("topic") if place == 0 else part).write_csv(folder / f"part{place}.csv")
    first = {
        "id": "2100000000000000001",
        "text": "the tram is a draft",
        "edit_history_tweet_ids": ["2100000000000000001"],
    }
    edit = {
        "id": "2100000000000000002",
        "text": "a bus now",
        "edit_history_tweet_ids": [first["id"], "2100000000000000002"],
    }
    for name, post in (("a.jsonl", first), ("z.jsonl", edit)):
        (folder / name).write_text(json.dumps({"data": [post]}) + "\nnot json\n")
    (folder / "speech.md").write_text("The tram is ours. It runs\nall night.\n")
    (folder / "empty.csv").write_text("")
    return "exports"


@pytest.mark.parametrize(
    "arguments", [["draw", "tram"], ["kwic", "tram", "--format", "csv"], ["classify"], ["draw", "trma"]]
)
def test_results_are_the_same_to_the_byte(command, exports, scheduler, arguments):
    alone, spread = command(*arguments, exports), command(*arguments, exports, "--cluster", scheduler)
    assert (spread.returncode, spread.stdout, spread.stderr) == (alone.returncode, alone.stdout, alone.stderr)
    assert len(alone.stdout) > 10_000 or "Did you mean “tram”" in alone.stderr
    assert "a draft" not in spread.stdout


def test_a_collection_can_be_filled_by_a_local_cluster(command, exports):
    command("add", exports, "--to", "alone.wordtree")
    assert command("add", exports, "--to", "spread.wordtree", "--cluster", "local").returncode == 0
    alone, spread = (
        command("kwic", "the", name, "--format", "csv").stdout
        for name in ("alone.wordtree", "spread.wordtree")
    )
    assert spread == alone != ""


def test_a_worker_that_dies_mid_run_loses_nothing(tmp_path, exports, scheduler):
    files, fuse = sorted((tmp_path / exports).glob("*.csv")), tmp_path / "died"

    def work(posts):
        if posts["id"][0] == "en-0401" and not fuse.exists():
            fuse.write_text(str(os.getpid()))
            os.kill(os.getpid(), 9)
        return posts["text"].is_not_null(), posts["text"].to_list()

    results = cluster_module.Cluster.of(scheduler, files, ReadOptions(), None)._map(work)
    assert [text for *_, texts in results for text in texts] == wordtree.load(files).table()["text"].to_list()
    assert int(fuse.read_text()) != os.getpid()


def test_trouble_is_one_clear_error(tmp_path, exports, scheduler, monkeypatch):
    with pytest.raises(wordtree.WordtreeError, match="files that its workers can open"):
        wordtree.load(["a post"], cluster=scheduler)
    with pytest.raises(wordtree.WordtreeError, match="nope"):
        wordtree.load(tmp_path / exports / "part1.csv", cluster=scheduler, text_column="nope").draw("tram")
    monkeypatch.setattr(cluster_module, "TIMEOUT", 1)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as idle,
        pytest.raises(wordtree.WordtreeError, match="no workers"),
    ):
        wordtree.load(tmp_path / exports, cluster=idle.scheduler_address).draw("tram")
