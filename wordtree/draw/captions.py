"""What a picture of a tree says in words: its title, its totals, and what was cut."""

from collections.abc import Mapping
from typing import Any

from wordtree.languages.translator import Translator

_CONDITIONS = {
    "since": "since {value}",
    "until": "until {value}",
    "lang": "language: {value}",
    "author": "by {value}",
    "sentiment": "only {value}",
    "where": "where {value}",
    "also": "with “{value}”",
    "pattern": "matching “{value}”",
    "opinions": "opinions only",
    "stem": "all its forms",
    "match_case": "exact case",
    "statements": "statements only",
    "near": "near “{value}”",
    "within": "within {value} words",
    "towards": "coloured by feeling towards the keyword",
    "exclude": "without “{value}”",
    "exclude_author": "not by {value}",
    "last": "the last {value} posts",
    "before": "after “{value}”",
    "after": "followed by “{value}”",
    "across_sentences": "across sentences",
}


def title_of(totals: Mapping[str, Any], say: Translator) -> str:
    return say("What is said about “{keyword}”", keyword=totals["keyword"])


def facts_of(totals: Mapping[str, Any], say: Translator) -> list[str]:
    """How much was counted, from when, and under what conditions."""
    if totals["unit"] == "posts":
        among = say("{n} post|{n} posts", n=totals["posts"])
    else:
        among = say("{n} sentence|{n} sentences", n=totals["posts"])
    facts = [say("{n} hit in {among}|{n} hits in {among}", n=totals["hits"], among=among)]
    if totals["dates"]:
        facts.append(say.days(*totals["dates"]))
    if totals["conditions"].get("count_copies"):
        facts.append(say("every copy counted"))
    elif totals["copies"]:
        facts.append(say("{n} copy not counted|{n} copies not counted", n=totals["copies"]))
    if unscored := totals["sentiment"]["unscored"]:
        facts.append(say("{n} hit unscored|{n} hits unscored", n=unscored))
    return facts + conditions_of(totals["conditions"], say)


def conditions_of(conditions: Mapping[str, Any], say: Translator) -> list[str]:
    """The options that narrowed a search, in words."""
    said = []
    for name, message in _CONDITIONS.items():
        if value := conditions.get(name):
            values = value if isinstance(value, tuple) else (str(value),)
            values = (*values[:4], "…") if len(values) > 5 else values
            said.append(say(message, value=", ".join(map(say, values) if name == "sentiment" else values)))
    return said


def label_name(scheme: str, label: str, say: Translator) -> str:
    """A label as it is shown. The user's own categories are never translated."""
    return label if scheme == "category" and label not in ("other", "unlabelled") else say(label)


def mix_of(scheme: str, counts: Mapping[str, int], say: Translator) -> str:
    total = sum(counts.values())
    return ", ".join(
        f"{say.share(count, total)} {label_name(scheme, label, say)}"
        for label, count in counts.items()
        if count
    )


def rest_of(node: Mapping[str, Any], say: Translator) -> str:
    """What a node has besides its children."""
    parts = [say("+{n} more", n=node["hidden"])] if node["hidden"] else []
    if node["ended"] and node["side"] == "after":
        parts.append(say("{n} ends here|{n} end here", n=node["ended"]))
    elif node["ended"]:
        parts.append(say("{n} starts here|{n} start here", n=node["ended"]))
    return " · ".join(parts)


def summary_of(node: Mapping[str, Any], totals: Mapping[str, Any], say: Translator) -> str:
    """One branch in words, for a tooltip or a screen reader."""
    parts = [f"{say('{n} hit|{n} hits', n=node['count'])} ({say.share(node['count'], totals['hits'])})"]
    if node["authors"]:
        parts.append(say("{n} author|{n} authors", n=node["authors"]))
    return " · ".join([*parts, mix_of(totals["scheme"], node[totals["scheme"]], say)])
