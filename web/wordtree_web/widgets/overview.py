"""The page's overviews: keywords to start from, and hits over time."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from markupsafe import Markup

from wordtree.common.arrays import run_starts
from wordtree.draw.canvas import Canvas
from wordtree.draw.captions import label_name, mix_of
from wordtree.draw.palette import SIGNS, inks_of, verdict
from wordtree.draw.time_charts import paint_timeline, parts_of
from wordtree.index.corpus import Corpus
from wordtree.index.hits import Hits, find_hits
from wordtree.options import Counting, Filters
from wordtree.stats.selection import Selection, select
from wordtree.stats.terms import Term, TopTerms, top_terms
from wordtree.stats.timeline import timeline_of
from wordtree_web.http import asked

_TERMS = 10
_TIMELINE_SIZE = (460, 96)
_last_terms: WeakKeyDictionary[Corpus, tuple[object, TopTerms]] = WeakKeyDictionary()


def suggestions(corpus: Corpus, filters: Filters, counting: Counting) -> dict[str, Any]:
    say, scheme = asked.translator(), corpus.scheme("sentiment")
    question = (filters, counting.count_copies)
    answered, terms = _last_terms.get(corpus, (None, TopTerms([], [], [])))
    if answered != question:
        terms = top_terms(select(corpus, None, filters, counting), _TERMS)
        _last_terms[corpus] = (question, terms)
    groups = {say("Words"): terms.words, say("Phrases"): terms.phrases, say("Hashtags"): terms.hashtags}
    return {
        "groups": {
            heading: [_suggestion(term, scheme.name) for term in sorted(each, key=lambda term: -term.posts)]
            for heading, each in groups.items()
            if each
        },
        "legend": legend(scheme.name, dict.fromkeys(scheme.labels, 0)),
    }


def legend(scheme: str, counts: dict[str, int]) -> list[dict[str, str]]:
    say = asked.translator()
    return [
        {
            "label": label,
            "name": label_name(scheme, label, say),
            "ink": ink,
            "sign": SIGNS.get(label, "") if scheme == "sentiment" else "",
            "share": say.share(counts[label], sum(counts.values())),
        }
        for label, ink in inks_of(scheme, counts).items()
        if counts[label] or ink != "unscored"
    ]


def _suggestion(term: Term, scheme: str) -> dict[str, Any]:
    canvas = Canvas()
    canvas.bar(0, 0, 64, 6, parts_of(scheme, term.mix[scheme]))
    bar = canvas.svg(64, 6, mix_of(scheme, term.mix[scheme], asked.translator()), in_page=True)
    sign = (
        SIGNS.get(verdict("sentiment", term.mix["sentiment"])[1] or "", "") if scheme == "sentiment" else ""
    )
    return {"keyword": term.text, "posts": term.posts, "bar": Markup(bar), "sign": sign}


def timeline(hits: Hits) -> dict[str, Any] | None:
    """The matching posts over all their dates, so that a chosen range is seen among the rest."""
    say, filters = asked.translator(), hits.filters
    chosen = hits.corpus.time[hits.rows]
    if filters.since or filters.until:
        hits = find_hits(hits.corpus, hits.keyword, replace(filters, since=None, until=None), hits.counting)
    found = timeline_of(
        Selection(hits.corpus, hits.rows[run_starts(hits.rows)], hits=hits), filters.tz, most=40
    )
    if found is None or len(found.buckets) < 2:
        return None
    first, last = chosen.min() / 1e6, chosen.max() / 1e6
    canvas = Canvas()
    paint_timeline(canvas, found, *_TIMELINE_SIZE, say, link=lambda bucket: asked.link(**bucket.filters))
    heading = say("Posts over time.")
    return {
        "heading": heading,
        "svg": Markup(canvas.svg(*_TIMELINE_SIZE, heading, in_page=True)),
        "outside": [
            not (each.start.timestamp() <= last and first < each.end.timestamp())
            for each in found.buckets
            if each.posts
        ],
    }
