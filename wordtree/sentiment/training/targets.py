"""What the small model is shown: teachers' answers mixed with people's, and a description of each word."""

import unicodedata
from pathlib import Path

import numpy as np
import polars as pl

from wordtree.common.arrays import bounds, ranges
from wordtree.sentiment.encoding import STYLES, Encoded, read
from wordtree.sentiment.scores import EMOTIONS, POSITIVE, Floats, sigmoid, softmax
from wordtree.sentiment.training import exercises
from wordtree.sentiment.training.data import POLARITIES
from wordtree.sentiment.training.labelling import Labeller
from wordtree.sentiment.training.student import Targets
from wordtree.sentiment.training.teacher import ENGLISH, MULTILINGUAL, RECIPES, Recipe
from wordtree.sentiment.training.translation import dictionary
from wordtree.sentiment.training.words import LEXICONS
from wordtree.sentiment.vocabulary import Vocabulary
from wordtree.text import tokenise

OUTPUTS = [*POLARITIES, *EMOTIONS, "subjective"]
# How much a post's own label counts beside the teacher's answer.
_OWN_LABEL, _MODEL_LABEL, _OWN_FLAGS = 0.3, 0.6, 0.7
_REPEATS = {
    "written": 3.0,
    "labelled": 3.0,
    "tweeteval-sentiment": 2.0,
    "panglee-subjectivity": 1.6,
    "xed": 0.7,
    "variations": 0.7,
}
# Labelling is the slowest step, so the English teacher reads only part of the sets that are least like tweets.
_MOST_LABELLED = {
    "crisislex-t6": 24_000,
    "crisislex-t26": 4000,
    "stocknet": 2000,
    "panglee-subjectivity": 0,
    "xed": 0,
}
_MIX = (0.25, 0.5, 0.25)
_EVERYDAY = (
    "tweeteval-sentiment",
    "tweet-sentiment-extraction",
    "goemotions-ekman",
    "written",
    "labelled",
    "told-br",
)
_TRANSLATED = {("en", "pt"): 0.2, ("en", "es"): 0.2, ("pt", "es"): 0.4}
_PHRASES, _TOPIC_WORDS, _TAGGED = 7000, 6000, 0.12
_WITH_SIGNS = {None: 40_000, "pt": 8000, "es": 4000, "en": 1000}


def posts_for(recipe: Recipe, posts: pl.DataFrame) -> pl.Series:
    """The posts that a teacher labels."""
    return posts.filter(_worth_labelling(), (pl.col("lang") == "en") == (recipe == ENGLISH))["text"]


def words_for(recipe: Recipe, known: pl.DataFrame) -> pl.Series:
    """What a teacher is asked to describe for each word, or null. An emoji comes with its name."""
    english = (pl.col("english") > 0.5) | (pl.col("vader") != 0) | pl.col("roberta")
    asked = known.select(pl.when(english | (recipe == MULTILINGUAL)).then("word")).to_series()
    names = {
        word: unicodedata.name(word, "").lower() for word in known["word"] if len(word) == 1 and word > "←"
    }
    return asked.replace({sign: f"{sign} {name}" for sign, name in names.items()})


def describe_words(known: pl.DataFrame, work: Path) -> tuple[Floats, Floats]:
    """A row for each word from the multilingual teacher and the lexicons, and one from the English one."""

    def described(recipe: Recipe, width: int) -> Floats:
        asked = words_for(recipe, known)
        states = Labeller(work / recipe.name).descriptions(asked.drop_nulls())
        states = states - states.mean(axis=0)
        spread, axes = np.linalg.eigh(states.T @ states)
        # Halfway to white: the main axes, which are sentiment's, still lead, and the rest can be learnt from.
        main = states @ axes[:, -width:] / spread[-width:] ** 0.25
        rows = np.zeros((len(asked), width), np.float32)
        rows[asked.is_not_null().to_numpy()] = main / main.std() / 2
        return rows

    lexicons = known.select(LEXICONS).to_numpy().astype(np.float32) * 4
    return np.hstack([described(MULTILINGUAL, 256), lexicons]), described(ENGLISH, 128)


def make_targets(
    posts: pl.DataFrame, vocabulary: Vocabulary, known: pl.DataFrame, meanings: Floats, work: Path
) -> Targets:
    taught = _taught(posts, work)
    signed = [
        exercises.with_signs(taught.drop_nulls(OUTPUTS), count, lang) for lang, count in _WITH_SIGNS.items()
    ]
    rows = pl.concat([taught, exercises.phrases(_PHRASES), *signed], how="diagonal_relaxed")
    topics = known.filter(
        pl.all_horizontal(pl.col(LEXICONS) == 0), pl.col("word").str.contains("^[a-z]{2,}$")
    )
    rows = exercises.with_topic_tags(rows, topics["word"].head(_TOPIC_WORDS).to_list(), _TAGGED)
    weights = rows.select(
        polarity=pl.col("polarity_weight").fill_null(1.0) * pl.col("neutral").is_not_null(),
        emotions=pl.col("emotion_weight").fill_null(0.5) * pl.col("anger").is_not_null(),
        subjective=pl.col("subjective_weight").fill_null(0.15) * pl.col("subjective").is_not_null(),
    )
    repeats = rows["set"].fill_null("").replace_strict(_REPEATS, default=1.0) * _evened(rows)
    targets = Targets(
        read(tokenise(rows["text"]), vocabulary),
        rows.select(OUTPUTS).fill_null(0).to_numpy().astype(np.float32),
        weights.to_numpy().astype(np.float32),
        repeats.to_numpy(),
    )
    return _with_translations(targets, rows, vocabulary, known, meanings)


def _evened(rows: pl.DataFrame) -> pl.Series:
    """How often to show each post, so that the abuse in the unlabelled sets does not darken a whole language."""
    side = pl.concat_list(POLARITIES).list.arg_max()
    wanted = side.replace_strict(dict(enumerate(_MIX)), default=1.0)
    factor = (wanted * pl.len().over("lang") / pl.len().over("lang", side)).clip(0.3, 2)
    return rows.select(pl.when(pl.col("lang") != "en").then(factor).otherwise(1.0)).to_series()


def _with_translations(
    targets: Targets, rows: pl.DataFrame, vocabulary: Vocabulary, known: pl.DataFrame, meanings: Floats
) -> Targets:
    random = np.random.default_rng(0)
    reading, lengths = targets.reading, np.diff(targets.reading.starts)
    everyday = rows["set"].is_in(_EVERYDAY).fill_null(False) & rows["neutral"].is_not_null()
    codes, chosen, repeats = [reading.codes], [np.arange(rows.height)], [targets.repeats]
    for (source, target), share in _TRANSLATED.items():
        posts = np.flatnonzero((everyday & (rows["lang"] == source)).fill_null(False).to_numpy())
        table = dictionary(source, target, vocabulary, known, meanings)
        words, styles = np.divmod(reading.codes[ranges(reading.starts[posts], lengths[posts])], STYLES)
        choice = random.integers(table.shape[1], size=len(words))
        codes.append((table[words, choice] * STYLES + styles).astype(np.int32))
        chosen.append(posts)
        repeats.append(targets.repeats[posts] * share)
    posts = np.concatenate(chosen)
    longer = Encoded(
        np.concatenate(codes), bounds(lengths[posts]), reading.familiar[posts], reading.strange[posts]
    )
    return Targets(longer, targets.targets[posts], targets.weights[posts], np.concatenate(repeats))


def _worth_labelling() -> pl.Expr:
    most = pl.col("set").replace_strict(_MOST_LABELLED, default=pl.len())
    return (pl.col("lang") != "en") | (pl.int_range(pl.len()).over("set", "lang") < most)


def _taught(posts: pl.DataFrame, work: Path) -> pl.DataFrame:
    """The posts with a probability for each output that a teacher or their own labels can speak to."""
    logits = np.vstack([Labeller(work / recipe.name).logits(posts_for(recipe, posts)) for recipe in RECIPES])
    answers = np.hstack([softmax(logits[:, :3]), sigmoid(logits[:, 3:])])
    texts = pl.concat([posts_for(recipe, posts) for recipe in RECIPES])
    # GoEmotions counts mere agreement and politeness as joy, which would colour complaints that say thanks.
    joy = OUTPUTS.index("joy")
    answers[:, joy] = np.minimum(answers[:, joy], answers[:, POSITIVE] + 0.05)
    taught = pl.DataFrame(answers, [f"taught {name}" for name in OUTPUTS]).with_columns(texts)
    posts = posts.join(taught, on="text", how="left", maintain_order="left")

    # A label of a set's rarer polarity counts for more, so that the set's own mix is not learnt.
    rarity = pl.col("sentiment").count().over("set") / 3 / pl.len().over("set", "sentiment")
    by_model = pl.col("set").is_in(["written", "labelled"])
    trust = pl.when(by_model).then(_MODEL_LABEL).otherwise((_OWN_LABEL * rarity).clip(0, 0.6))

    def mixed(name: str, own: pl.Expr, share: pl.Expr | float, doubt: float) -> pl.Expr:
        teacher = pl.col(f"taught {name}")
        return pl.coalesce(teacher + share * (own - teacher), teacher, own * (1 - 3 * doubt) + doubt).alias(
            name
        )

    posts = posts.with_columns(
        *(mixed(name, pl.col("sentiment") == side, trust, 0.07) for side, name in enumerate(POLARITIES)),
        *(mixed(name, pl.col(name), _OWN_FLAGS, 0) for name in (*EMOTIONS, "subjective")),
        polarity_weight=pl.when(pl.col("taught neutral").is_null()).then(rarity / 2),
        emotion_weight=pl.when(pl.col("anger").is_not_null()).then(1.0),
        subjective_weight=pl.when(pl.col("subjective").is_not_null()).then(1.5),
    )
    return posts.filter(pl.any_horizontal(pl.col(OUTPUTS).is_not_null()))
