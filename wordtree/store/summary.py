"""What a collection holds, as plain data."""

from collections import Counter
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

import polars as pl

from wordtree.index.corpus import plain_names
from wordtree.store import parts, sources
from wordtree.store.collection import Collection
from wordtree.store.database import format_of

_EPOCH = datetime(1970, 1, 1)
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
            "first": written(min(times, default=None)),
            "last": written(max(times, default=None)),
            "authors": authors.n_unique() - 1,
            "networks": dict(networks.most_common()),
            "languages": dict(languages.most_common(_LANGUAGES_SHOWN)),
            "models": sorted({part.model for part in parts.listed(db) if part.model}),
            "corrections": db.execute("SELECT count(*) FROM corrections").fetchone()[0],
            "sources": [
                {"name": name, "until": written(bookmark.cursor.get("time")), "spent": bookmark.spent}
                for name, bookmark in sources.bookmarks(db).items()
                if name != sources.ALERTS
            ],
            "gaps": [
                asdict(gap) | {"start": written(gap.start), "end": written(gap.end)}
                for gap in sources.gaps(db)
            ],
            "bytes": db.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()[0],
            "format": format_of(db),
        }


def written(seconds: float | None) -> str | None:
    """A time in ISO 8601."""
    return None if seconds is None else (_EPOCH + timedelta(seconds=int(seconds))).isoformat() + "Z"
