"""The readers' batches as one table, with its hidden columns."""

from wordtree.options import ReadOptions
from wordtree.read import read_batches, settled


def read_posts(inputs, *, lasting_keys=True, **options):
    return settled(read_batches(inputs, ReadOptions.pick(options), lasting_keys=lasting_keys))


def seen(posts):
    """Without the columns that say which row of which file a post is."""
    return posts.drop("_key", "_file")
