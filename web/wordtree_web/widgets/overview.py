"""The page's overviews: keywords to start from, the legend, and hits over time."""

from typing import Any

from markupsafe import Markup

from wordtree.api.browsing import Scheme, Search, Term, scheme_in, suggested_terms
from wordtree.api.posts import Posts
from wordtree.draw.canvas import Canvas
from wordtree.draw.captions import mix_of
from wordtree.draw.time_charts import paint_timeline
from wordtree.options.query import Query
from wordtree_web.http import asked

_TERMS = 10
_BARS = 40
_TIMELINE_SIZE = (460, 96)


def suggestions(posts: Posts, query: Query) -> dict[str, Any]:
    say, scheme, terms = asked.translator(), scheme_in(posts), suggested_terms(posts, query, _TERMS)
    groups = {say("Words"): terms.words, say("Phrases"): terms.phrases, say("Hashtags"): terms.hashtags}
    return {
        "groups": {
            heading: [_suggestion(term, scheme) for term in sorted(each, key=lambda term: -term.posts)]
            for heading, each in groups.items()
            if each
        },
        "legend": legend(scheme, dict.fromkeys(scheme.labels, 0)),
    }


def legend(scheme: Scheme, counts: dict[str, int]) -> list[dict[str, str]]:
    say = asked.translator()
    return [
        {
            "label": label,
            "name": scheme.word_for(label, say),
            "ink": ink,
            "sign": scheme.sign(label),
            "share": say.share(counts[label], sum(counts.values())),
        }
        for label, ink in scheme.legend(counts).items()
    ]


def _suggestion(term: Term, scheme: Scheme) -> dict[str, Any]:
    canvas, counts = Canvas(), term.mix[scheme.name]
    canvas.bar(0, 0, 64, 6, scheme.parts(counts))
    bar = canvas.svg(64, 6, mix_of(scheme, counts, asked.translator()), in_page=True)
    sign = scheme.sign(scheme.verdict(counts)[1])
    return {"keyword": term.text, "posts": term.posts, "bar": Markup(bar), "sign": sign}


def accounts(search: Search) -> list[dict[str, Any]]:
    say = asked.translator()
    return [
        {
            "name": each.name,
            "posts": say.number(each.posts),
            "share": say.share(each.share, 1),
            "only": asked.link_to(search.narrowed(author=each.name)),
            "without": asked.link_to(search.query.toggled("exclude_author", each.name)),
        }
        for each in search.accounts(_TERMS)
    ]


def timeline(search: Search) -> dict[str, Any] | None:
    say, undated = asked.translator(), search.undated()
    found = undated.timeline(_BARS)
    if found is None or len(found.buckets) < 2:
        return None
    (first, last), canvas = search.span(), Canvas()
    paint_timeline(
        canvas,
        found,
        *_TIMELINE_SIZE,
        say,
        lambda bucket: asked.link_to(undated.narrowed(**bucket.filters)),
    )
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
