"""The steps from the data to the weights."""

import hashlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch

from wordtree.sentiment.network import Network
from wordtree.sentiment.training import labelling, student, targets, teacher
from wordtree.sentiment.training.calibration import DevParts
from wordtree.sentiment.training.pool import training_posts
from wordtree.sentiment.training.variations import with_variations
from wordtree.sentiment.training.words import build_vocabulary, choose_words, wary_of_capitals
from wordtree.sentiment.vocabulary import Vocabulary

EPOCHS = 13


def teach(recipe: teacher.Recipe, data: Path, work: Path) -> None:
    """Train one teacher, export it, and have it answer all that the small model will ask of it."""
    folder = work / recipe.name
    if not (folder / "config.json").exists():
        labelling.export(teacher.train(recipe, data, work), recipe, folder)
    posts = training_posts(data)
    labeller = labelling.Labeller(folder)
    _, known = build_vocabulary(choose_words(posts, data))
    labeller.descriptions(targets.words_for(recipe, known).drop_nulls())
    labeller.logits(targets.posts_for(recipe, with_variations(posts, known)))


def distil(data: Path, work: Path, out: Path) -> None:
    posts = training_posts(data)
    vocabulary, known = build_vocabulary(choose_words(posts, data))
    dev = DevParts(data, vocabulary)
    torch.manual_seed(0)
    shared, english = targets.describe_words(known, work)
    pupil = student.Student(shared, english, common=int((known["count"] >= 8).sum()) + 1)
    course = targets.make_targets(with_variations(posts, known), vocabulary, known, shared, work)
    network = student.train(pupil, course, EPOCHS, dev.summary)
    save(wary_of_capitals(vocabulary, known), dev.calibrated(network), out)


def save(vocabulary: Vocabulary, network: Network, out: Path) -> None:
    out.mkdir(exist_ok=True)
    vocabulary.save(out)
    network.save(out)
    digest = hashlib.sha1(b"".join(path.read_bytes() for path in sorted(out.glob("*.npy"))))
    (out / "name.txt").write_text(f"wordtree-{digest.hexdigest()[:10]}\n", encoding="utf-8")


def build(data: Path, work: Path, out: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    # A process for each teacher keeps the cores busier than one process with all the threads.
    threads = max(1, multiprocessing.cpu_count() // 2)
    with ProcessPoolExecutor(
        2, multiprocessing.get_context("spawn"), torch.set_num_threads, (threads,)
    ) as pool:
        jobs = [pool.submit(teach, r, data, work) for r in teacher.RECIPES]
        for job in jobs:
            job.result()
    torch.set_num_threads(threads)
    distil(data, work, out)
