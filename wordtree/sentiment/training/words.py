"""Choose the words that the bundled model knows, and tell the names among them."""

import tomllib
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from transformers import AutoTokenizer

from wordtree.sentiment import vocabulary as traits
from wordtree.sentiment.language import LANGUAGES, detect
from wordtree.sentiment.spelling import LETTERS, WIDTH, hashed, packed, simplified, skeletons, stretched
from wordtree.sentiment.training.exercises import emoji_scores
from wordtree.sentiment.training.teacher import ENGLISH, MULTILINGUAL
from wordtree.sentiment.vocabulary import NAME_ROW, Vocabulary
from wordtree.text import tokenise
from wordtree.text.tokens import keys_of

LEXICONS = ("vader", "leia", "sentilex", "emoji")
# Shares of a word's uses inside a sentence that have a capital.
_ALWAYS_NAME, _OFTEN_NAME, _SOMETIMES_NAME = 0.8, 0.45, 0.15
_VOUCHING_USES = {1: 1000, 2: 150, 3: 30, 4: 5, 5: 1}
_AT_HOME = 0.9
_RARE = 10
_TAG_WORDS = 4000
_EMOJI = r"^\p{Extended_Pictographic}$"

word = pl.col("word")


def choose_words(posts: pl.DataFrame, data: Path) -> pl.DataFrame:
    """Every word worth knowing, commonest first, with how it is used and what the lexicons say of it."""
    listed = _listed()
    table = _usage(posts)
    symbols = pl.Series(
        "word", [chr(point) for point in range(0x2190, 0x1FB00) if unicodedata.category(chr(point)) == "So"]
    )
    extra = pl.Series(
        "word", sorted(set().union(*listed.values(), symbols.filter(symbols.str.contains(_EMOJI))))
    )
    for other in (_lexicons(data), _teachers_words(), extra.to_frame()):
        table = table.join(other, on="word", how="full", coalesce=True)
    table = table.with_columns(pl.selectors.numeric().fill_null(0), pl.selectors.boolean().fill_null(False))

    felt = pl.any_horizontal(pl.col(*LEXICONS) != 0)
    ordinary = felt | word.is_in(listed["never"]) | ~word.str.contains(r"^\p{L}[\p{L}'.]+$")
    # The teachers' vocabularies count as a little more evidence about capitals.
    capitals = (pl.col("capitals") + 2 * pl.col("proper")) / (pl.col("inside") + 2 * pl.col("proper") + 0.5)
    by_capitals = (capitals >= _ALWAYS_NAME) & ~ordinary & ~pl.col("common") & ~word.is_in(listed["words"])
    name = word.is_in(listed["always"]) | by_capitals
    wanted = (pl.col("count") >= 2) | (pl.col("scarce_language") & (pl.col("prose") > 0))
    wanted |= felt | pl.col("common") | name | word.is_in(listed["words"]) | word.str.contains(_EMOJI)
    attested = (pl.col("prose") >= 3) | pl.col("scarce_language") | felt | pl.col("common")
    # Short words are shared by many languages, so they must be really common in ours.
    attested &= pl.col("prose") >= word.str.len_chars().replace_strict(_VOUCHING_USES, default=0)
    lettered = word.str.contains(f"^[{LETTERS}']+$")
    bits = {
        traits.NAME_IF_CAPITALISED: word.is_in(listed["capitalised"])
        | ((capitals >= _OFTEN_NAME) & ~ordinary),
        traits.PART_OF_NAMES: (capitals >= _SOMETIMES_NAME) & ~ordinary,
        traits.JOINS_NAMES: word.is_in(listed["joiners"]),
        traits.SEEMS_FOREIGN: ~name & lettered & ~attested & ~felt,
        traits.VOUCHES: ~name & lettered & attested,
    }
    # A rare hashtag says more when it is cut into words.
    rare_tag = (pl.col("prose") == 0) & pl.col("count").is_between(1, 9) & ~felt & ~pl.col("common") & ~name
    # Left out, these are read as the plain word that they stretch.
    rare_stretch = pl.lit(pl.Series(stretched(packed(table["word"])))) & (pl.col("count") < 20)
    table = table.filter(
        wanted, ~rare_tag, ~rare_stretch, word != "", ~word.str.contains(r"[\p{L}--\p{Latin}--\p{Common}]|\s")
    )
    table = table.with_columns(name=name, traits=pl.sum_horizontal(bit * has for bit, has in bits.items()))
    return table.sort("count", "word", descending=[True, False])


def build_vocabulary(table: pl.DataFrame) -> tuple[Vocabulary, pl.DataFrame]:
    """The vocabulary, and the rows of `table` that have vectors, in order. The first stands for names."""
    pairs = _pairs()
    # Each half of a pair needs a row of its own, even if it is a name by itself.
    table = table.with_columns(vector=~pl.col("name") | word.is_in([half for pair in pairs for half in pair]))
    table = table.with_columns(row=pl.when("vector").then(pl.col("vector").cum_sum()).otherwise(NAME_ROW))
    blank = table.clear(1).with_columns(word=pl.lit("@user"), name=True).fill_null(0)
    known = pl.concat([blank, table.filter("vector")], how="vertical_relaxed")
    starts_pair = word.is_in([first for first, _ in pairs]) * traits.STARTS_PAIR
    always = pl.col("name") * traits.NAME
    row_of = dict(table.select("word", "row").iter_rows())

    def index(keys: NDArray[Any], rows: pl.Series) -> tuple[NDArray[Any], NDArray[np.int32]]:
        # Where two words share a key, the commoner is first and wins.
        unique, first = np.unique(keys, return_index=True)
        return unique, rows.to_numpy()[first].astype(np.int32)

    latin = table.filter(word.str.contains(f"^[{LETTERS}']+$"))
    common = table.filter(
        word.str.contains(r"^\p{L}{2,}$"), pl.col("prose") >= 60 / word.str.len_chars() ** 1.5
    )
    common = common.filter(
        (word.str.len_chars() > 3) | (pl.col("prose") >= 400), word.str.len_bytes() <= WIDTH
    )
    common = common.head(_TAG_WORDS).sort(word.str.len_bytes(), descending=True, maintain_order=True)
    vocabulary = Vocabulary(
        *index(hashed(packed(table["word"])), table["row"]),
        known.select(pl.col("traits") + starts_pair + always).to_series().to_numpy().astype(np.uint8),
        _homes(known),
        *index(skeletons(latin["word"]), latin["row"]),
        packed(common["word"]),
        np.array([row_of[first] * known.height + row_of[second] for first, second in pairs], np.int64),
    )
    return vocabulary, known


def wary_of_capitals(vocabulary: Vocabulary, known: pl.DataFrame) -> Vocabulary:
    """Take rare Portuguese and Spanish words for names when they have a capital.

    Their posts are too few, and too often all in lower case, to show which are names. This comes after
    training, so that the words learn from all their uses.
    """
    unsure = (pl.col("count") < _RARE) & (pl.col("english") <= 0.5) & ~pl.col("roberta")
    unsure &= pl.all_horizontal(pl.col(LEXICONS) == 0) & word.str.contains(r"^\p{L}{3}")
    rows = known.select(unsure.fill_null(False)).to_series().to_numpy()
    return replace(vocabulary, traits=vocabulary.traits | rows * np.uint8(traits.NAME_IF_CAPITALISED))


def _homes(known: pl.DataFrame) -> NDArray[np.int8]:
    rates = known.select(LANGUAGES).to_numpy()
    clear = (rates.max(axis=1) > _AT_HOME * rates.sum(axis=1)) & (
        known["traits"].to_numpy() & traits.VOUCHES > 0
    )
    return np.where(clear, rates.argmax(axis=1), -1).astype(np.int8)


def _usage(posts: pl.DataFrame) -> pl.DataFrame:
    tokens = tokenise(posts["text"])
    text = pl.col("text")
    forms = tokens.forms.select(
        word=simplified(tokens.unsigned.str.strip_prefix("#")),
        kept=(pl.col("kind") != "link") & ~text.str.contains(r"@.|^\$[A-Za-z]"),
        prose=~text.str.starts_with("#"),
        lower=text.str.contains(r"^\p{Ll}"),
        title=text.str.contains(r"^\p{Lu}.*\p{Ll}|^\p{Ll}\p{Lu}"),
        upper=text.str.contains(r"^\p{Lu}[\p{Lu}.]+$"),
    )
    post = np.repeat(np.arange(posts.height), np.diff(tokens.starts))
    uses = forms[tokens.pieces].with_columns(post=post, lang=posts["lang"].gather(post))
    # Capitals mark a name only after a word, in a post that is neither a headline nor all in lower case.
    lower, title = pl.col("lower"), pl.col("title")
    careful = (lower.mean().over("post") > 0.5) & title.any().over("post")
    after_word = (lower | title).shift(1) & (pl.col("post").shift(1) == pl.col("post"))
    # Among capitals, as in a shout, one more says nothing.
    acronym = pl.col("upper") & lower.shift(1) & ~pl.col("upper").shift(-1)
    uses = uses.with_columns(inside=careful & after_word & (lower | title | acronym)).filter("kept")
    return uses.group_by("word").agg(
        count=pl.col("post").n_unique(),
        prose=pl.col("prose").sum(),
        inside=pl.col("inside").sum(),
        capitals=(pl.col("inside") & ~lower).sum(),
        english=(pl.col("lang") == "en").mean(),
        **{lang: (pl.col("lang") == lang).sum() / (uses["lang"] == lang).sum() for lang in LANGUAGES},
        scarce_language=(pl.col("lang") != "en").any(),
    )


def _lexicons(data: Path) -> pl.DataFrame:
    patterns = {
        "vader": ("vader_lexicon.txt", r"^([^\t]+)\t(-?[\d.]+)", 4),
        "leia": ("leia_vader_lexicon_ptbr.txt", r"^([^\t]+)\t(-?[\d.]+)", 4),
        "sentilex": ("SentiLex-flex-PT01.txt", r"^([^,]+),.*POL=(-?\d)", 1),
    }
    parts = []
    for name, (file, pattern, scale) in patterns.items():
        lines = pl.Series(
            (data / "lexicons" / file).read_text(encoding="utf-8", errors="replace").splitlines()
        )
        entries = lines.str.extract_groups(pattern).struct.unnest().drop_nulls()
        entries = entries.select(
            word=simplified(keys_of(entries["1"])), score=pl.col("2").cast(pl.Float32) / scale
        )
        parts.append(entries.group_by("word").agg(pl.col("score").mean().alias(name)))
    return pl.concat([*parts, emoji_scores()], how="align")


def _teachers_words() -> pl.DataFrame:
    """The whole words in the teachers' vocabularies: `common` in lower case, or only ever `proper`."""

    def whole_words(base: str, mark: str) -> pl.Series:
        pieces = pl.Series("text", sorted(AutoTokenizer.from_pretrained(base).get_vocab()))
        return pieces.filter(pieces.str.contains(rf"^{mark}\p{{Latin}}{{4,}}$")).str.strip_prefix(mark)

    english = whole_words(ENGLISH.base, "Ġ")
    others = whole_words(MULTILINGUAL.base, "▁")
    others = others.filter(detect(others).is_in(LANGUAGES[1:]))
    pieces = pl.concat([english.filter(english.str.contains("^[A-Za-z]+$")), others]).to_frame()
    lower = pl.col("text").str.contains(r"^\p{Ll}")
    return pieces.group_by(word=pl.col("text").str.to_lowercase()).agg(
        common=lower.any(), proper=~lower.any(), roberta=pl.col("text").is_in(english.implode()).any()
    )


def _names_file() -> dict[str, str]:
    return tomllib.loads((Path(__file__).parent / "names.toml").read_text(encoding="utf-8"))


def _pairs() -> list[list[str]]:
    return [pair.split() for pair in _names_file()["pairs"].split(",")]


def _listed() -> dict[str, list[str]]:
    listed = {kind: text.replace(",", " ").split() for kind, text in _names_file().items()}
    listed["always"] = [
        name.rstrip("-") + ending
        for name in listed["always"]
        for ending in (
            ("o", "a", "os", "as") if name.endswith("-") else ("", "s") if len(name) > 3 else ("",)
        )
    ]
    return listed | {"words": listed["capitalised"] + listed["pairs"] + listed["never"]}
