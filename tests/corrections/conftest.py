import pytest
from corrections.skating import skating, written

from wordtree.api.dataset import Dataset
from wordtree_web.app import create_app
from wordtree_web.workspace import Workspace


class App:
    """The web app on some inputs, as `serve` opens it."""

    def __init__(self, *inputs, **options):
        self.workspace = Workspace(Dataset.open([str(each) for each in inputs], options))
        self.client = create_app(self.workspace).test_client()

    def keys(self, word, upload=None):
        posts = self.workspace.dataset(upload).posts.corpus.posts
        return posts.filter(posts["text"].str.contains(word, literal=True))["_key"].to_list()

    def correct(self, key, label, scheme="sentiment", **query):
        answer = self.client.post("/correct", data={"choice": f"{key}:{scheme}:{label}"}, query_string=query)
        assert answer.status_code == 303, answer.text

    def teach(self, count=8):
        for word, label in (("sick", "positive"), ("resurfaced", "negative")):
            for key in self.keys(word)[:count]:
                self.correct(key, label)

    def counts(self, keyword, scheme="sentiment", **query):
        tree = self.client.get("/api/tree", query_string={"q": keyword} | query).json
        return {label: count for label, count in tree[scheme].items() if count}


@pytest.fixture
def app():
    return App


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WORDTREE_HOME", str(folder))
    return folder


@pytest.fixture
def skate(tmp_path):
    return written(tmp_path / "skate.csv", skating(240))
