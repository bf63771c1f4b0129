from typing import Any

from wordtree.cli._shared import command_with, optional_inputs_argument, sample_files
from wordtree.common import process
from wordtree.languages import N_
from wordtree.options import Counting, Filters, Labelling, ReadOptions, Serving
from wordtree.options.training import Learning


@command_with(Serving, Learning, Counting, Filters, ReadOptions, Labelling)
@optional_inputs_argument
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Explore the trees in a browser.

    With no INPUT it opens the sample posts. More files can be dropped on the page. A collection on its own is
    followed: what other programs add to it appears by itself.

    \b
    wordtree serve --open
    wordtree serve tweets.csv archive.zip --port 8080
    """
    from wordtree.api.collection import is_collection
    from wordtree.api.dataset import Dataset
    from wordtree_web.server import listen, serve
    from wordtree_web.workspace import Workspace, follow

    serving, learning = Serving.pick(options), Learning.pick(options)
    options = {
        name: value for name, value in options.items() if name not in Serving.declared() | Learning.declared()
    }
    with listen(serving) as listener:
        note = "" if inputs else N_("These are model-written sample posts about invented things.")
        inputs = inputs or sample_files()
        with process.trimming():
            is_followed = len(inputs) == 1 and is_collection(inputs[0])
            workspace = (
                follow(inputs[0], options) if is_followed else Workspace(Dataset.open(inputs, options, note))
            )
        workspace.keep_learning(learning)
        process.tune_for_server()
        serve(workspace, serving, listener)
