import json
import logging

import pytest
from reading import read_posts

from wordtree.read import limits


@pytest.fixture
def write(tmp_path):
    """Save text, bytes or a list of JSON lines under a name, and give the path."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(line) + "\n" for line in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """The posts in some content, read from a file of the given name."""
    return lambda name, content, **options: read_posts([write(name, content)], **options)


@pytest.fixture
def said():
    """Every line that the readers log."""
    lines = []
    handler = logging.Handler()
    handler.emit = lambda record: lines.append(record.getMessage())
    logger = logging.getLogger("wordtree")
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    yield lines
    logger.removeHandler(handler)
    logger.setLevel(level)


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small file take many blocks and batches, as a large one does."""
    monkeypatch.setattr(limits, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(limits, "BATCH_POSTS", 50)
