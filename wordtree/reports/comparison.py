"""A comparison: two to four groups of posts, and whether their sentiment differs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from wordtree.languages.translator import Translator
from wordtree.options import Look, Shape
from wordtree.options.reports import COMPARE_GROUPS, Comparing, Naming
from wordtree.reports.groups import split
from wordtree.reports.question import Question, Searchable
from wordtree.reports.render.contents import comparison_document
from wordtree.reports.render.document import Document, Link
from wordtree.reports.render.findings import verdict_of
from wordtree.reports.render.method import Origin
from wordtree.reports.render.panels import verdicts_of
from wordtree.reports.result import Analysis, totals_data
from wordtree.stats.comparison import Contrast, Pair
from wordtree.stats.profile import Depth, with_best_trees

_TEST = ("t", "p", "df", "difference", "interval", "effect_size", "significant", "both", "tested")


def compare(
    posts: Searchable,
    keywords: Sequence[str],
    options: Mapping[str, Any],
    others: Mapping[str, Searchable] | None = None,
) -> "Comparison":
    """Compare keywords, or periods, values of a column or `others`, which one keyword may narrow.

    Raises `NoHitsError` if every group is empty.
    """
    options = posts.with_defaults(options, *COMPARE_GROUPS, Naming)
    comparing = Comparing.pick(options)
    question = Question(posts, keywords, options, Depth(shape=Shape(rows=comparing.rows)))
    contrast, notes = split(question, comparing, others or {})
    question.refuse_empty(contrast.groups)
    contrast = replace(contrast, groups=with_best_trees(contrast.groups))
    return Comparison(contrast, question.origin(*(others or {}).values()), notes, question.look)


class Comparison(Analysis):
    def __init__(self, contrast: Contrast, origin: Origin, notes: list[str], look: Look) -> None:
        super().__init__(look)
        self._contrast, self._origin, self.notes = contrast, origin, notes

    def to_dict(self) -> dict[str, Any]:
        """For two groups, their test is at the top level too. Otherwise those keys are null."""
        contrast = self._contrast
        pairs = [pair_data(pair, self.say) for pair in contrast.pairs]
        top = pairs[0] if pairs and len(contrast.groups) == 2 else dict.fromkeys(_TEST)
        phrases = dict(zip(map(id, contrast.filled), contrast.phrases, strict=True))
        groups = [
            {"name": group.name}
            | totals_data(group)
            | {"phrases": [term.to_dict() for term in phrases.get(id(group), [])]}
            for group in contrast.groups
        ]
        summary = " ".join(f"{card.title}. {card.text}" for card in verdicts_of(contrast, self.say))
        rest = {"summary": summary, "groups": groups, "pairs": pairs, "notes": self.notes}
        return {name: top[name] for name in _TEST} | rest

    def _document(self, link: Link | None, *, is_brief: bool = False) -> Document:
        document = comparison_document(self._contrast, self._origin, self.say, link, is_brief=is_brief)
        return replace(document, subtitle=" · ".join([document.subtitle, *self.notes]))

    def _text_document(self) -> Document:
        return self._document(None, is_brief=True)

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(repr(each.name) for each in self._contrast.groups)}>"


def pair_data(pair: Pair, say: Translator) -> dict[str, Any]:
    test, card = pair.test, verdict_of(pair, say)
    figures = {name: getattr(test, name, None) for name in ("t", "p", "df", "difference", "effect_size")}
    return {
        "first": pair.first.name,
        "second": pair.second.name,
        **figures,
        "interval": test and [test.low, test.high],
        "corrected_p": pair.corrected_p,
        "significant": pair.differs,
        "both": pair.both,
        "tested": list(pair.sizes),
        "summary": f"{card.title}. {card.text}",
    }
