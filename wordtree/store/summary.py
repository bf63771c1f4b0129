"""What a collection holds, as plain data."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import polars as pl

from wordtree.common.clock import iso_time
from wordtree.index.index import plain_names
from wordtree.store import parts, sources
from wordtree.store.collection import Collection
from wordtree.store.database import format_of

_LANGUAGES_SHOWN = 8


def summary_of(collection: Collection) -> dict[str, Any]:
    networks, languages, authors, times = Counter[str](), Counter[str](), pl.Series("author", [""]), []
    with collection.database.reading() as db:
        for posts in collection.batches():
            networks.update(dict(posts["_network"].drop_nulls().value_counts().iter_rows()))
            languages.update(dict(posts["lang"].drop_nulls().value_counts().iter_rows()))
            authors.append(posts.select(plain_names(pl.col("author")).unique()).to_series())
            times += (
                posts["created_at"].dt.epoch("s").drop_nulls().sort().gather([0, -1]).to_list()
                if posts["created_at"].count()
                else []
            )
        return {
            "posts": len(collection),
            "first": iso_time(min(times, default=None)),
            "last": iso_time(max(times, default=None)),
            "authors": authors.n_unique() - 1,
            "networks": dict(networks.most_common()),
            "languages": dict(languages.most_common(_LANGUAGES_SHOWN)),
            "models": sorted({part.model for part in parts.listed(db) if part.model}),
            "corrections": db.execute("SELECT count(*) FROM corrections").fetchone()[0],
            "sources": [
                {"name": name, "until": iso_time(bookmark.cursor.get("time")), "spent": bookmark.spent}
                for name, bookmark in sources.bookmarks(db).items()
                if name != sources.ALERTS
            ],
            "gaps": [
                asdict(gap) | {"start": iso_time(gap.start), "end": iso_time(gap.end)}
                for gap in sources.gaps(db)
            ],
            "bytes": db.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()[0],
            "format": format_of(db),
        }
