"""Small pieces of a document's words."""

from collections.abc import Iterable, Mapping, Sequence

from wordtree.draw.time_charts import signed, span_of
from wordtree.index.schemes import Scheme
from wordtree.languages.translator import Translator
from wordtree.stats.profile import Profile
from wordtree.stats.statistics import Estimate

_LONGEST_NAME = 60


def clipped(text: str, most: int = _LONGEST_NAME) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def quoted(text: str) -> str:
    return f"“{clipped(text)}”"


def name_of(profile: Profile, say: Translator) -> str:
    """A keyword or a column's value in quotes, and a period or a file as it is."""
    if not profile.name:
        return say("All posts")
    return quoted(profile.name) if profile.is_named_by_words else clipped(profile.name)


def label_of(profile: Profile) -> str:
    """A group's name where it stands alone."""
    return clipped(profile.name)


def listed(items: Iterable[str], say: Translator) -> str:
    *head, last = items
    return say("{some} and {last}", some=", ".join(head), last=last) if head else last


def posts(count: int, say: Translator) -> str:
    return say("{n} post|{n} posts", n=count)


def percent(share: float, say: Translator) -> str:
    """A small share keeps a decimal, or "1% against <1%" would say nothing."""
    if 0 < share < 0.0995:
        return f"{'<' * (share < 0.0005)}{say.number(max(100 * share, 0.1), 1)}%"
    return say.share(share, 1)


def net_with_interval(net: Estimate, say: Translator) -> str:
    return f"{signed(net.value, say)} ({span_of(net.low, net.high, say)})"


def decimal(value: float, say: Translator, places: int = 2) -> str:
    return say.number(round(value, places) + 0.0, places).replace("-", "−")


def p_value(p: float, say: Translator) -> str:
    return f"p < {decimal(0.001, say, 3)}" if p < 0.001 else f"p = {decimal(p, say, 3)}"


def totals_of(profile: Profile, say: Translator) -> str:
    """How many posts, by how many people, and when."""
    parts = [posts(len(profile.selection), say)]
    if profile.posts_by_author:
        parts.append(say("{n} author|{n} authors", n=len(profile.posts_by_author)))
    if profile.dates:
        parts.append(say.days(*profile.dates))
    if profile.selection.copies:
        parts.append(say("{n} copy not counted|{n} copies not counted", n=profile.selection.copies))
    return " · ".join(parts)


def legend_of(profiles: Sequence[Profile]) -> tuple[Scheme, dict[str, int]]:
    scheme = profiles[0].scheme
    return scheme, {
        label: sum(each.mix[scheme.name][label] for each in profiles)
        for label in profiles[0].mix[scheme.name]
    }


def key_note(say: Translator) -> str:
    return say("Net sentiment is the percentage of positive posts less that of negative ones.")


def key_of(scheme: Scheme, counts: Mapping[str, int], say: Translator) -> list[tuple[str, str]]:
    """The ink and name of each label that needs explaining."""
    return [(ink, scheme.word_for(label, say)) for label, ink in scheme.legend(counts).items()]
