import pytest

import wordtree
from wordtree.api.dataset import Dataset
from wordtree_web.workspace import Workspace


@pytest.fixture(scope="session")
def trams(samples):
    return wordtree.load(samples / "tram.en.csv").indexed()


@pytest.fixture(scope="session")
def site(serve, trams, samples):
    return serve(Workspace(Dataset(trams, [str(samples / "tram.en.csv")])))
