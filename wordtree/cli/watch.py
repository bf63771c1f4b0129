import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from wordtree.cli._shared import command_with, sample_files
from wordtree.common import process
from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import counted
from wordtree.common.progress import log
from wordtree.languages import LOCALES
from wordtree.options import Counting, Filters, ReadOptions, Serving
from wordtree.options.live import Collecting, Notifying, Window, file_stem
from wordtree.options.query import Query
from wordtree.options.training import Learning

if TYPE_CHECKING:
    from wordtree.live.monitor import Monitor


@command_with(Collecting, Notifying, Learning, Serving, Counting, Filters, ReadOptions)
@click.argument("words", metavar="KEYWORD...", nargs=-1, required=True)
@click.option(
    "--model",
    metavar="MODEL",
    help="A model made by `wordtree train`, or an ONNX classifier, in place of the bundled model.",
)
@click.option("--locale", type=click.Choice(LOCALES), help="The language of snapshots, alerts and digests.")
def command(words: tuple[str, ...], **options: Any) -> None:
    """Collect posts as they are written, and show their tree growing.

    Posts that match a keyword are kept in a collection, and a later run carries on from where this one stopped.
    Filters narrow what is shown, not what is kept. Tokens come from X_BEARER_TOKEN and MASTODON_TOKEN.

    \b
    wordtree watch tram --source samples --open
    wordtree watch tram "night bus" --source bluesky --source mastodon --keep 30d
    """
    from wordtree.api.recorder import Recorder
    from wordtree.live.monitor import Monitor, keywords_of
    from wordtree.live.notifier import Notifier, Plan
    from wordtree.live.sources import make_sources
    from wordtree_web.server import listen, serve
    from wordtree_web.workspace import LiveWorkspace

    keywords = keywords_of(words)
    if Counting.pick(options).stem:
        raise WordtreeError(
            "Only the forms that a keyword names are collected. Try 'delay*' in place of --stem."
        )
    collecting, serving, reading = Collecting.pick(options), Serving.pick(options), ReadOptions.pick(options)
    keep, plan = Window.of("keep", collecting.keep), Plan.of(Notifying.pick(options))
    view = Query.of(None, options).conditions
    with ExitStack() as stack:
        listener = listen(serving)
        sources = make_sources(keywords, collecting, reading, sample_files())
        path = collecting.to or f"{file_stem(' '.join(words))}.wordtree"
        is_kept = collecting.to or not all(source.repeatable for source in sources)
        if is_kept:
            log.info("Keeping the posts in %s.", path)
        else:
            path = f"{stack.enter_context(TemporaryDirectory(prefix='wordtree-', ignore_cleanup_errors=True))}/{path}"
        with process.trimming():
            recorder = stack.enter_context(closing(Recorder.open(path, options["model"], keep, create=True)))
        monitor, collection = Monitor(recorder, keywords, sources), recorder.collection
        workspace = LiveWorkspace(monitor, view)
        notifier = Notifier(
            monitor, plan, view | {"locale": options["locale"]}, lambda: workspace.served.posts
        )
        workspace.alerts = notifier.alerts
        stack.callback(notifier.stop)
        stack.callback(workspace.keep_learning(Learning.pick(options)).set)
        page = "/overview" if len(keywords) > 1 else f"/?{Query(keywords[0].text).address()}&sort=newest"
        process.tune_for_server(collecting=True)
        with _stopping_on_signals(monitor):
            threading.Thread(target=serve, args=(workspace, serving, listener, page), daemon=True).start()
            notifier.start()
            monitor.run()
        if is_kept:
            log.info("Stopped. %s holds %s.", collection.path.name, counted(len(collection), "post"))
        else:
            log.info("Stopped. A replay's posts are kept only with --to.")


@contextmanager
def _stopping_on_signals(monitor: "Monitor") -> Iterator[None]:
    """The first Ctrl-C lets the monitor store what it has. A second does not wait."""

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        restore()
        monitor.stop()

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        restore()
