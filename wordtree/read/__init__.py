"""Files and payloads to one table of posts.

Live sources use `wordtree.read.records.payloads`, which is slower to import.
"""

from wordtree.read.batches import account, read_apart, read_batches
from wordtree.read.notes import Notes
from wordtree.read.opening.inputs import Input, Upload, expand
from wordtree.read.posts.identity import superseded
from wordtree.read.posts.settling import settled
from wordtree.read.posts.table import SCHEMA

__all__ = [
    "SCHEMA",
    "Input",
    "Notes",
    "Upload",
    "account",
    "expand",
    "read_apart",
    "read_batches",
    "settled",
    "superseded",
]
