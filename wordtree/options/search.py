"""The options of a query: which posts pass, which hits count, and the tree that they make."""

from dataclasses import dataclass

from wordtree.languages import N_
from wordtree.options.declaration import Group, condition, option

MAX_ROWS = 20_000
TZ_HELP = "The time zone of days, and of times that name none, such as America/Sao_Paulo."


@dataclass(frozen=True, kw_only=True)
class Filters(Group):
    """`index.filters` applies these. One without a `label` is set by the page's links, or by the address."""

    heading = "Filters"
    since: str | None = condition(
        None,
        "Keep posts from this day or time on, such as 2026-09-14.",
        "WHEN",
        caption=N_("since {value}"),
        label=N_("From"),
    )
    until: str | None = condition(
        None,
        "Keep posts up to and including this day or time.",
        "WHEN",
        caption=N_("until {value}"),
        label=N_("To"),
    )
    tz: str = option("UTC", TZ_HELP, "ZONE")
    lang: tuple[str, ...] = condition(
        (),
        "Keep this language, such as en or pt.",
        "CODE",
        caption=N_("language: {value}"),
        label=N_("Language"),
    )
    author: tuple[str, ...] = condition(
        (),
        "Keep this author's posts.",
        "NAME",
        caption=N_("by {value}"),
        label=N_("Author"),
        is_personal=True,
    )
    sentiment: tuple[str, ...] = condition(
        (),
        "Keep posts with this sentiment.",
        choices=("negative", "neutral", "positive", "unscored"),
        caption=N_("only {value}"),
        label=N_("Sentiment"),
    )
    where: tuple[str, ...] = condition(
        (),
        "Keep posts with this value in one of your columns.",
        "COLUMN=VALUE",
        caption=N_("where {value}"),
        label=N_("Column=value"),
    )
    also: tuple[str, ...] = condition(
        (), "Keep posts that also match this keyword.", "KEYWORD", caption=N_("with “{value}”"), label=None
    )
    among: tuple[str, ...] = condition(
        (),
        "Keep the posts of another search, written as in an address: 'q=delay&stem=1'.",
        "SEARCH",
        caption=N_("with {value}"),
        label=None,
    )
    pattern: tuple[str, ...] = condition(
        (),
        "Keep posts that match at least one of these keywords.",
        "KEYWORD",
        caption=N_("matching “{value}”"),
        label=None,
    )
    opinions: bool = condition(
        False,
        "Keep posts that the model finds subjective.",
        caption=N_("opinions only"),
        label=N_("Only opinions"),
    )
    exclude: tuple[str, ...] = condition(
        (),
        "Leave out posts that match this keyword.",
        "KEYWORD",
        caption=N_("without “{value}”"),
        label=N_("Without the word"),
    )
    exclude_author: tuple[str, ...] = condition(
        (),
        "Leave out this author's posts.",
        "NAME",
        caption=N_("not by {value}"),
        label=None,
        is_personal=True,
    )
    last: int = condition(
        0,
        "Keep only the newest N of the posts that pass.",
        "N",
        limits=(1, 10**9),
        caption=N_("the last {value} posts"),
        label=None,
    )


@dataclass(frozen=True, kw_only=True)
class Counting(Group):
    """`index.hits` applies these."""

    heading = "Counting"
    gist: bool | None = option(
        None,
        "Step over filler and join a word's forms, to show what is said; or follow the exact words. "
        "Pages and reports choose for themselves, and all else is exact.",
        opposite="--exact",
    )
    count_copies: bool = option(False, "Count every repost and copy, to show reach.")
    once_per_author: bool = condition(
        False,
        "Count each author once, by their earliest post.",
        caption=N_("each author once"),
        label=N_("Each author only once"),
    )
    across_sentences: bool = condition(
        False,
        "Let a branch run on past the end of its sentence.",
        caption=N_("across sentences"),
        label=N_("Let branches run across sentences"),
    )
    stem: bool = condition(
        False,
        "Match the keyword's other forms too: delay, delayed, delays.",
        caption=N_("all its forms"),
        label=N_("Other forms of the keyword too"),
    )
    match_case: bool = condition(
        False,
        "Match the keyword's exact letter case.",
        caption=N_("exact case"),
        label=N_("Exact letter case"),
    )
    statements: bool = condition(
        False,
        "Keep the hits where the keyword is the subject and a verb follows.",
        caption=N_("statements only"),
        label=N_("Only statements: the keyword, then a verb"),
    )
    near: str | None = condition(
        None,
        "Keep the hits that have this keyword close by.",
        "KEYWORD",
        caption=N_("near “{value}”"),
        label=N_("Near the word"),
    )
    within: int = condition(
        5,
        "How many words away --near may be.",
        "N",
        limits=(1, 1000),
        caption=N_("within {value} words"),
        label=N_("Within so many words"),
    )
    towards: bool = condition(
        False,
        "Colour by the feeling towards the keyword, not that of the whole post.",
        caption=N_("coloured by feeling towards the keyword"),
        label=None,
    )
    before: str | None = condition(
        None, "Keep the hits that follow these words.", "WORDS", caption=N_("after “{value}”"), label=None
    )
    after: str | None = condition(
        None,
        "Keep the hits that these words follow.",
        "WORDS",
        caption=N_("followed by “{value}”"),
        label=None,
    )


@dataclass(frozen=True, kw_only=True)
class Shape(Group):
    heading = "The tree"
    side: str = option("both", "Which side of the keyword to show.", choices=("both", "after", "before"))
    rows: int = option(
        18,
        "About how many branch ends to show on each side.",
        "N",
        limits=(1, MAX_ROWS),
        label=N_("Rows a side"),
    )
    order: str = option("count", "The order of branches.", choices=("count", "sentiment", "alphabet"))
    colour: str = option("sentiment", "What the colours show.", choices=("sentiment", "emotion"))
    skip_before: int = option(
        0, "Pass over this many of the largest branches before.", "N", limits=(0, 10**7)
    )
    skip_after: int = option(0, "Pass over this many of the largest branches after.", "N", limits=(0, 10**7))
