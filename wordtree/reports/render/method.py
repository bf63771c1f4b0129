"""The note on method that lets a reader judge a report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordtree.common.arrays import tally
from wordtree.languages import N_
from wordtree.languages.translator import Translator
from wordtree.options.query import Query
from wordtree.reports.render.document import Block, Facts, Heading
from wordtree.reports.render.wording import clipped, listed, name_of, posts
from wordtree.stats.bag import SAMPLE
from wordtree.stats.handles import anonymous_text
from wordtree.stats.profile import Profile
from wordtree.text.words import SOMEONE


@dataclass(frozen=True)
class Origin:
    """Where the posts came from, how many there were, and the query that narrowed them."""

    source: str | None
    posts: int
    query: Query


def method_of(
    profiles: Sequence[Profile], origin: Origin, say: Translator, *, is_tested: bool
) -> list[Block]:
    filled = [each for each in profiles if len(each.selection)]
    entries = [
        (say("Source"), _source(origin, say) + _of_documents(filled, say)),
        (say("Dates"), _dates(filled, say)),
        (say("Filters"), "; ".join(filters_of(origin.query, profiles[0], say)) or say("None.")),
        (say("Copies"), _copies(filled, origin, say)),
        (say("Model"), _model(filled, say)),
        (
            say("Unscored"),
            _each(
                filled,
                [say.share(each.mix["sentiment"]["unscored"], len(each.selection)) for each in filled],
                say,
            )
            + " "
            + say("Unscored posts are in the counts, but not in the shares of sentiment."),
        ),
        (say("Counting"), _counting(filled, say)),
        (say("Uncertainty"), _uncertainty(say, is_tested=is_tested)),
    ]
    if not profiles[0].wanted.handles:
        entries.append(
            (
                say("People"),
                say(
                    "Authors, links, handles, e-mail addresses and telephone numbers are left out, unless searched for."
                ),
            )
        )
    return [Heading(say("Method")), Facts(entries)]


def filters_of(query: Query, profile: Profile, say: Translator) -> list[str]:
    """The conditions in words. They name nobody, unless the rest of the document may."""
    said = query.captions(say, None if profile.wanted.handles else SOMEONE)
    if not profile.wanted.handles:
        said = [anonymous_text(each, profile.wanted.keywords) for each in said]
    return [clipped(each, 200) for each in said]


def _source(origin: Origin, say: Translator) -> str:
    read = posts(origin.posts, say)
    if not origin.source:
        return f"{read}."
    return say("{posts} from {source}.", posts=read, source=clipped(origin.source, 600).removesuffix("."))


def _of_documents(profiles: Sequence[Profile], say: Translator) -> str:
    chosen = (each.selection for each in profiles)
    if any(each.corpus.posts["_source"].is_not_null().gather(each.rows).any() for each in chosen):
        return " " + say("Each sentence of a document counts as a post.")
    return ""


def _dates(profiles: Sequence[Profile], say: Translator) -> str:
    days = [day for each in profiles for day in each.dates or ()]
    if not days:
        return say("The posts have no dates.")
    return say(
        "{days}, in the time zone {zone}. The first and last periods may be incomplete.",
        days=say.days(min(days), max(days)),
        zone=profiles[0].depth.tz,
    )


def _copies(profiles: Sequence[Profile], origin: Origin, say: Translator) -> str:
    if origin.query.counting.count_copies:
        return say(
            "Every repost and copy is counted. That shows reach, and makes intervals look narrower than they are."
        )
    counts = _each(profiles, [say.number(each.selection.copies) for each in profiles], say)
    rule = say(
        "Reposts count once, and so do repeats of six words or more, even with a tag added or the end cut off."
    )
    return f"{rule} {say('Not counted:')} {counts}"


def _model(profiles: Sequence[Profile], say: Translator) -> str:
    corpus = profiles[0].selection.corpus
    if corpus.own_labels:
        parts = [
            say("Colours show the labels in the column “{column}”.", column=corpus.own_labels.column),
            say("Any other label is an estimate by the model {name}.", name=corpus.model.name),
        ]
    else:
        message = N_(
            "Labels are a model's estimates, and some are wrong, most of all for irony. The model is {name}."
        )
        parts = [say(message, name=corpus.model.name)]
    rows, _ = tally(np.concatenate([each.selection.rows for each in profiles]))
    is_corrected = corpus.corrected(rows) | corpus.corrected(rows, profiles[0].scheme.name)
    if corrected := int(is_corrected.sum()):
        parts.append(
            say("{n} post's label was set by the user.|{n} posts' labels were set by the user.", n=corrected)
        )
    return " ".join(parts)


def _counting(profiles: Sequence[Profile], say: Translator) -> str:
    text = say("Trees count hits, and the rest counts posts.")
    if any(len(each.selection) > SAMPLE for each in profiles):
        text += " " + say(
            "Terms and topics are chosen from samples of {n} posts, and counted in all the posts.", n=SAMPLE
        )
    return text


def _uncertainty(say: Translator, *, is_tested: bool) -> str:
    parts = [
        say(
            "Intervals and tests allow for chance alone: not for wrong labels, or for how the posts were collected."
        ),
        say(
            "Terms are said to stand out only if they pass Fisher's test, corrected for the number of terms."
        ),
    ]
    if is_tested:
        parts.append(
            say(
                "Groups are compared by Welch's t-test on scores of −1, 0 and 1, with Bonferroni's correction for "
                "several pairs. The effect size is Cohen's d."
            )
        )
    return " ".join(parts)


def _each(profiles: Sequence[Profile], values: Sequence[str], say: Translator) -> str:
    if len(profiles) == 1:
        return f"{values[0]}."
    if len(set(values)) == 1:
        return say("{value} in each group.", value=values[0])
    pairs = zip(profiles, values, strict=True)
    return (
        listed(
            (say("{value} for {name}", value=value, name=name_of(each, say)) for each, value in pairs), say
        )
        + "."
    )
