"""Fine-tune the transformers that label posts for the small model.

A teacher learns in two stages: at a steady rate on people's English labels, then at a falling rate on more of
those mixed with the model-written posts, which bring Portuguese, Spanish and complaints.
"""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from wordtree.sentiment.onnx_model import plain
from wordtree.sentiment.scores import EMOTIONS
from wordtree.sentiment.training import data as sets

BATCH = 32
MAX_TOKENS = 64
OUTPUTS = 9  # three polarities, five emotions, subjective


@dataclass(frozen=True)
class Recipe:
    name: str
    base: str
    layers: int
    frozen: int
    rate: float
    steady_steps: int
    closing_posts: int
    written_langs: tuple[str, ...]


_PARAPHRASE = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
ENGLISH = Recipe("english", "FacebookAI/roberta-base", 10, 3, 3e-5, 1200, 8000, ("en",))
# This one places a word and its translations together, so English labels teach the other languages.
MULTILINGUAL = Recipe("multilingual", _PARAPHRASE, 12, 6, 4e-5, 700, 4000, ("en", "es", "pt"))
RECIPES = (ENGLISH, MULTILINGUAL)


class Teacher(torch.nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(recipe.base)
        # Dropout is slow on a CPU, and a single pass over the posts does not need it.
        self.encoder = AutoModel.from_pretrained(
            recipe.base,
            num_hidden_layers=recipe.layers,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, OUTPUTS)
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[: recipe.frozen].requires_grad_(False)

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits, and the mean of the last layer that they are read from."""
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        weights = attention_mask.unsqueeze(-1).to(states.dtype)
        pooled = (states * weights).sum(1) / weights.sum(1)
        return self.head(pooled), pooled

    def encode(self, texts: pl.Series) -> list[list[int]]:
        encoded = self.tokenizer([plain(text) for text in texts], truncation=True, max_length=MAX_TOKENS)
        return list(encoded["input_ids"])

    def pad(self, rows: list[list[int]]) -> Any:
        return self.tokenizer.pad({"input_ids": rows}, return_tensors="pt")


def train(recipe: Recipe, data: Path, work: Path, *, close: bool = True) -> Teacher:
    """Train a teacher, going on from its checkpoint in `work` if there is one."""
    torch.manual_seed(0)
    teacher = Teacher(recipe)
    learning = {name: value for name, value in teacher.named_parameters() if value.requires_grad}
    body = [value for name, value in learning.items() if not name.startswith("head")]
    optimiser = torch.optim.AdamW([{"params": body}, {"params": [*teacher.head.parameters()]}], fused=True)
    checkpoint, done = work / f"{recipe.name}.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        teacher.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]

    english = _english_mix(data)
    steps = _batches(teacher, english)[: recipe.steady_steps]
    rates = [min(1.0, (step + 1) / 40) for step in range(len(steps))]
    if close:
        written = pl.concat([sets.read_written(), sets.read_model_labelled(data)])
        written = written.filter(pl.col("lang").is_in([*recipe.written_langs, "mul"]))
        posts = pl.concat([english.tail(recipe.closing_posts), written, written]).sample(
            fraction=1, shuffle=True, seed=0
        )
        closing = _batches(teacher, posts)
        steps += closing
        rates += np.linspace(1, 0.02, len(closing)).tolist()

    began = time.monotonic()
    for step in range(done, len(steps)):
        for group, scale in zip(optimiser.param_groups, (1, 20), strict=True):
            group["lr"] = recipe.rate * rates[step] * scale
        rows, labels = steps[step]
        with torch.autocast("cpu", torch.bfloat16):
            logits, _ = teacher(**teacher.pad(rows))
        loss = _loss(logits.float(), labels)
        loss.backward()  # type: ignore[no-untyped-call, unused-ignore]
        torch.nn.utils.clip_grad_norm_(learning.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step % 10 == 0:
            print(
                f"{recipe.name} {step}/{len(steps)} loss {loss.item():.3f} {time.monotonic() - began:.0f} s"
            )
        if (step + 1) % 50 == 0 or step + 1 == len(steps):
            state = {"weights": learning, "optimiser": optimiser.state_dict(), "step": step + 1}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    teacher.eval()
    return teacher


def _english_mix(data: Path) -> pl.DataFrame:
    """People's labels, drawn so that no polarity is favoured and the rare emotions are not lost."""

    def some(posts: pl.DataFrame, count: int) -> pl.DataFrame:
        return posts.sample(min(count, posts.height), seed=0)

    def balanced(posts: pl.DataFrame, each: int) -> list[pl.DataFrame]:
        return [some(posts.filter(sentiment=polarity), each) for polarity in range(3)]

    reddit = sets.read_goemotions(data, "train")
    rare = (pl.col("disgust") + pl.col("fear")) > 0
    parts = [
        *balanced(sets.read_tweeteval(data), 9500),
        *balanced(sets.read_set(data, "train/tweet-sentiment-extraction.en.train"), 1500),
        *balanced(sets.read_set(data, "train/dynasent-r1.en.test"), 800),
        *balanced(sets.read_set(data, "train/dynasent-r2.en.test"), 240),
        *balanced(reddit.filter(~rare), 2800),
        reddit.filter(rare),
        some(sets.read_set(data, "train/panglee-subjectivity.en.train"), 1500),
    ]
    return pl.concat(parts).sample(fraction=1, shuffle=True, seed=0)


def _batches(teacher: Teacher, posts: pl.DataFrame) -> list[tuple[list[list[int]], torch.Tensor]]:
    """Batches of posts of about one length, so that little work goes on padding."""
    rows = teacher.encode(posts["text"])
    labels = torch.tensor(posts.select("sentiment", *EMOTIONS, "subjective").fill_null(-1).to_numpy()).long()
    random = np.random.default_rng(0)
    batches = []
    for start in range(0, len(rows), BATCH * 50):
        pool = sorted(range(start, min(start + BATCH * 50, len(rows))), key=lambda row: len(rows[row]))
        for first in random.permutation(np.arange(0, len(pool), BATCH)):
            chosen = pool[first : first + BATCH]
            batches.append(([rows[row] for row in chosen], labels[chosen]))
    return batches


def _loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    polarity = functional.cross_entropy(logits[:, :3], labels[:, 0], ignore_index=-1, reduction="sum")
    flags = labels[:, 1:]
    others = functional.binary_cross_entropy_with_logits(
        logits[:, 3:], flags.clamp(min=0).float(), reduction="none"
    )
    return (polarity + 0.7 * (others * (flags >= 0)).sum()) / BATCH
