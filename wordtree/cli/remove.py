import click

from wordtree.cli._shared import command_with
from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.languages.translator import Message


@command_with()
@click.argument("name", metavar="NAME.wordtree")
@click.option("--older-than", metavar="AGE", help="Posts older than this, such as 30d or 12h.")
@click.option("--before", metavar="WHEN", help="Posts from before this day or time, such as 2026-09-14.")
@click.option("--tz", metavar="ZONE", default="UTC", help="The time zone of --before.  [default: UTC]")
@click.option("--author", "authors", metavar="NAME", multiple=True, help="This author's posts.  [repeatable]")
@click.option("--id", "ids", metavar="ID", multiple=True, help="The post with this id or link.  [repeatable]")
@click.option(
    "--where", metavar="COLUMN=VALUE", multiple=True, help="Posts with this value in a column.  [repeatable]"
)
@click.option("--dry-run", is_flag=True, help="Only say how many posts would go.")
def command(
    name: str,
    older_than: str | None,
    before: str | None,
    tz: str,
    authors: tuple[str, ...],
    ids: tuple[str, ...],
    where: tuple[str, ...],
    dry_run: bool,
) -> None:
    """Remove posts from a collection for good. Their text is overwritten in the file.

    With several options, only the posts that meet them all are removed. Unless they are chosen by age alone,
    their reposts go too.

    \b
    wordtree remove tram.wordtree --older-than 30d
    wordtree remove tram.wordtree --author ada --dry-run
    """
    from wordtree.api.collection import Unwanted, cutoff, remove

    unwanted = Unwanted(cutoff(older_than, before, tz), authors, ids, where)
    if unwanted == Unwanted():
        raise click.UsageError("Say which posts: --older-than, --before, --author, --id or --where.")
    done = remove(name, unwanted, dry_run=dry_run)
    posts = Message("{n} post|{n} posts", n=done.posts)
    if done.reposts:
        posts = Message(
            "{some} and {last}", some=posts, last=Message("{n} repost|{n} reposts", n=done.reposts)
        )
    if dry_run:
        return log.info("Would remove %s of %s.", posts, f"{done.left:,}")
    if not done.is_erased:
        raise WordtreeError(
            "Removed {posts}, but another program is reading {name}, so text is still in its log. "
            "Run this again when that is done.",
            posts=posts,
            name=name,
        )
    return log.info("Removed %s. %s holds %s.", posts, name, f"{done.left:,}")
