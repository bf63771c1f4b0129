"""From inputs and options to `Posts`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from wordtree.api.inputs import Unindexed, open_inputs
from wordtree.api.posts import Posts, needs_all_posts
from wordtree.corrections.places import places_of
from wordtree.corrections.saved import SavedCorrections, posts_among
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import Classifier
from wordtree.index.labels import own_labels
from wordtree.options import ClusterOptions, Labelling, Look, ReadOptions, refuse_unknown
from wordtree.options.query import GROUPS, Query
from wordtree.sentiment import load_model
from wordtree.text.keyword import Keyword, parse_keyword


def load(*inputs: Any, **options: Any) -> Posts:
    """Read posts from files, folders, globs, "-" for stdin, lists of strings or dicts, or pandas or Polars frames.

    Options are named like the commands' flags. Those that `Posts.draw` takes become its defaults.

    >>> tree = load(["tea", "tea is tea", "more tea"]).draw("tea")
    >>> tree.to_dict()["hits"]
    4
    """
    return _load(inputs, options, None)


def load_for(keyword: str, inputs: Sequence[Any], options: dict[str, Any]) -> Posts:
    """`load`, for one `draw` or `kwic` of a keyword and nothing else. Posts that cannot match are not kept."""
    parsed, query = parse_keyword(keyword), Query.of(keyword, options)
    # A gist tree weighs its words against a sample of the other posts.
    keeps_all = needs_all_posts(query) or query.label_column or query.counting.gist
    return _load(inputs, options, None if keeps_all else parsed)


def _load(inputs: Sequence[Any], options: dict[str, Any], about: Keyword | None) -> Posts:
    refuse_unknown(options, ReadOptions, Labelling, *GROUPS, Look, ClusterOptions)
    # A model that `train` has just made can be given as it is.
    model = (
        options.pop("model")
        if hasattr(options.get("model"), "score")
        else load_model(Labelling.pick(options).model)
    )
    items = posts_among(_flattened(inputs))
    places = {number: place for number, place in places_of(items).items() if place.exists}
    source: Unindexed
    if address := ClusterOptions.pick(options).cluster:
        from wordtree.api.cluster import Cluster

        source = Cluster.of(address, items, ReadOptions.pick(options), Labelling.pick(options).model)
    else:
        # A correction is looked for among all its file's rows.
        about = None if places else about
        source = open_inputs(
            items, ReadOptions.pick(options), lasting_keys=bool(places), scorer=model, about=about
        )
    saved = SavedCorrections(places, model, source.rows() if places else None)
    saved.announce()
    return open_posts(source, options, saved.classifier)


def open_posts(source: Unindexed, options: Mapping[str, Any], classifier: Classifier) -> Posts:
    """`load`, for inputs that are open and a model that is ready."""
    column = Labelling.pick(options).label_column
    labels = own_labels(source.table(), column) if column else None
    return Posts(Corpus(classifier, labels), source, options, source.listed())


def _flattened(inputs: Sequence[Any]) -> list[Any]:
    """A list of `Path`s is some files, where a list of strings is some posts."""
    flat: list[Any] = []
    for each in inputs:
        each = list(each) if isinstance(each, Iterator) else each
        is_paths = (
            isinstance(each, list | tuple) and each and all(isinstance(item, os.PathLike) for item in each)
        )
        flat += each if is_paths else [each]
    return flat
