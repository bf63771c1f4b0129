import time

import click

from wordtree.cli._shared import command_with
from wordtree.errors import WordtreeError
from wordtree.live.options import seconds
from wordtree.progress import log


@command_with()
@click.argument("name", metavar="NAME.wordtree")
@click.option("--older-than", metavar="AGE", help="Posts older than this, such as 30d or 12h.")
@click.option("--before", metavar="WHEN", help="Posts from before this day or time, such as 2026-09-14.")
@click.option("--tz", metavar="ZONE", default="UTC", help="The time zone of --before.  [default: UTC]")
@click.option("--author", "authors", metavar="NAME", multiple=True, help="This author's posts.  [repeatable]")
@click.option("--id", "ids", metavar="ID", multiple=True, help="The post with this id or link.  [repeatable]")
@click.option("--dry-run", is_flag=True, help="Only say how many posts would go.")
def command(
    name: str,
    older_than: str | None,
    before: str | None,
    tz: str,
    authors: tuple[str, ...],
    ids: tuple[str, ...],
    dry_run: bool,
) -> None:
    """Remove posts from a collection for good. Their text is overwritten in the file.

    With several options, only the posts that meet them all are removed.

    \b
    wordtree remove tram.wordtree --older-than 30d
    wordtree remove tram.wordtree --author ada --dry-run
    """
    import polars as pl

    from wordtree.index.filters import period, time_zone
    from wordtree.read.reading import counted
    from wordtree.store import Collection

    moment, tests = pl.col("created_at").dt.epoch("us"), []
    if older_than is not None:
        tests.append(moment < (time.time() - seconds("older_than", older_than)) * 1e6)
    if before is not None:
        tests.append(moment < period("--before", before, time_zone(tz))[0])
    if ids:
        tests.append(pl.col("id").is_in(ids) | pl.col("url").is_in(ids))
    if not (tests or authors):
        raise click.UsageError("Say which posts: --older-than, --before, --author or --id.")
    with Collection(name) as collection:
        tests += [collection.written_by(authors)] if authors else []
        posts = counted(collection.remove(pl.all_horizontal(tests), dry_run=dry_run), "post")
        if dry_run:
            return log.info("Would remove %s of %s.", posts, f"{len(collection):,}")
        if not collection.erase():
            raise WordtreeError(
                f"Removed {posts}, but another program is reading {name}, so text is still in its log. "
                "Run this again when that is done."
            )
        return log.info("Removed %s. %s holds %s.", posts, name, f"{len(collection):,}")
