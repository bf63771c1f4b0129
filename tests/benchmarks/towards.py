"""Feeling towards the keyword beside the whole post's: python tests/benchmarks/towards.py LABELLED.jsonl.gz

Each line has a `text`, a `target` in it, and people's `label` for the feeling towards that target.
"""

import sys

import polars as pl

import wordtree

LABELS = ("negative", "neutral", "positive")


def main():
    labelled, rows = pl.read_ndjson(sys.argv[1], infer_schema_length=None), []
    for (target,), group in labelled.select("text", "lang", "label", "target").group_by("target"):
        posts = wordtree.load(group.with_row_index("row"), count_copies=True).indexed()
        try:
            whole, towards = (posts.kwic(target.lstrip("#@"), towards=each).table for each in (False, True))
        except wordtree.WordtreeError:
            continue
        rows.append(
            whole.select("row", "label", whole="sentiment", towards=towards["sentiment"]).unique(
                "row", keep="first"
            )
        )
    found = pl.concat(rows)
    differ = (found["whole"] != found["towards"]).sum()
    print(
        f"{found.height:,} of {labelled.height:,} posts have their target. The two ways differ on {differ:,}."
    )
    for way in ("whole", "towards"):
        right = found[way] == found["label"]
        recall = sum(right.filter(found["label"] == label).mean() for label in LABELS) / len(LABELS)
        print(f"{way}: macro recall {100 * recall:.1f}, accuracy {100 * right.mean():.1f}")


if __name__ == "__main__":
    main()
