"""Train the bundled model. `Student` is `Network` with gradients, and with vectors still to be made."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from wordtree.common.arrays import Ints
from wordtree.sentiment.encoding import NAME, STYLES, Encoded
from wordtree.sentiment.network import KEEPS, LIMITS, STATE_UNIT, TAKES, UNITS, Network
from wordtree.sentiment.scores import Floats
from wordtree.sentiment.training.teacher import OUTPUTS

DIMENSIONS, CHANNELS, HIDDEN = 48, 64, 64
BATCH = 256
_LONGEST = 60
_RATE = 4e-3
_DROPOUT, _WORD_DROPOUT = 0.04, 0.03


@dataclass(frozen=True)
class Targets:
    reading: Encoded
    targets: Floats
    """For each post, the probabilities of the model's outputs."""
    weights: Floats
    """How much its polarity, its emotions and its subjectivity count."""
    repeats: Floats
    """How many times an epoch it is shown, on average."""


class Student(nn.Module):
    def __init__(self, shared: Floats, english: Floats, common: int) -> None:
        """`shared` and `english` describe each word; the `common` first also learn a vector of their own."""
        super().__init__()
        self.shared, self.english, self.common = torch.tensor(shared), torch.tensor(english), common
        width = shared.shape[1] + english.shape[1]
        self.project = nn.Sequential(nn.Linear(width, 256), nn.GELU(), nn.Linear(256, DIMENSIONS))
        self.own = nn.Parameter(torch.zeros(common + 1, DIMENSIONS))
        self.styles = nn.Parameter(torch.zeros(STYLES, DIMENSIONS))
        self.shares = nn.Linear(DIMENSIONS, 6 * CHANNELS)
        self.hidden = nn.Linear(2 * CHANNELS, HIDDEN)
        self.head = nn.Linear(HIDDEN, OUTPUTS)
        with torch.no_grad():
            self.shares.bias.view(6, -1)[KEEPS] = torch.linspace(0.2, 0.9, CHANNELS)
            self.shares.bias.view(6, -1)[TAKES] = 1

    def vectors(self, rows: torch.Tensor) -> torch.Tensor:
        def sometimes(values: torch.Tensor, share: float) -> torch.Tensor:
            # What only English or common words have is often hidden, so that other words can do without it.
            return values * (torch.rand(len(rows), 1) < share) if self.training else values

        described = torch.cat([self.shared[rows], sometimes(self.english[rows], 0.7)], dim=1)
        own = functional.embedding(rows.clamp(max=self.common), self.own, padding_idx=self.common)
        vectors: torch.Tensor = self.project(described) + sometimes(own, 0.7)
        return vectors

    def forward(self, codes: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        """Logits for posts laid out as (word, post)."""
        distinct, places = torch.unique(codes, return_inverse=True)
        vectors = self.vectors(distinct // STYLES) + self.styles[distinct % STYLES]
        words = _dropped(functional.embedding(places, vectors), _DROPOUT * self.training)
        weights, biases = self.shares.weight.chunk(6), self.shares.bias.chunk(6)
        to_next, to_self, to_previous, keeps, adds, takes = (
            functional.hardtanh(functional.linear(words, weight, bias), *limits)
            for weight, bias, limits in zip(weights, biases, LIMITS, strict=True)
        )
        mask = present.unsqueeze(-1).float()
        memories = [torch.zeros_like(adds[0])]
        for keep, add in zip(keeps.unbind()[:-1], adds.unbind(), strict=False):
            memories.append(torch.lerp(add, memories[-1], keep))
        before = functional.pad(to_next[:-1], (0, 0, 0, 0, 1, 0))
        after = functional.pad((to_previous * mask)[1:], (0, 0, 0, 0, 0, 1))
        states = torch.addcmul(to_self + before + after, takes, torch.stack(memories)).relu() * mask
        pooled = torch.cat([states.max(0).values, states.sum(0) / mask.sum(0).clamp(min=1)], dim=1)
        logits: torch.Tensor = self.head(self.hidden(_dropped(pooled, _DROPOUT * self.training)).relu())
        return logits

    def export(self) -> Network:
        """The weights as plain arrays, on the grids that keep `Network`'s products exact."""
        with torch.no_grad():
            vectors = self.eval().vectors(torch.arange(len(self.shared))).numpy()
        learnt = {name: value.numpy().copy() for name, value in self.state_dict().items()}
        scale = np.abs(vectors).max(axis=0) / 127
        units = np.array(UNITS, np.float32)[:, None]
        shares = (learnt["shares.weight"] * scale).reshape(len(UNITS), CHANNELS, DIMENSIONS)
        return Network(
            np.rint(vectors / scale).astype(np.int8),
            np.rint(learnt["styles"] / scale),
            snapped(shares.transpose(0, 2, 1) * units[:, None]),
            learnt["shares.bias"].reshape(len(UNITS), CHANNELS) * units,
            snapped(learnt["hidden.weight"].T),
            learnt["hidden.bias"] * STATE_UNIT,
            snapped(learnt["head.weight"].T / STATE_UNIT),
            learnt["head.bias"],
        )


def snapped(weights: Floats) -> Floats:
    """Weights as whole multiples, up to 255, of a power of two."""
    step = 2.0 ** np.ceil(np.log2(np.abs(weights).max() / 255))
    return np.ascontiguousarray(np.rint(weights / step) * step, np.float32)


def train(student: Student, targets: Targets, epochs: int, check: Callable[[Network], str]) -> Network:
    random = np.random.default_rng(0)
    plan = [list(_batches(targets, random)) for _ in range(epochs)]
    others = [value for name, value in student.named_parameters() if name != "own"]
    groups = [{"params": others, "weight_decay": 0.05}, {"params": [student.own], "weight_decay": 0.1}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, sum(map(len, plan)), pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    began = time.monotonic()
    for epoch, batches in enumerate(plan):
        student.train()
        for posts in batches:
            logits = student(*_laid_out(targets.reading, posts, random))
            loss = _loss(logits, torch.tensor(targets.targets[posts]), torch.tensor(targets.weights[posts]))
            loss.backward()  # type: ignore[no-untyped-call, unused-ignore]
            nn.utils.clip_grad_norm_(others, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        print(f"student {epoch + 1}/{epochs} {time.monotonic() - began:.0f} s {check(student.export())}")
    return student.export()


def _dropped(values: torch.Tensor, share: float) -> torch.Tensor:
    """Dropout with one mask for all the words of a post, which costs far fewer random numbers."""
    return values * ((torch.rand(values.shape[-2:]) >= share) / (1 - share))


def _batches(targets: Targets, random: np.random.Generator) -> Iterator[Ints]:
    lengths = np.diff(targets.reading.starts)
    times = (targets.repeats + random.random(len(lengths))).astype(int) * (lengths > 0)
    posts = np.repeat(np.arange(len(lengths)), times)
    posts = posts[np.argsort(lengths[posts] + 3 * random.random(len(posts)))]
    for first in random.permutation(np.arange(0, len(posts), BATCH)):
        yield posts[first : first + BATCH]


def _laid_out(
    reading: Encoded, posts: Ints, random: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    starts = reading.starts[posts]
    lengths = reading.starts[posts + 1] - starts
    steps = np.arange(min(lengths.max(), _LONGEST))[:, None]
    present: NDArray[np.bool_] = steps < lengths
    # An unknown word is read as a name, so the model practises on posts with gaps.
    shown = present & (random.random(present.shape) >= _WORD_DROPOUT * (lengths > 6))
    codes = np.where(shown, reading.codes.take(starts + steps, mode="clip"), NAME)
    return torch.tensor(codes).long(), torch.tensor(present)


def _loss(logits: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    polarity = functional.cross_entropy(logits[:, :3], targets[:, :3], reduction="none")
    others = functional.binary_cross_entropy_with_logits(logits[:, 3:], targets[:, 3:], reduction="none")
    return (torch.stack([polarity, others[:, :-1].sum(1), others[:, -1]], dim=1) * weights).sum() / BATCH
