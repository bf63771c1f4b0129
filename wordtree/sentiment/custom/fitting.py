"""Fitting the layer: a penalised softmax that adds to a model's logits, or scikit-learn's classics from nothing."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special
from threadpoolctl import ThreadpoolController

from wordtree.common.arrays import Ints, Mask

Doubles = NDArray[np.float64]
_STEPS = 150
# On matrices this narrow, BLAS's threads only wait for one another.
_one_thread = functools.partial(ThreadpoolController().limit, limits=1)
_NEVER = -5  # the logit of a label that no post has


@dataclass(frozen=True)
class Problem:
    """A row for each post."""

    dense: Doubles
    bags: sparse.csr_array
    offset: Doubles
    """The logits of the model that is being built on."""
    targets: Doubles
    weights: Doubles

    @property
    def present(self) -> Mask:
        """Which labels any post has."""
        return np.asarray(self.targets.any(axis=0))

    def only(self, kept: Mask | Ints) -> "Problem":
        return Problem(*(part[kept] for part in vars(self).values()))

    def logits(self, fitted: "Fitted") -> Doubles:
        logits: Doubles = self.offset + self.dense @ fitted.dense + self.bags @ fitted.words
        return logits

    def losses(self, logits: Doubles) -> Doubles:
        losses: Doubles = -(self.targets * special.log_softmax(logits, axis=1)).sum(axis=1) * self.weights
        return losses


@dataclass(frozen=True)
class Fitted:
    dense: Doubles
    words: Doubles


def fit_softmax(problem: Problem, dense_spread: Doubles, word_spread: Doubles, *, partial: bool) -> Fitted:
    """The likeliest weights, when each is expected to lie within about its spread of zero.

    With `partial` labels, one that no post has takes no part, so that its absence says nothing against it.
    """
    present = problem.present | (not partial)
    dense, bags = problem.dense * dense_spread, problem.bags @ sparse.diags_array(word_spread)
    offset, wanted = problem.offset[:, present], (problem.targets * problem.weights[:, None])[:, present]
    split, across = len(dense_spread), bags.T

    def cost(flat: Doubles) -> tuple[float, Doubles]:
        weights = flat.reshape(-1, offset.shape[1])
        logits = offset + dense @ weights[:split] + bags @ weights[split:]
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        error = np.exp(logits) * problem.weights[:, None] - wanted
        slope = np.vstack([dense.T @ error, across @ error]) + weights
        return float((flat**2).sum() / 2 - (wanted * logits).sum()), slope.ravel()

    spread = np.concatenate([dense_spread, word_spread])
    start = np.zeros(len(spread) * offset.shape[1])
    with _one_thread():
        best = optimize.minimize(
            cost, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS, "ftol": 1e-5, "maxcor": 5}
        )
    weights = np.zeros((len(spread), len(present)))
    weights[:, present] = best.x.reshape(len(spread), -1) * spread[:, None]
    return Fitted(weights[:split], weights[split:])


def fit_classic(problem: Problem, method: str) -> Fitted:
    """Naive Bayes, maximum entropy or a linear SVM on the words alone. The bias is the first dense weight."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.svm import LinearSVC

    present = problem.present
    dense, words = (np.zeros((part.shape[1], len(present))) for part in (problem.dense, problem.bags))
    dense[0, ~present] = _NEVER
    if present.sum() < 2:
        return Fitted(dense, words)
    estimator: Any = {
        "bayes": MultinomialNB(alpha=0.25),
        "maxent": LogisticRegression(C=5, max_iter=1000),
        "svm": LinearSVC(C=0.5, random_state=0),
    }[method]
    bags = sparse.csr_matrix(
        (problem.bags.data, problem.bags.indices, problem.bags.indptr), problem.bags.shape
    )
    with _one_thread():
        estimator.fit(bags, problem.targets.argmax(axis=1), sample_weight=problem.weights)
    if method == "bayes":
        rows = np.vstack([estimator.class_log_prior_, estimator.feature_log_prob_.T])
    else:
        rows = np.vstack([estimator.intercept_, estimator.coef_.T])
        rows = np.hstack([-rows, rows]) / 2 if rows.shape[1] == 1 else rows
    rows -= rows.mean(axis=1, keepdims=True)
    dense[0, present], words[:, present] = rows[0], rows[1:]
    return Fitted(dense, words)


def honest_scale(problem: Problem, logits: Doubles) -> float:
    """What to multiply logits by, so that confidence matches how often held-back posts were right."""
    # The slight pull towards 1 keeps a few easy posts from making every score a certainty.
    best = optimize.minimize_scalar(
        lambda power: problem.losses(logits * np.exp(power)).sum() + power**2, bounds=(-3, 3)
    )
    return float(np.exp(best.x))
