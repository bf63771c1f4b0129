"""The figures of one selection of posts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from wordtree.draw.canvas import Canvas
from wordtree.draw.captions import mix_of
from wordtree.draw.charts import Line, paint_bars
from wordtree.draw.time_charts import FEWEST_FOR_A_POINT, paint_mood, paint_timeline, period_name
from wordtree.index.schemes import EMOTION
from wordtree.languages import N_
from wordtree.languages.translator import Translator
from wordtree.options.query import Query
from wordtree.reports.render.document import Card, Figure, Link
from wordtree.reports.render.wording import clipped, net_with_interval, percent, posts, quoted
from wordtree.stats.contrast import significant
from wordtree.stats.profile import Profile
from wordtree.stats.quotes import Quote
from wordtree.stats.selection import Mix
from wordtree.stats.statistics import Estimate, net_score, share_of
from wordtree.stats.terms import Term
from wordtree.stats.timeline import Bucket, Timeline
from wordtree.stats.topics import Topic
from wordtree.text.words import SOMEONE

_CHART_HEIGHT = 190
_LONGEST_QUOTE = 420
_PER = {
    "minute": N_("Posts per minute"),
    "5 minutes": N_("Posts per 5 minutes"),
    "15 minutes": N_("Posts per 15 minutes"),
    "hour": N_("Posts per hour"),
    "3 hours": N_("Posts per 3 hours"),
    "6 hours": N_("Posts per 6 hours"),
    "day": N_("Posts per day"),
    "week": N_("Posts per week"),
    "month": N_("Posts per month"),
    "quarter": N_("Posts per quarter"),
    "year": N_("Posts per year"),
    "decade": N_("Posts per decade"),
    "century": N_("Posts per century"),
}


@dataclass(frozen=True)
class Figures:
    """With a `link`, each of their rows and bars leads to its tree and its posts."""

    profile: Profile
    say: Translator
    link: Link | None = None

    def href(self, query: Query | None = None, /, **filters: Any) -> str | None:
        """That of these posts, or of another query, under more filters."""
        if not self.link:
            return None
        if query:
            return self.link(query.narrowed(**filters))
        return self.link(self.profile.selection.narrowed(self.profile.tree_query, **filters))

    def href_within(self, keyword: str, **filters: Any) -> str | None:
        """Another keyword, among these posts."""
        has_copies = bool(len(self.profile.selection.folds.copies))
        return self.href(self.profile.query.within_posts(keyword, has_copies=has_copies), **filters)

    def href_of_branch(self, side: str, words: str) -> str | None:
        """A branch that goes through a hidden handle cannot be named, so it leads to the whole tree."""
        return self.href() if SOMEONE in words else self.href(self.profile.tree_query.on_branch(side, words))

    def sentiment(self) -> Figure:
        say, counts, net = self.say, self.profile.mix["sentiment"], self.profile.net
        if not net.posts:
            return Figure(say("Sentiment"), say("No post has a sentiment."))
        lines = [
            replace(
                self._share(label, label, share_of(counts[label], net.posts)), href=self.href(sentiment=label)
            )
            for label in ("negative", "neutral", "positive")
        ]
        caption = say(
            "Shares of scored posts, with 95% intervals. Net sentiment, which is positive less negative, is {net}.",
            net=net_with_interval(net, say),
        )
        return Figure(say("Sentiment"), caption, partial(paint_bars, lines=lines, full=1), _table(lines))

    def emotions(self) -> Figure:
        say, shares = self.say, self.profile.emotions
        if not any(share.posts for share in shares.values()):
            return Figure(say("Emotions"), say("The model could not read these posts."))
        lines = [
            replace(
                self._share(name, EMOTION.inks[name], share),
                href=self.href(self.profile.query.where(colour="emotion")),
            )
            for name, share in sorted(shares.items(), key=lambda each: -each[1].value)
        ]
        caption = say(
            "Shares of scored posts, with 95% intervals. A post may show several emotions, or none."
        )
        return Figure(say("Emotions"), caption, partial(paint_bars, lines=lines, full=1), _table(lines))

    def volume(self, timeline: Timeline, tallest: int = 0, height: float = _CHART_HEIGHT) -> Figure:
        say = self.say

        def paint(canvas: Canvas, width: float) -> float:
            paint_timeline(canvas, timeline, width, height, say, self._bucket_link(), tallest)
            return height

        most = max(tallest, 1, *(bucket.posts for bucket in timeline.buckets))
        table = [
            (
                period_name(bucket, say),
                say.number(bucket.posts),
                ("█" * round(20 * bucket.posts / most)).ljust(20),
                mix_of(timeline.scheme, bucket.mix[timeline.scheme.name], say),
            )
            for bucket in timeline.buckets
        ]
        caption = posts_per(timeline, self.profile, say)
        if timeline.undated:
            caption += " " + say("{n} post has no date.|{n} posts have no date.", n=timeline.undated)
        return Figure(say("Volume over time"), caption, paint, table)

    def mood(self, timeline: Timeline) -> Figure:
        say, title = self.say, self.say("Sentiment over time")
        if sum(net_score(each.mix["sentiment"]).posts >= FEWEST_FOR_A_POINT for each in timeline.buckets) < 2:
            return Figure(title, say("Too few posts in each period to follow their sentiment."))

        def paint(canvas: Canvas, width: float) -> float:
            paint_mood(canvas, timeline, width, _CHART_HEIGHT, say, self._bucket_link())
            return _CHART_HEIGHT

        return Figure(title, say("Net sentiment, with 95% intervals."), paint)

    def over_time(self) -> list[Figure]:
        if timeline := self.profile.timeline:
            return [self.volume(timeline), self.mood(timeline)]
        return [
            Figure(self.say("Over time"), self.say("These posts have no dates, so there is no timeline."))
        ]

    def top(self) -> list[Figure]:
        say, top = self.say, self.profile.top
        caption = say("By TF-IDF, with the number of posts.")
        kinds = ((N_("Top words"), top.words), (N_("Top phrases"), top.phrases))
        return [self.terms(say(title), caption, self.term_lines(terms)) for title, terms in kinds]

    def hashtags(self) -> list[Figure]:
        lines = self.term_lines(self.profile.top.hashtags)
        caption = self.say("By TF-IDF, with the number of posts.")
        return [self.terms(self.say("Hashtags"), caption, lines)] if lines else []

    def accounts(self) -> list[Figure]:
        """A page names them, as its lines do. Elsewhere they are numbered, unless names were asked for."""
        say, accounts = self.say, self.profile.accounts
        is_named = self.profile.wanted.handles or bool(self.link)
        lines = [
            replace(
                self._line(
                    clipped(each.name) if is_named else say("Account {n}", n=place),
                    f"{say.number(each.posts)} · {percent(each.share, say)}",
                    each.posts,
                    each.mix,
                ),
                href=self.href(author=each.name),
            )
            for place, each in enumerate(accounts, 1)
        ]
        caption = say("The accounts with the most posts, and their share of all.")
        caption += "" if is_named else " " + say("--show-authors names them.")
        query = self.profile.query
        more = [
            (say("Leave out {name}", name=clipped(each.name, 24)), href)
            for each in accounts
            if (href := self.href(query.toggled("exclude_author", each.name)))
        ]
        return [replace(self.terms(say("Who is talking"), caption, lines), more=more)] if lines else []

    def hot(self, *, only_significant: bool) -> Figure:
        say, hot, title = self.say, self.profile.hot, self.say("Hot terms")
        if hot is None:
            return Figure(title, why_no_hot_terms(self.profile, say))
        period, sure = period_name(hot.period, say), significant(hot.terms)
        terms = sure if only_significant else hot.terms
        if sure:
            caption = say("Share of the latest posts ({period}), and of those before.", period=period)
        else:
            caption = say("Nothing rose by more than chance in the latest posts ({period}).", period=period)
        lines = self.marked_lines(
            terms, N_("{share}, was {other}"), partial(self.href_within, **hot.period.filters)
        )
        return (
            self.terms(title, caption + self.doubt(terms) * bool(sure), lines)
            if terms
            else Figure(title, caption)
        )

    def topics(self, topics: Sequence[Topic]) -> Figure:
        say = self.say
        if not topics:
            return Figure(
                say("Topics"), say("There are too few posts, or too few repeated words, to find topics.")
            )
        lines = [
            replace(
                self._line(", ".join(topic.words[:3]), say.share(topic.share, 1), topic.posts, topic.mix),
                detail=", ".join(topic.words[3:]),
                href=self.href_within(topic.keyword),
            )
            for topic in topics
        ]
        table = [
            (", ".join(topic.words), line.figures, line.tooltip or "")
            for topic, line in zip(topics, lines, strict=True)
        ]
        caption = say("Words that go together, by LDA, with the share of posts that lean to each group.")
        return Figure(say("Topics"), caption, partial(paint_bars, lines=lines), table)

    def quote(self, quote: Quote) -> Card:
        say, scheme = self.say, self.profile.scheme
        about = [
            say("{n} hit|{n} hits", n=quote.hits),
            say("this one is {label}", label=scheme.word_for(quote.label, say)),
        ]
        about += [say.day(quote.created_at)] if quote.created_at else []
        about += [clipped(quote.author)] if quote.author else []
        return Card(
            quoted(quote.phrase),
            clipped(quote.text, _LONGEST_QUOTE),
            " · ".join(about),
            scheme.inks[quote.label],
            self.href_of_branch(quote.side, quote.words),
        )

    def terms(self, title: str, caption: str, lines: Sequence[Line], alike: Sequence[Line] = ()) -> Figure:
        if not lines:
            return Figure(title, self.say("None stands out in these posts."))
        return Figure(title, caption, partial(paint_bars, lines=lines, alike=alike), _table(lines))

    def term_lines(
        self, terms: Sequence[Term], href: Callable[[str], str | None] | None = None
    ) -> list[Line]:
        href = href or self.href_within
        return [
            replace(
                self._line(term.text, self.say.number(term.posts), term.posts, term.mix), href=href(term.text)
            )
            for term in terms
        ]

    def marked_lines(
        self, terms: Sequence[Term], message: str, href: Callable[[str], str | None] | None = None
    ) -> list[Line]:
        """Terms with their share of these posts and of some others."""
        say, lines = self.say, []
        for term in terms:
            share, other, is_sure = (term.figures[name] for name in ("share", "other_share", "significant"))
            figures = say(message, share=percent(share, say), other=percent(other, say))
            line = self._line(term.text, figures + ("" if is_sure else " ?"), term.posts, term.mix)
            lines.append(
                replace(line, amount=share, is_faint=not is_sure, href=(href or self.href_within)(term.text))
            )
        return lines

    def doubt(self, terms: list[Term]) -> str:
        return "" if significant(terms) == terms else " " + self.say("Those marked ? could be chance.")

    def _line(self, name: str, figures: str, count: int, mix: Mix) -> Line:
        scheme = self.profile.scheme
        tooltip = mix_of(scheme, mix[scheme.name], self.say)
        tooltip = tooltip if figures == self.say.number(count) else f"{posts(count, self.say)} · {tooltip}"
        return Line(name, figures, count, scheme.parts(mix[scheme.name]), tooltip=tooltip)

    def _share(self, label: str, ink: str, share: Estimate) -> Line:
        interval = f"{round(100 * share.low)}–{max(round(100 * share.high), 1)}%"
        figures = f"{self.say.share(share.value, 1)} ({interval})"
        return Line(self.say(label), figures, share.value, [(ink, 1)], share)

    def _bucket_link(self) -> Callable[[Bucket], str] | None:
        return (lambda bucket: self.href(**bucket.filters) or "") if self.link else None


def posts_per(timeline: Timeline, profile: Profile, say: Translator) -> str:
    return f"{say(_PER[timeline.unit])} ({profile.depth.tz})."


def why_no_hot_terms(profile: Profile, say: Translator) -> str:
    if profile.timeline is None:
        return say("These posts have no dates, so there is no latest period to compare.")
    return say("There are too few posts before or within the latest period to compare the two.")


def _table(lines: Sequence[Line]) -> list[tuple[str, str, str]]:
    return [(line.name, line.figures, line.tooltip or "") for line in lines]
