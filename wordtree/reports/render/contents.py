"""What a report, the trends and a comparison each have in them, and in what order."""

from collections.abc import Sequence
from dataclasses import replace

from wordtree.languages.translator import Translator
from wordtree.options.query import OF_HITS
from wordtree.reports.render.document import (
    Block,
    Document,
    Figure,
    Heading,
    Link,
    Row,
    even_rows,
    rows_of,
)
from wordtree.reports.render.figures import Figures
from wordtree.reports.render.findings import findings_of
from wordtree.reports.render.method import Origin, filters_of, method_of
from wordtree.reports.render.panels import MOST_TESTED, panels_of
from wordtree.reports.render.trees import tree_figures
from wordtree.reports.render.wording import label_of, legend_of, listed, name_of, posts, quoted, totals_of
from wordtree.stats.collocations import WINDOW
from wordtree.stats.comparison import Contrast
from wordtree.stats.profile import Profile
from wordtree.stats.terms import Term


def report_document(contrast: Contrast, origin: Origin, say: Translator, link: Link | None) -> Document:
    profiles = contrast.groups
    blocks: list[Block] = []
    if len(profiles) > 1:
        blocks += panels_of(contrast, say, link, only_significant=True)
    for profile in contrast.filled:
        figures = Figures(profile, say, link)
        if len(profiles) > 1:
            blocks.append(Heading(name_of(profile, say), totals_of(profile, say), href=figures.href()))
        blocks += _chapter(figures)
    blocks += method_of(profiles, origin, say, is_tested=1 < len(contrast.filled) <= MOST_TESTED)
    names = listed((name_of(each, say) for each in profiles), say)
    title = say("What is said about {names}", names=names) if profiles[0].name else say("What the posts say")
    return Document(title, _subtitle(profiles, origin, say), blocks, legend_of(profiles))


def comparison_document(
    contrast: Contrast, origin: Origin, say: Translator, link: Link | None, *, is_brief: bool = False
) -> Document:
    """A brief one has only what reads well as text."""
    profiles = contrast.groups
    blocks = panels_of(contrast, say, link, only_significant=False, is_brief=is_brief)
    if not is_brief:
        if trees := tree_figures([(label_of(each), Figures(each, say, link)) for each in contrast.filled]):
            blocks.append(Heading(say("Word trees"), f"{say('All on one scale.')} {trees[0].caption}"))
            blocks += rows_of([replace(tree, caption="") for tree in trees], 1)
        blocks += method_of(profiles, origin, say, is_tested=True)
    title = say("{names} compared", names=listed((name_of(each, say) for each in profiles), say))
    keywords = {each.query.keyword for each in profiles}
    if len(keywords) == 1 and (keyword := keywords.pop()):
        title = f"{quoted(keyword)}: {title}"
    return Document(title, _subtitle(profiles, origin, say), blocks, legend_of(profiles))


def trends_document(
    profile: Profile,
    near: Sequence[Term],
    alike: Sequence[Term],
    origin: Origin,
    say: Translator,
    link: Link | None,
) -> Document:
    figures = Figures(profile, say, link)
    blocks: list[Block] = [
        Row(figures.over_time(), 2),
        Row([figures.hot(only_significant=False), *figures.top()], 3),
    ]
    lists: list[Figure] = []
    if profile.name:
        caption = say("Likelier within {n} words of the keyword than elsewhere.", n=WINDOW)
        lists += [figures.terms(say("Collocates"), caption, figures.term_lines(near)), _alike(figures, alike)]
    lists += [*figures.hashtags(), *figures.accounts()]
    topics = [figures.topics(profile.topics)] if profile.depth.topics else []
    if profile.name:
        blocks += [*rows_of(lists, 3), Row([*topics, figures.sentiment()], 2)]
    else:
        blocks += rows_of([*topics, *lists], 2)
    title = (
        say("Trends for {name}", name=name_of(profile, say)) if profile.name else say("Trends in all posts")
    )
    return Document(title, _subtitle([profile], origin, say), blocks, legend_of([profile]))


def _chapter(figures: Figures) -> list[Block]:
    profile, say = figures.profile, figures.say
    blocks: list[Block] = [
        *even_rows(findings_of(profile, say)),
        *rows_of(tree_figures([(say("What comes before and after"), figures)]), 1),
        Row([figures.sentiment(), figures.emotions()], 2),
        Row(figures.over_time(), 2),
        Row([*figures.top(), figures.hot(only_significant=True)], 3),
    ]
    if profile.depth.topics:
        blocks.append(Row([figures.topics(profile.topics), *figures.hashtags()], 2))
    if profile.quotes:
        blocks.append(
            Heading(
                say("Typical posts"),
                say("One for each of the main branches, with that branch's usual label and words."),
                is_major=False,
            )
        )
        blocks += rows_of([figures.quote(quote) for quote in profile.quotes], 2)
    return blocks


def _alike(figures: Figures, terms: Sequence[Term]) -> Figure:
    say, keyword, query = figures.say, figures.profile.name, figures.profile.query
    lines = figures.term_lines(
        terms, lambda term: figures.href(query.about(term).where(**dict.fromkeys(OF_HITS)))
    )
    caption = say(
        "Learnt from these posts. Add one to the search, as in {example}.",
        example=quoted(f"{keyword}|{terms[0].text}" if terms else ""),
    )
    more = [
        (f"+ {term.text}", href)
        for term in terms
        if (href := figures.href(query.about(f"{keyword}|{term.text}")))
    ]
    return replace(figures.terms(say("Used like the keyword"), caption, lines), more=more)


def _subtitle(profiles: Sequence[Profile], origin: Origin, say: Translator) -> str:
    if len(profiles) == 1:
        parts = [totals_of(profiles[0], say)]
    else:
        days = [day for each in profiles for day in each.dates or ()]
        parts = [
            say("From {posts}", posts=posts(origin.posts, say)),
            *([say.days(min(days), max(days))] if days else []),
        ]
    # The dates of the posts stand for the filters on them.
    undated = origin.query.where(since=None, until=None)
    return " · ".join([*parts, *filters_of(undated, profiles[0], say)])
