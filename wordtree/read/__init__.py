"""Files and payloads to one table of posts.

Live sources use `wordtree.read.payloads` and `wordtree.read.feeds`, which are slower to import.
"""

from wordtree.read.batches import account, read_apart, read_batches
from wordtree.read.identity import superseded
from wordtree.read.inputs import Input, Upload, expand
from wordtree.read.settling import settled
from wordtree.read.table import SCHEMA

__all__ = [
    "SCHEMA",
    "Input",
    "Upload",
    "account",
    "expand",
    "read_apart",
    "read_batches",
    "settled",
    "superseded",
]
