"""Any run of additions, corrections, removals and copies leaves what a plain dictionary would have."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from corrections.conftest import App
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import wordtree
from wordtree.api.add import add_inputs
from wordtree.api.recorder import Recorder
from wordtree.live.monitor import Monitor
from wordtree.live.source import Source
from wordtree.options import ReadOptions
from wordtree.options.live import Window
from wordtree.sentiment import load_model
from wordtree.store import Collection
from wordtree.store.unwanted import Unwanted
from wordtree.text.keyword import parse_keyword

FIRST_ID = 2_100_000_000_000_000_001
labels = st.sampled_from(["negative", "neutral", "positive"])
picks = st.integers(0, 1000)


@dataclass(frozen=True)
class Post:
    number: int
    author: str
    text: str
    day: int
    original: "Post | None" = None

    @property
    def name(self):
        return f"post{self.number}"


class Idle(Source):
    name = "idle"


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.path, self.files, self.count = self.folder / "0.wordtree", {}, 0
        self.held, self.corrected, self.corrected_in_files, self.deleted = set(), {}, {}, set()

    def teardown(self):
        shutil.rmtree(self.folder)

    def new_post(self, author, shared, original=None):
        self.count += 1
        text = original.text if original else "Great tram" if shared else f"tram zxq{self.count}v"
        # Each has a day of its own, in no order.
        return Post(self.count, author, text, self.count * 37 % 331, original)

    def write(self, path, posts):
        def date(post):
            return f"2026-{post.day // 28 + 1:02}-{post.day % 28 + 1:02} 12:00"

        def tweet(post):
            record = {"id_str": str(FIRST_ID + post.number), "full_text": post.text, "created_at": date(post)}
            record |= {"user": {"screen_name": post.author}, "topic": post.name}
            return record | ({"retweeted_status": tweet(post.original)} if post.original else {})

        if path.suffix == ".csv":
            rows = [
                f"{n},{date(post)},{post.author},{post.name},{post.text}\n" for n, post in enumerate(posts)
            ]
            path.write_text("n,date,author,topic,text\n" + "".join(rows))
        else:
            path.write_text("".join(json.dumps(tweet(post)) + "\n" for post in posts))
        self.files[path] = posts

    def add_file(self, path, **options):
        add_inputs([path], self.path, load_model(), ReadOptions(**options))
        self.held |= {post for post in self.files[path] if not {post, post.original} & self.deleted}
        for post in self.held & set(self.files[path]) & self.corrected_in_files.keys():
            self.corrected[post] = max(self.corrected.get(post, (0,)), self.corrected_in_files[post])

    def drop(self, posts, *, reposts):
        self.held -= {post for post in self.held if post in posts or (reposts and post.original in posts)}
        self.corrected = {post: label for post, label in self.corrected.items() if post in self.held}

    def pick(self, posts, number):
        return sorted(posts, key=lambda post: post.number)[number % len(posts)]

    def correct_in(self, path, post, label, record):
        served = App(path)
        key = served.workspace.served.posts.corpus.posts.filter(topic=post.name)["_key"].item()
        served.correct(key, label)
        self.count += 1
        record[post] = (self.count, label)

    @initialize()
    def begin(self):
        self.add(".csv", [("ada", True), ("bea", False)])

    @rule(
        suffix=st.sampled_from([".csv", ".jsonl"]),
        rows=st.lists(
            st.tuples(st.sampled_from(["ada", "bea", "cy"]), st.booleans()), min_size=1, max_size=4
        ),
    )
    def add(self, suffix, rows):
        posts = [self.new_post(author, shared) for author, shared in rows]
        posts += [
            self.new_post("di", False, post)
            for post in posts[:1]
            if suffix == ".jsonl" and "zxq" in post.text
        ]
        self.write(path := self.folder / f"{len(self.files)}{suffix}", posts)
        self.add_file(path)

    @rule(number=picks, tz=st.sampled_from(["UTC", "Europe/Lisbon", "Asia/Tokyo"]), grows=st.booleans())
    def add_again(self, number, tz, grows):
        path = list(self.files)[number % len(self.files)]
        if grows:
            self.write(path, [self.new_post("ada", True), *self.files[path][::-1]])
        self.add_file(path, tz=tz)

    def plain(self, posts):
        """Those that have no copies, which a correction would reach too."""
        originals = {post.original for every in self.files.values() for post in every}
        reposted = {post.text for post in originals if post}
        return [post for post in posts if post.text not in reposted]

    @precondition(lambda self: self.plain(self.held))
    @rule(number=picks, label=labels)
    def correct(self, number, label):
        self.correct_in(self.path, self.pick(self.plain(self.held), number), label, self.corrected)

    @rule(number=picks, label=labels)
    def correct_a_file_and_add_it(self, number, label):
        path = list(self.files)[number % len(self.files)]
        if posts := self.plain(self.files[path]):
            self.correct_in(path, self.pick(posts, number), label, self.corrected_in_files)
            self.add_file(path)

    @rule(author=st.sampled_from(["ada", "bea", "di"]))
    def remove(self, author):
        with Collection(self.path) as collection:
            Unwanted(authors=[author]).remove_from(collection)
            collection.erase()
        self.drop(
            {post for posts in self.files.values() for post in posts if post.author == author}, reposts=True
        )

    @rule(number=picks)
    def delete(self, number):
        tweets = [post for path, posts in self.files.items() if path.suffix == ".jsonl" for post in posts]
        if tweets:
            post = self.pick(tweets, number)
            notice = {"delete": {"status": {"id_str": str(FIRST_ID + post.number)}}}
            add_inputs([[notice]], self.path, load_model(), ReadOptions())
            self.deleted.add(post)
            self.drop({post}, reposts=True)

    @rule()
    def copy(self):
        copy = self.path.with_stem(self.path.stem + "0")
        add_inputs([self.path], copy, load_model(), ReadOptions())
        self.path = copy

    @rule(keep=st.integers(1, 6))
    def trim(self, keep):
        with Collection(self.path) as collection:
            monitor = Monitor(
                Recorder(collection, load_model(), Window(keep)), [parse_keyword("tram")], [Idle()]
            )
            monitor.step()
            collection.erase()
        self.drop(set(sorted(self.held, key=lambda post: -post.day)[keep:]), reposts=False)

    @invariant()
    def reopened_it_has_the_same_posts_and_labels_and_no_removed_text(self):
        if not self.files:
            return
        table = wordtree.load(self.path).classify()
        found = table.select("topic", "text", "sentiment", "confidence").rows() if table.height else []
        assert sorted(row[:2] for row in found) == sorted((post.name, post.text) for post in self.held)
        corrected = {name: label for name, _, label, confidence in found if confidence == 1}
        assert corrected == {post.name: label for post, (_, label) in self.corrected.items()}
        stored = b"".join(each.read_bytes() for each in self.folder.glob(f"{self.path.name}*"))
        texts = {post.text for posts in self.files.values() for post in posts}
        kept = {post.text for post in self.held}
        assert {text for text in texts if text.split()[-1].encode() in stored and "zxq" in text} == kept - {
            "Great tram"
        }


TestLife = Life.TestCase
TestLife.settings = settings(max_examples=10, stateful_step_count=14, phases=[Phase.generate])
