"""Any ONNX text classifier, from a folder or a model hub, as a sentiment model."""

import hashlib
import html
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from wordtree.common.errors import WordtreeError, missing_extra
from wordtree.languages.translator import Message
from wordtree.sentiment.bundled import BundledModel
from wordtree.sentiment.language import detect, stated
from wordtree.sentiment.scores import EMOTIONS, NEGATIVE, NEUTRAL, POSITIVE, Floats, Scores, sigmoid, softmax
from wordtree.text import Tokens

_GRAPHS = ("model.onnx", "onnx/model.onnx", "model_quantized.onnx", "onnx/model_quantized.onnx")
_LONGEST = 256
_LABELS = {
    NEGATIVE: r"(very.|strongly.)?neg.*|[12] stars?|anger|disgust|fear|sadness",
    NEUTRAL: r"neu.*|mixed|3 stars|surprise",
    POSITIVE: r"(very.|strongly.)?pos.*|[45] stars|joy|love|optimism",
}
# What unnamed labels mean by convention, by how many there are.
_UNNAMED = {2: (NEGATIVE, POSITIVE), 3: (NEGATIVE, NEUTRAL, POSITIVE)}
# A model with no neutral label is neutral about a post when neither side reaches this.
_TWO_SIDED_DOUBT = 0.75


class OnnxModel:
    """Polarity from the classifier, with the bundled model's emotions and subjectivity where it has none."""

    slow = True

    def __init__(self, name: str | Path, bundled: BundledModel) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        except ImportError:
            raise missing_extra(Message("A model other than the bundled one"), "onnx") from None
        graph, tokenizer, config = _files(name)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._config = json.loads(config.read_text(encoding="utf-8"))
            self._labels = [
                str(self._config["id2label"][key]) for key in sorted(self._config["id2label"], key=int)
            ]
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(
                min(_LONGEST, self._config.get("max_position_embeddings", 512) - 2)
            )
            trial = self._logits("a post")
        except Exception as error:  # both libraries raise plain Exception
            reason = f"{type(error).__name__}: {error}".splitlines()[0][:150]
            raise WordtreeError(
                "{name} did not load as an ONNX text classifier ({reason}). Export it again.",
                name=name,
                reason=reason,
            ) from None
        if trial.shape != (len(self._labels),):
            raise WordtreeError(
                "{name} does not give one score a label. Choose a text classification model.", name=name
            )
        self._sides = np.eye(3, dtype=np.float32)[_sides(self._labels, name)]
        self._bundled = bundled
        with graph.open("rb") as file:
            digest = hashlib.file_digest(file, "sha1")
        digest.update(config.read_bytes() + tokenizer.read_bytes() + bundled.name.encode())
        self.name = f"{Path(name).resolve().name}-{digest.hexdigest()[:10]}"

    def score(self, tokens: Tokens, langs: pl.Series | None = None) -> Scores:
        texts = [plain(text) for text in tokens.texts]
        readable = np.array([bool(text) for text in texts], bool)
        if "languages" in self._config:
            found = stated(langs, len(texts)).fill_null(detect(tokens.texts))
            readable &= found.is_in(self._config["languages"]).fill_null(True).to_numpy()
        distinct = list({text for text, wanted in zip(texts, readable, strict=True) if wanted})
        # One post at a time, because an 8-bit model scales its numbers by the whole batch.
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            answers = dict(zip(distinct, threads.map(self._logits, distinct), strict=True))
        blank = np.zeros(len(self._labels), np.float32)
        logits = np.array([answers.get(text, blank) for text in texts], np.float32).reshape(-1, len(blank))

        several = self._config.get("problem_type") == "multi_label_classification"
        shares = sigmoid(logits) if several else softmax(logits)
        ours = self._bundled.score(tokens, langs)
        emotions = ours.emotions.copy()
        for column, label in enumerate(self._labels):
            if label.lower() in EMOTIONS:
                emotions[:, EMOTIONS.index(label.lower())] = shares[:, column]
        return Scores.of(self._polarity(shares), emotions, ours.subjective, readable)

    def _polarity(self, shares: Floats) -> Floats:
        polarity: Floats = (shares[:, :, None] * self._sides).sum(axis=1)
        polarity /= polarity.sum(axis=1, keepdims=True).clip(1e-9)
        if not self._sides[:, NEUTRAL].any():
            torn = polarity.max(axis=1) < _TWO_SIDED_DOUBT
            lead = np.abs(polarity[torn, POSITIVE] - polarity[torn, NEGATIVE])
            polarity[torn] *= lead[:, None]
            polarity[torn, NEUTRAL] = 1 - lead
        return polarity

    def _logits(self, text: str) -> Any:
        encoded = self._tokenizer.encode(text)
        given = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        feed = {
            wanted.name: np.array([given[wanted.name]], np.int32 if "int32" in wanted.type else np.int64)
            for wanted in self._session.get_inputs()
        }
        return self._session.run([self._session.get_outputs()[0].name], feed)[0][0]


def plain(text: str) -> str:
    """A post as a transformer should see it: handles masked, and no links or repost prefix."""
    text = re.sub(r"^RT @\w+:?|https?:\S*|www\.\S+", " ", html.unescape(text))
    return " ".join(re.sub(r"(@\w+\s*)+", "@user ", text).split())


def _sides(labels: list[str], name: str | Path) -> list[int]:
    """The polarity that each label stands for."""
    if len(labels) in _UNNAMED and all(re.fullmatch(r"(LABEL_)?\d", label) for label in labels):
        return list(_UNNAMED[len(labels)])
    sides = [
        side for label in labels for side, form in _LABELS.items() if re.fullmatch(form, label, re.IGNORECASE)
    ]
    if len(sides) != len(labels) or not {NEGATIVE, POSITIVE} <= set(sides):
        raise WordtreeError(
            "The labels of {name} ({labels}) are not sentiments. "
            "Name them negative, neutral and positive under id2label in its config.json.",
            name=name,
            labels=", ".join(labels[:6]),
        )
    return sides


def _files(name: str | Path) -> tuple[Path, Path, Path]:
    """The graph, the tokeniser and the configuration."""
    path = Path(name).expanduser()
    if path.suffix == ".onnx" and path.is_file():
        graph, folder = path, path.parent
    else:
        folder = path if path.is_dir() else _downloaded(str(name))
        graphs = [*filter(Path.is_file, map(folder.joinpath, _GRAPHS)), *sorted(folder.glob("*.onnx"))]
        if not graphs:
            raise WordtreeError(
                "{name} has no .onnx file. Choose a model that was exported to ONNX.", name=name
            )
        graph = graphs[0]

    def beside(file: str) -> Path:
        for place in (graph.parent, graph.parent.parent) if graph.parent.name == "onnx" else (folder,):
            if (place / file).is_file():
                return place / file
        raise WordtreeError(
            "{name} has no {file}. Save the model's tokeniser and configuration beside it.",
            name=name,
            file=file,
        )

    return graph, beside("tokenizer.json"), beside("config.json")


def _downloaded(name: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) or Path(name).exists():
        raise WordtreeError(
            "{name} is not a model's folder, nor a hub name such as owner/model. Check the path.", name=name
        )
    from huggingface_hub import snapshot_download

    try:
        # A repository may hold many sizes of one model, so ask for them one at a time.
        for graph in _GRAPHS:
            wanted = [graph, f"{graph}_data", "*config.json", "*tokenizer.json"]
            folder = Path(snapshot_download(name, allow_patterns=wanted))
            if (folder / graph).is_file():
                break
    except Exception as error:  # the hub's errors share no narrower parent with its HTTP client's
        raise WordtreeError(
            "{name} is no folder here, and could not be fetched from the hub ({kind}). "
            "Check the name and the connection.",
            name=name,
            kind=type(error).__name__,
        ) from None
    return folder
