"""The parts of a text that point to a person: handles, e-mail addresses and telephone numbers."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from wordtree.text.keyword import ANY, Keyword
from wordtree.text.patterns import CURRENCIES

Span = tuple[int, int]

# A handle or an e-mail address that is one token.
IS_HANDLE = r"@.|\.bsky\.social$"
# A quick test for Polars, true of every text with a span that is more than such a token.
MAY_HAVE_MORE = (
    r"@[^ .:@-]+[.:@-][^ .]|[^ .\"“(]@|＠|(?-u:\b)[uU]/|(?i-u:did:|\.bsky\.)|[^ ]#[0-9]{4}|1-8[0-9]{2}-"
    r"|(?:[0-9][ \xA0().‐‑–-]{0,3}){7}"
)

# In Chinese and Japanese, the sentence goes on straight after a handle.
_LETTER = r"[^\W\u3000-\u9fff]"
_NAME = rf"{_LETTER}+(?:[.-]{_LETTER}+)*"
_DOMAIN = r"[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}"
_ADDRESSES = (
    # The ellipsis is where a repost was cut.
    rf"(?<![\w+])(?:[\w+]{{1,64}}[.'’-]){{0,8}}[\w+]{{1,64}}[@＠](?:{_DOMAIN}|[\w.-]*…)",
    rf"[@＠]{_NAME}(?:[@＠]{_NAME}|:{_DOMAIN})?",
    r"(?<![\w-])[\w-]+(?i:\.bsky\.social)\b",
    r"\b(?i:did):[a-z]+:[\w%-]+(?:[.:][\w%-]+)*",
    r"(?<![\w/])/?[uU]/[\w-]{2,}\w",
)

_DASH = "‐‑–-"
_GAP = rf"(?:[ \xa0]?[{_DASH}][ \xa0]?|[ \xa0.])"
_TELEPHONES = (
    rf"(?<![0-9])\(?\+[1-9](?:\)?{_GAP}?\(?[0-9]){{7,14}}",
    rf"(?:\b[0-9]{{1,2}}{_GAP}?)?\([0-9]{{2,5}}\){_GAP}?(?:9{_GAP})?[0-9]{{3,5}}{_GAP}?[0-9]{{3,4}}",
    rf"(?<![0-9])(?:1{_GAP}?)?[0-9]{{3}}{_GAP}[0-9]{{3}}{_GAP}[0-9]{{4}}",
    r"\b1-8[0-9]{2}-[0-9A-Z][0-9A-Z-]{5,}[A-Z]\b",
)
# These shapes are other things too, so what stands before them has a say.
_PERHAPS = (
    r"(?:0?[1-9]{2}[ .-](?:9[ .]?)?|9[ .])[2-9][0-9]{3}[ .-]?[0-9]{4}",
    r"(?:[0-9]{2,4}[ -](?:9 )?)?[0-9]{3,5}[‐‑-][0-9]{4}",
    r"(?:1[ -])?[0-9]{3}[ -][0-9]{7}|[0-9]{6}-[0-9]{4}|[6-9][0-9]{4} [0-9]{5}",
    r"0[0-9]{1,4}(?P<gap>[ .-])(?:[0-9]{3,4}(?P=gap)?[0-9]{3,4}|[0-9]{2}(?:(?P=gap)[0-9]{2}){3})",
    r"00[1-9](?: ?[0-9]){8,14}|[2-9](?:[0-9]{2}[ -][0-9]{3}[ -]|[0-9] [0-9]{3} [0-9])[0-9]{3}|[0-9]{9,13}",
)
_CALL = r"\b(?i:call|text|tel|phone|ligue|fone|telefone|contato|whats|whatsapp|zap)\b[ .:#]{0,3}"
# And these are telephone numbers only after such a word.
_CALLED = rf"{_CALL}(?P<number>[0-9]{{3,5}}[ .]?[0-9]{{4}})\b"
_DISCORD = r"(?<![\w.])\w{2,32}(?:\.\w{1,32}){0,4}#[0-9]{4}\b"
_NUMBERED = (
    "flights?|flt|fl|voos?|vuelos?|case|ref|reference|order|ticket|conf|confirmation|claim|room|issue|bug|pr"
    "|pedido|protocolo"
)
_LABEL = rf"(?:[{CURRENCIES}]|\b(?i:{_NUMBERED})|\b(?:AA|UA|DL|WN|US|BA|TP|B6))[ #:]*$"
_AMOUNT = rf"[0-9]+(?:[ .]000)+|[0-9]+0{{6}}|[0-9]{{1,3}}(?:\.[0-9]{{3}})+|[0-9]+0[{_DASH}][0-9]+0"
_YEARS = rf"(?:[0-9]+ )?(?:1[0-9]|20)[0-9]{{2}}{_GAP}(?:1[0-9]|20)[0-9]{{2}}"
_LONGEST_NAME = 8


def private_spans(text: str, keywords: Sequence[Keyword] = ()) -> list[Span]:
    """Where each starts and ends, in order. One that was searched for is the subject, and is not private."""
    searched = _searched(tuple(keywords))
    return [
        (start, end) for start, end in merged(list(_found(text))) if _plain(text[start:end]) not in searched
    ]


def merged(spans: list[Span]) -> list[Span]:
    """The spans in order, with those that overlap made one."""
    kept: list[Span] = []
    for start, end in sorted(spans):
        if kept and start < kept[-1][1]:
            kept[-1] = kept[-1][0], max(kept[-1][1], end)
        else:
            kept.append((start, end))
    return kept


def _found(text: str) -> Iterator[Span]:
    addresses, telephones, perhaps = _patterns()
    yield from (each.span() for each in addresses.finditer(text))
    if not re.search("[0-9]{2}", text):
        return
    for each in re.finditer(_DISCORD, text) if "#" in text else ():
        if not re.match(_LABEL, each[0][:-4]):
            yield each.span()
    yield from (each.span("number") for each in re.finditer(_CALLED, text))
    for each in (*telephones.finditer(text), *perhaps.finditer(text)):
        start = each.start()
        is_labelled = each.re is perhaps and re.search(_LABEL, text[max(start - 20, 0) : start])
        if not is_labelled and not re.fullmatch(rf"\+?(?:{_AMOUNT})|{_YEARS}", each[0]):
            yield each.span()


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    """Compiled when first needed, which most commands never do."""
    end = rf"(?![0-9%{CURRENCIES}]|[.,:][0-9]{{1,2}}\b)"
    return (
        re.compile("|".join(_ADDRESSES)),
        re.compile(f"(?:{'|'.join(_TELEPHONES)})(?![0-9%])"),
        re.compile(rf"(?<!\w)(?<![0-9][.:-])(?:{'|'.join(_PERHAPS)})(?![^\W\d]|-[0-9]){end}"),
    )


@lru_cache(maxsize=16)
def _searched(keywords: tuple[Keyword, ...]) -> frozenset[str]:
    """Every run of the keywords' words. A pattern with `*` names nobody."""
    runs = (
        " ".join(phrase[start : start + length])
        for keyword in keywords
        for phrase in keyword.phrases
        for start in range(len(phrase))
        for length in range(1, _LONGEST_NAME + 1)
    )
    return frozenset(_plain(run) for run in runs if ANY not in run)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
