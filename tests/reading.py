"""The readers' batches as one table, with its hidden columns."""

from wordtree.options import Reading
from wordtree.read import read_batches, settled


def read_posts(inputs, *, lasting_keys=True, **options):
    return settled(read_batches(inputs, Reading.pick(options), lasting_keys=lasting_keys))
