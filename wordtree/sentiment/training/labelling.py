"""Export a teacher to ONNX, and have it label posts and describe words."""

import hashlib
import json
import time
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
import polars as pl
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer

from wordtree.sentiment.onnx_model import plain
from wordtree.sentiment.scores import Floats
from wordtree.sentiment.training.data import POLARITIES
from wordtree.sentiment.training.teacher import MAX_TOKENS, Recipe, Teacher

_BATCH_TOKENS = 400
_SHARD = 4000


class _Exported(torch.nn.Module):
    """Gives polarity first and alone, as any other ONNX text classifier does."""

    def __init__(self, teacher: Teacher) -> None:
        super().__init__()
        self.teacher = teacher

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
        logits, pooled = self.teacher(input_ids, attention_mask)
        return logits[:, :3], logits[:, 3:], pooled


def export(teacher: Teacher, recipe: Recipe, folder: Path) -> None:
    """Write a folder that `--model` accepts, with 8-bit weights."""
    folder.mkdir(exist_ok=True)
    example = teacher.pad(teacher.encode(pl.Series(["a post", "a somewhat longer post"])))
    inputs, outputs = ["input_ids", "attention_mask"], ["logits", "other_logits", "pooled"]
    axes = {name: {0: "post", 1: "token"} for name in inputs} | {name: {0: "post"} for name in outputs}
    whole = folder / "float.onnx"
    teacher.encoder.set_attn_implementation("eager")
    torch.onnx.export(
        _Exported(teacher).eval(),
        tuple(example[name] for name in inputs),
        whole,
        input_names=inputs,
        output_names=outputs,
        dynamic_axes=axes,
        dynamo=False,
    )
    quantize_dynamic(whole, folder / "model.onnx", per_channel=True, weight_type=QuantType.QInt8)
    whole.unlink()
    teacher.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    only = {"languages": recipe.written_langs} if len(recipe.written_langs) == 1 else {}
    config = {"id2label": dict(enumerate(POLARITIES))} | only
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")


class Labeller:
    """An exported teacher. Its answers are kept in its folder, so an interrupted run loses little."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options)

    def logits(self, texts: pl.Series) -> Floats:
        return self._remembered(texts, "logits", ["logits", "other_logits"])

    def descriptions(self, words: pl.Series) -> Floats:
        """What the teacher makes of each word by itself."""
        return self._remembered(words, "descriptions", ["pooled"])

    def _remembered(self, texts: pl.Series, kind: str, outputs: list[str]) -> Floats:
        texts = pl.Series("text", [plain(text) for text in texts], pl.String)
        saved = [pl.read_parquet(path) for path in sorted(self._folder.glob(f"{kind}-*.parquet"))]
        done = pl.concat([texts.clear(), *(shard["text"] for shard in saved)])
        new = texts.filter(~texts.is_in(done.implode())).unique(maintain_order=True)
        began = time.monotonic()
        for first in range(0, len(new), _SHARD):
            shard = new[first : first + _SHARD]
            saved.append(pl.DataFrame({"text": shard, "answer": self.run(shard.to_list(), outputs)}))
            digest = hashlib.sha1(shard.str.join().item().encode()).hexdigest()
            saved[-1].write_parquet(self._folder / f"{kind}-{digest}.parquet")
            print(
                f"{self._folder.name} {kind} {first + len(shard)}/{len(new)} {time.monotonic() - began:.0f} s"
            )
        answers = pl.concat(saved).unique("text", keep="first")
        return texts.to_frame().join(answers, on="text", maintain_order="left")["answer"].to_numpy()

    def run(self, texts: list[str], outputs: list[str]) -> Floats:
        rows = [encoded.ids for encoded in self._tokenizer.encode_batch(texts)]
        order = sorted(range(len(rows)), key=lambda row: len(rows[row]))
        answers = []
        # Batches of one length need no padding.
        for length, group in groupby((rows[row] for row in order), len):
            ids = np.array(list(group))
            for batch in np.array_split(ids, -(-len(ids) * length // _BATCH_TOKENS)):
                feed = {"input_ids": batch, "attention_mask": np.ones_like(batch)}
                answers.append(np.hstack(self._session.run(outputs, feed)))
        return np.vstack(answers)[np.argsort(order)]
