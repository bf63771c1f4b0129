"""The findings of `stats.findings`, in plain words."""

from wordtree.draw.time_charts import period_name, signed, span_of
from wordtree.languages import N_
from wordtree.languages.translator import Translator
from wordtree.reports.render.document import Card
from wordtree.reports.render.wording import decimal, listed, name_of, p_value, percent, posts, quoted
from wordtree.stats import findings
from wordtree.stats.comparison import Pair
from wordtree.stats.contrast import significant
from wordtree.stats.profile import Profile
from wordtree.stats.statistics import FEWEST, Estimate, net_score
from wordtree.stats.timeline import Bucket

_MOST_FINDINGS = 6
_BALANCES = {
    (None, None): N_("Neither side clearly leads"),
    (None, "neutral"): N_("Mostly neutral"),
    ("negative", "negative"): N_("Mostly negative"),
    ("negative", "neutral"): N_("Mostly neutral, leaning negative"),
    ("negative", None): N_("More negative than positive"),
    ("positive", "positive"): N_("Mostly positive"),
    ("positive", "neutral"): N_("Mostly neutral, leaning positive"),
    ("positive", None): N_("More positive than negative"),
}
_CLAIMS = {
    "more positive": N_("{first} is more positive than {second}"),
    "less negative": N_("{first} is less negative than {second}"),
    "more negative": N_("{first} is more negative than {second}"),
    "less positive": N_("{first} is less positive than {second}"),
}
_TURNS = {
    "more positive": N_("More positive than usual: {period}"),
    "less negative": N_("Less negative than usual: {period}"),
    "more negative": N_("More negative than usual: {period}"),
    "less positive": N_("Less positive than usual: {period}"),
}


def findings_of(profile: Profile, say: Translator) -> list[Card]:
    """The balance of feeling first, then whatever should make a reader careful, then what stands out."""
    turn = findings.turn_of(profile)
    cards = [finder(profile, say) for finder in (_balance, _unscored, _dominant_author, _copies, _sides)]
    cards += [
        turn and _turn(profile, *turn, say),
        _rising(profile, say),
        _peak(profile, turn and turn[0], say),
    ]
    return list(filter(None, cards))[:_MOST_FINDINGS]


def verdict_of(pair: Pair, say: Translator) -> Card:
    """Whether two groups differ in sentiment."""
    test, first, second = pair.test, name_of(pair.first, say), name_of(pair.second, say)
    names = {"first": first, "second": second}
    if test is None or not test.is_testable:
        if min(pair.sizes) < FEWEST:
            reason = say(
                "They have {one} and {other} scored posts of their own. A test needs {n} in each.",
                one=pair.sizes[0],
                other=pair.sizes[1],
                n=FEWEST,
            )
        else:
            reason = say("Within each, every post has the same sentiment, so a t-test cannot be run.")
        if pair.both:
            reason += " " + say(
                "{n} post is in both, and is left out.|{n} posts are in both, and are left out.", n=pair.both
            )
        return Card(say("{first} and {second} cannot be tested", **names), reason)
    # Rounded first, so that the reader's own subtraction comes out right.
    one, other = (round(mean or 0, 2) for mean in pair.means)
    gap = say(
        "Without the post that is in both, net sentiment is|Without the {n} posts that are in both, net sentiment is"
        if pair.both
        else "Net sentiment is",
        n=pair.both,
    )
    gap += " " + say(
        "{one} against {other}, a gap of {gap} (95% interval {interval}).",
        one=signed(one, say),
        other=signed(other, say),
        gap=signed(one - other, say),
        interval=span_of(test.low, test.high, say),
    )
    if pair.differs:
        title = say(_CLAIMS[findings.direction(one, test.difference)], **names)
        size = findings.size_of(test.effect_size)
        meaning = say("That is unlikely to be chance, and the effect is {size}.", size=say(size))
    else:
        title = say("No clear difference between {first} and {second}", **names)
        meaning = say(
            "With several pairs tested, that could be chance."
            if test.is_significant
            else "That could be chance."
        )
    figures = [
        f"t = {decimal(test.t, say)}",
        p_value(pair.corrected_p or 0, say) + (f" ({say('corrected')})" if pair.pairs > 1 else ""),
        f"d = {decimal(test.effect_size, say)}",
    ]
    return Card(title, f"{gap} {meaning}", " · ".join(figures))


def _balance(profile: Profile, say: Translator) -> Card:
    counts, net = profile.mix["sentiment"], profile.net
    if not net.posts:
        return Card(say("How people feel is not known"), say("No post has a sentiment."))
    if (balance := findings.balance_of(profile)) is None:
        text = say("Only {n} post has a sentiment.|Only {n} posts have a sentiment.", n=net.posts)
        return Card(say("Too few posts to tell how people feel"), text)
    shares = {label: say.share(counts[label], net.posts) for label in ("negative", "neutral", "positive")}
    text = say(
        "Of {n} scored posts, {negative} are negative, {neutral} neutral and {positive} positive.",
        n=net.posts,
        **shares,
    )
    if balance.leader is None:
        text += " " + say("The gap between negative and positive could be chance.")
    return Card(say(_BALANCES[balance]), text)


def _unscored(profile: Profile, say: Translator) -> Card | None:
    if not (share := findings.many_unscored(profile)):
        return None
    text = say(
        "{share} of the posts have no sentiment, and are left out of its shares.",
        share=say.share(*share),
    )
    return Card(say("Many posts are unscored"), text)


def _dominant_author(profile: Profile, say: Translator) -> Card | None:
    if not (share := findings.dominant_author(profile)):
        return None
    text = say(
        "It wrote {share} of these posts, so they may not speak for many people.",
        share=say.share(*share),
    )
    return Card(say("One account does much of the talking"), text)


def _copies(profile: Profile, say: Translator) -> Card | None:
    if not (share := findings.many_copies(profile)):
        return None
    text = say(
        "{share} of the {n} posts found are reposts or copies, and are not counted.",
        share=say.share(*share),
        n=share.whole,
    )
    return Card(say("Much of it is repetition"), text)


def _sides(profile: Profile, say: Translator) -> Card | None:
    messages = {
        "negative": N_("Negative posts stand out for {terms}."),
        "positive": N_("Positive posts stand out for {terms}."),
    }
    said = [
        say(messages[label], terms=listed((quoted(term.text) for term in terms), say))
        for label, terms in profile.sides.items()
        if terms
    ]
    return Card(say("The words behind the feeling"), " ".join(said)) if said else None


def _turn(profile: Profile, bucket: Bucket, others: Estimate, say: Translator) -> Card:
    net = net_score(bucket.mix["sentiment"])
    title = _TURNS[findings.direction(net.value, net.value - others.value)]
    text = say(
        "Net sentiment was {one} in {n} scored posts, against {other} at other times.",
        one=signed(net.value, say),
        other=signed(others.value, say),
        n=net.posts,
    )
    return Card(say(title, period=period_name(bucket, say)), text + _marks(profile, bucket, say))


def _rising(profile: Profile, say: Translator) -> Card | None:
    if profile.hot is None or not (terms := significant(profile.hot.terms)):
        return None
    text = say(
        "It is in {share} of the latest posts ({period}), up from {before}.",
        share=percent(terms[0].figures["share"], say),
        before=percent(terms[0].figures["other_share"], say),
        period=period_name(profile.hot.period, say),
    )
    if others := [quoted(term.text) for term in terms[1:3]]:
        text += " " + say("Also rising: {terms}.", terms=listed(others, say))
    return Card(say("{term} is on the rise", term=quoted(terms[0].text)), text)


def _peak(profile: Profile, told: Bucket | None, say: Translator) -> Card | None:
    if (peak := findings.peak_of(profile)) is None:
        return None
    bucket, usual = peak
    text = say(
        "It had {posts}, against a median of {usual}.", posts=posts(bucket.posts, say), usual=round(usual)
    )
    title = say("The busiest period: {period}", period=period_name(bucket, say))
    return Card(title, text if bucket == told else text + _marks(profile, bucket, say))


def _marks(profile: Profile, bucket: Bucket, say: Translator) -> str:
    terms = [quoted(term.text) for term in findings.marks_of(profile, bucket)]
    return " " + say("Its posts stand out for {terms}.", terms=listed(terms, say)) if terms else ""
