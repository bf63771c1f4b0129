"""What a picture of a tree says in words: its title, its totals, and what was cut."""

from collections.abc import Callable, Mapping
from typing import Any

from wordtree.draw.canvas import printable
from wordtree.draw.typeface import shortened
from wordtree.index.schemes import Scheme, scheme_of
from wordtree.languages import N_
from wordtree.languages.translator import Translator
from wordtree.options.query import Query

_WORDS_NAMED = 6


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
    if totals["one_account"]:
        facts.append(say("mostly one account"))
    if not totals["is_coloured"]:
        facts.append(say("no colours: the model cannot read most of these posts"))
    elif unscored := totals["sentiment"]["unscored"]:
        facts.append(say("{n} hit unscored|{n} hits unscored", n=unscored))
    return facts + Query.of(None, totals["conditions"]).captions(say)


def mix_of(scheme: Scheme, counts: Mapping[str, int], say: Translator) -> str:
    total = sum(counts.values())
    return ", ".join(
        f"{say.share(count, total)} {scheme.word_for(label, say)}" for label, count in counts.items() if count
    )


def rest_of(node: Mapping[str, Any], say: Translator) -> str:
    """What a node has besides its children."""
    parts = [say("+{n} more", n=node["hidden"])] if node["hidden"] else []
    if "words" in node:
        # A post in a gist may well go on, in words that tell nothing.
        is_root = "path" not in node
        parts += [say("{n} with nothing here", n=node["ended"])] if node["ended"] and is_root else []
    elif node["ended"] and node["side"] == "after":
        parts.append(say("{n} ends here|{n} end here", n=node["ended"]))
    elif node["ended"]:
        parts.append(say("{n} starts here|{n} start here", n=node["ended"]))
    return " · ".join(parts)


def marks_of(node: Mapping[str, Any], say: Translator) -> list[tuple[str, str]]:
    """The words that flag a branch, each with its ink."""
    marks = [(say("mostly one account"), "amber")] if "one_account" in node else []
    if node.get("standing") == "worse":
        return [(say("worse"), "negative"), *marks]
    return [(say("better"), "positive"), *marks] if "standing" in node else marks


def quoted(node: Mapping[str, Any], room: float, measure: Callable[[str], float], say: Translator) -> str:
    """A gist's sample, so that it cannot be taken for what the whole branch says. No cut removes its word."""
    frame = N_("e.g. “{words}”")
    room -= measure(say(frame, words=""))
    start, end = node["focus"]
    lead, word, rest = node["sample"][:start], node["sample"][start:end], node["sample"][end:]
    while lead not in ("", "…") and measure(lead + word + " …" * bool(rest)) > room:
        lead = " ".join(["…", *lead.removeprefix("… ").split(" ")[1:]])
    return say(frame, words=shortened(printable(lead + word + rest), room, measure))


def summary_of(node: Mapping[str, Any], totals: Mapping[str, Any], say: Translator) -> str:
    """One branch in words, for a tooltip or a screen reader."""
    parts = [f"{say('{n} hit|{n} hits', n=node['count'])} ({say.share(node['count'], totals['hits'])})"]
    if node["authors"]:
        parts.append(say("{n} author|{n} authors", n=node["authors"]))
    parts.append(mix_of(scheme_of(totals), node[totals["scheme"]], say))
    if "standing" in node:
        parts.append(
            say(
                "clearly worse than the whole"
                if node["standing"] == "worse"
                else "clearly better than the whole"
            )
        )
    if "one_account" in node:
        parts.append(say("mostly one account"))
    if words := node.get("words"):
        parts.append(
            say("also {words}", words=", ".join(words[:_WORDS_NAMED] + ["…"] * (len(words) > _WORDS_NAMED)))
        )
    return " · ".join(parts)
