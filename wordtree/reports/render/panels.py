"""Groups side by side, on one scale."""

from dataclasses import replace
from functools import partial

from wordtree.draw.captions import mix_of
from wordtree.draw.charts import Line, paint_bars, paint_estimates
from wordtree.draw.time_charts import net_ink, net_levels, signed
from wordtree.languages import N_
from wordtree.languages.translator import Translator
from wordtree.reports.render.document import Block, Card, Figure, Heading, Link, Row, even_rows
from wordtree.reports.render.figures import Figures, posts_per
from wordtree.reports.render.findings import verdict_of
from wordtree.reports.render.wording import label_of, name_of, net_with_interval, posts
from wordtree.stats.comparison import Contrast
from wordtree.stats.contrast import significant

MOST_TESTED = 4


def verdicts_of(contrast: Contrast, say: Translator) -> list[Card]:
    """Which groups are empty, and whether each pair of the rest differs."""
    cards = [
        Card(say("No posts for {name}", name=name_of(group, say)), say("It is left out of the comparison."))
        for group in contrast.groups
        if not len(group.selection)
    ]
    if len(contrast.filled) <= MOST_TESTED:
        cards += [verdict_of(pair, say) for pair in contrast.pairs]
    if contrast.count_copies and contrast.pairs:
        text = say("A copy is no new evidence, so these tests look surer than they are.")
        cards.append(Card(say("Every copy is counted"), text))
    return cards


def panels_of(
    contrast: Contrast, say: Translator, link: Link | None, *, only_significant: bool, is_brief: bool = False
) -> list[Block]:
    blocks: list[Block] = [*even_rows(verdicts_of(contrast, say))]
    groups = [Figures(group, say, link) for group in contrast.filled]
    blocks.append(Row([_sizes(groups, say), _nets(groups, say)], 2))
    if len(groups) < 2:
        return blocks

    kept = [significant(terms) if only_significant else terms for terms in contrast.phrases]
    lines = [
        group.marked_lines(terms, N_("{share} vs {other}")) for group, terms in zip(groups, kept, strict=True)
    ]
    note = say("The share of each group's posts that has the term, and the share of the other groups' posts.")
    note += groups[0].doubt([term for terms in kept for term in terms])
    every = [line for own in lines for line in own]
    blocks.append(Heading(say("What sets each apart"), note, is_major=False))
    blocks += even_rows(
        [
            replace(group.terms(label_of(group.profile), "", own, every), href=group.href())
            for group, own in zip(groups, lines, strict=True)
        ]
    )

    if not is_brief and (timelines := [timeline for timeline in contrast.timelines if timeline]):
        tallest = max(bucket.posts for timeline in timelines for bucket in timeline.buckets)
        charts = [
            group.volume(timeline, tallest, 150) for group, timeline in zip(groups, timelines, strict=True)
        ]
        blocks.append(
            Heading(
                say("Volume over time"),
                f"{say('All on one scale.')} {posts_per(timelines[0], groups[0].profile, say)}",
                is_major=False,
            )
        )
        named = [
            replace(chart, title=label_of(group.profile), caption="", table=(), href=group.href())
            for group, chart in zip(groups, charts, strict=True)
        ]
        blocks += even_rows(named)
    return blocks


def _sizes(groups: list[Figures], say: Translator) -> Figure:
    lines = []
    for group in groups:
        profile, count = group.profile, len(group.profile.selection)
        counts = profile.mix[profile.scheme.name]
        parts, tooltip = profile.scheme.parts(counts), mix_of(profile.scheme, counts, say)
        lines.append(
            Line(label_of(profile), posts(count, say), count, parts, tooltip=tooltip, href=group.href())
        )
    table = [(line.name, line.figures, line.tooltip or "") for line in lines]
    return Figure(
        say("How much is said"), say("The posts in each group."), partial(paint_bars, lines=lines), table
    )


def _nets(groups: list[Figures], say: Translator) -> Figure:
    lines = [
        Line(
            label_of(group.profile),
            net_with_interval(group.profile.net, say) if group.profile.net.posts else say("unscored"),
            parts=[(net_ink(group.profile.net), 1)],
            estimate=group.profile.net if group.profile.net.posts else None,
            href=group.href(),
        )
        for group in groups
    ]
    levels = net_levels(line.estimate for line in lines if line.estimate)
    return Figure(
        say("Net sentiment"),
        say("The share of positive posts less that of negative ones, with 95% intervals."),
        partial(
            paint_estimates, lines=lines, ticks=[signed(level, say) for level in levels], limit=levels[-1]
        ),
        [(line.name, line.figures) for line in lines],
    )
