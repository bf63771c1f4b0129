"""Training: from labelled posts to a model, with its freedom to change chosen on posts that it was not shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints
from wordtree.common.errors import WordtreeError
from wordtree.sentiment.custom.examples import FOLDS, Examples
from wordtree.sentiment.custom.fitting import (
    Doubles,
    Fitted,
    Problem,
    fit_classic,
    fit_softmax,
    honest_scale,
)
from wordtree.sentiment.custom.model import METHODS, POLARITIES, OwnModel, Seen, are_sentiments
from wordtree.sentiment.custom.words import Digests, bags, fingerprints, words_in
from wordtree.sentiment.scores import Floats, softmax
from wordtree.text import tokenise

MAX_WORDS = 100_000
MAX_WEIGHTS = 3_000_000
# How far the weights of the features and of the words may stray, gentlest first. Chosen on development sets.
_FREEDOMS = ((0.15, 0.4), (0.4, 1.0), (1.2, 1.0), (0.4, 2.5), (1.2, 2.5), (0.15, 8.0))
# A feature touches every post, so a few labels that agree by chance must not move one far.
_FEW, _WORDS_ONLY = 100, (_FREEDOMS[0], _FREEDOMS[-1])
_FROM_NOTHING = ((1.0, 3.0), (0.3, 7.0), (2.0, 7.0), (1.0, 15.0))
_BIAS, _LOGITS = 0.3, 0.25
# How much likelier a few held-back labels must become, as a logarithm, to justify leaving the gentlest setting.
_EVIDENCE = 5.0
# With more labels, settings whose logarithms differ by this much may well be equally good.
_CHANCE, _SLIGHT = 4.0, 0.05
# How rare a label that is in none of the examples is taken to be, beside the commonest.
_ABSENT = 0.5
_POSTS_TO_CHOOSE_BY = 2000
# Among this many labels, a sentiment that never occurs is one that the user does not use.
_TELLING_ABSENCE = 100
_FOREIGN_SHARE = 0.2


@dataclass(frozen=True)
class Background:
    """Posts that are learnt from beside the labelled ones, and together count as `weight` of those."""

    posts: pl.DataFrame
    """`text`, `lang` and `label`. A post without a label asks only that its score stay as it is."""
    weight: float


def train(
    examples: Examples,
    method: str = METHODS[0],
    *,
    start: OwnModel | None = None,
    masks: Sequence[str] = (),
    background: Sequence[Background] = (),
) -> OwnModel:
    """A model that has learnt the examples, on top of `start` or the bundled model, or else from nothing."""
    examples.check()
    return fit(examples, starting_point(examples, method, start, masks), background)


def starting_point(examples: Examples, method: str, start: OwnModel | None, masks: Sequence[str]) -> OwnModel:
    if start is None:
        all_three = method == METHODS[0] and (examples.partial or len(examples) < _TELLING_ABSENCE)
        start = OwnModel.untaught(
            POLARITIES if all_three and are_sentiments(examples.labels) else examples.labels, method
        )
    elif new := [label for label in examples.labels if label not in start.labels]:
        if are_sentiments(examples.labels) == bool(start.categories):
            raise WordtreeError(
                "That model gives {labels}, and {label} is of another kind. Leave out --model.",
                labels=", ".join(start.labels[:3])[:100],
                label=repr(new[0][:60]),
            )
        labels = (*start.labels, *new)
        labels = labels if start.categories else tuple(label for label in POLARITIES if label in labels)
        spread = np.array([[old == label for label in labels] for old in start.labels], np.float32)
        start = replace(
            start,
            labels=labels,
            head=start.head @ spread,
            bias=start.bias @ spread,
            weights=start.weights @ spread,
        )
    return replace(start, masks=tuple(dict.fromkeys([*start.masks, *masks])))


def fit(examples: Examples, start: OwnModel, background: Sequence[Background] = ()) -> OwnModel:
    """`train`, without asking whether there is enough to learn from."""
    posts, weights = _with_background(examples, start, background)
    seen = Seen.of(tokenise(posts["text"]) if background else examples.tokens, posts["lang"], start.masks)
    offset = start.weigh(seen)[0]
    targets = softmax(offset).astype(np.float64)
    codes = posts["label"].cast(pl.Enum(start.labels)).to_physical()
    labelled = codes.is_not_null().to_numpy()
    targets[labelled] = np.eye(len(start.labels))[codes.drop_nulls().to_numpy()]

    spellings = words_in(seen.tokens)
    words = np.fromiter(spellings, np.uint64)
    counts = bags(seen.tokens, words)
    having = np.bincount(counts[labelled].indices, minlength=len(words))
    kept = np.sort(np.argsort(-having, kind="stable")[: min(MAX_WORDS, MAX_WEIGHTS // len(start.labels))])
    kept = kept[having[kept] > 0]
    if not len(kept):
        raise WordtreeError("The labelled posts have no words to learn from. Try another --text-column.")
    basis = _basis(seen.features, start)
    dense = np.hstack([np.ones((posts.height, 1)), seen.features]) @ basis
    # What skew the weights leave is allowed for here, or the model would learn it.
    given = weights[: len(examples)] @ targets[: len(examples)]
    offset[: len(examples)] += np.log(np.where(given > 0, given, given.max() * _ABSENT) / given.max())
    problem = Problem(dense, counts[:, kept], offset.astype(np.float64), targets, weights)

    folds = np.concatenate([examples.folds(), np.full(posts.height - len(examples), -1)])
    from_nothing = not (len(start.words) or start.head.any())
    if from_nothing and start.method != METHODS[0]:
        fitted = _classic(problem, folds, start.method)
    else:
        # A word in every post says no more than the bias does, and is held as tightly.
        rarity = np.log((labelled.sum() + 2) / having[kept]) / np.log(labelled.sum() + 2)
        freedoms = _FROM_NOTHING if from_nothing else _FREEDOMS if len(examples) > _FEW else _WORDS_ONLY
        fitted = _softmax(problem, folds, freedoms, 0.3 + rarity, examples.partial)
    return replace(
        _added(start, (basis @ fitted.dense).astype(np.float32), words[kept], fitted.words),
        spellings=start.spellings | spellings,
        foreign=start.foreign or bool((~seen.readable[: len(examples)]).mean() > _FOREIGN_SHARE),
        learnt=np.union1d(start.learnt, examples.fingerprints),
    )


def _with_background(
    examples: Examples, start: OwnModel, background: Sequence[Background]
) -> tuple[pl.DataFrame, Doubles]:
    """All the posts to learn from, and their weights."""
    codes, shares = examples.codes(start.labels), examples.shares()
    # A fair sample's skew is better allowed for in the logits. Elsewhere, rare labels weigh more.
    is_fair = start.head.any() and not examples.partial
    balanced = shares if is_fair else shares / (np.bincount(codes, shares) + 2)[codes]
    tables, weights = (
        [examples.table.select("text", "lang", "label")],
        [balanced * shares.sum() / balanced.sum()],
    )
    for each in background:
        others = each.posts.filter(
            ~np.isin(fingerprints(tokenise(each.posts["text"])), examples.fingerprints)
        )
        tables.append(others.select("text", "lang", pl.col("label").cast(pl.String)))
        weights.append(np.full(others.height, min(1, each.weight / max(others.height, 1))))
    return pl.concat(tables), np.concatenate(weights)


def _basis(features: Floats, start: OwnModel) -> Doubles:
    """From 1 and the features to what is fitted: a bias, the logits that they now give, and the features centred."""
    mean, count = features.mean(axis=0, dtype=np.float64), features.shape[1]
    size = max(np.sqrt(features.var(axis=0, dtype=np.float64).sum()), 1)
    logits = np.vstack([start.bias, start.head])
    centred = np.vstack([-mean, np.eye(count)]) / size
    return np.hstack([np.eye(count + 1, 1), logits - logits.mean(axis=1, keepdims=True), centred])


def _softmax(
    problem: Problem, folds: Ints, freedoms: Sequence[tuple[float, float]], rarity: Doubles, may_lack: bool
) -> Fitted:
    labels = problem.targets.shape[1]

    def fitter(features: float, words: float) -> Callable[[Problem], Fitted]:
        spread = np.full(problem.dense.shape[1], features)
        spread[0], spread[1 : 1 + labels] = np.array([_BIAS, _LOGITS]) * min(1, features / 0.4)
        return partial(fit_softmax, dense_spread=spread, word_spread=words * rarity, partial=may_lack)

    fitters = [fitter(*freedom) for freedom in freedoms]
    tried = (_held_back(problem, folds, each) for each in fitters)
    losses = np.array([held.losses(logits).sum() for held, logits in tried])
    if freedoms is _WORDS_ONLY:
        losses[0] -= _EVIDENCE
    else:
        losses /= _CHANCE
    # The settings that did about as well as the best are averaged, which beats betting on one.
    shares = np.exp(losses.min() - losses)
    shares *= shares > _SLIGHT
    fits = [
        (share, each(problem)) for share, each in zip(shares / shares.sum(), fitters, strict=True) if share
    ]
    return Fitted(
        np.sum([share * fitted.dense for share, fitted in fits], axis=0),
        np.sum([share * fitted.words for share, fitted in fits], axis=0),
    )


def _classic(problem: Problem, folds: Ints, method: str) -> Fitted:
    fitter = partial(fit_classic, method=method)
    scale, fitted = honest_scale(*_held_back(problem, folds, fitter)), fitter(problem)
    return Fitted(fitted.dense * scale, fitted.words * scale)


def _held_back(problem: Problem, folds: Ints, fitter: Callable[[Problem], Fitted]) -> tuple[Problem, Doubles]:
    """Some labelled posts, and the logits that each gets from a fit that did not see it."""
    rows = np.flatnonzero(folds >= 0)
    rows = np.random.default_rng(0).permutation(rows)[: _POSTS_TO_CHOOSE_BY * FOLDS]
    # Many labels need only one part held back, which keeps the time in proportion to their number.
    parts = range(FOLDS if len(rows) <= _POSTS_TO_CHOOSE_BY else 1)
    rows = np.concatenate([rows, np.flatnonzero(folds < 0)])
    held = [rows[folds[rows] == part] for part in parts]
    logits = [
        problem.only(each).logits(fitter(problem.only(rows[folds[rows] != part])))
        for part, each in zip(parts, held, strict=True)
    ]
    return problem.only(np.concatenate(held)), np.vstack(logits)


def _added(start: OwnModel, dense: Floats, words: Digests, weights: Doubles) -> OwnModel:
    every = np.union1d(start.words, words)
    summed = np.zeros((len(every), len(start.labels)), np.float32)
    summed[every.searchsorted(start.words)] = start.weights
    summed[every.searchsorted(words)] += weights
    return replace(
        start, bias=start.bias + dense[0], head=start.head + dense[1:], words=every, weights=summed
    )
