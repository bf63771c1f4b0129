"""What a token is, as patterns for Polars' regex engine, which has no look-around.

`PIECE` is run on each stretch of text between spaces, so `^` and `$` mean the ends of that stretch.
"""

import re

from wordtree.languages.lists import pooled

# Scripts are named by their blocks. Exact classes such as \p{L} have hundreds of ranges each, and with them
# the pattern outgrows the engine's automaton and runs a hundred times slower.
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han:
UNSPACED = (
    r"\x{E01}-\x{EFF}\x{F40}-\x{FBF}\x{1000}-\x{1049}\x{1780}-\x{17D3}\x{3005}-\x{3007}\x{3041}-\x{30FA}"
    r"\x{30FC}-\x{30FF}\x{3400}-\x{9FFF}\x{F900}-\x{FAFF}\x{FF66}-\x{FF9F}\x{20000}-\x{3FFFF}"
)
# The scripts written with spaces, less the signs that lie among their letters:
_LETTERS = (
    r"0-9A-Za-zªµºÀ-ÖØ-öø-ʻ\x{370}-\x{37D}\x{386}\x{388}-\x{556}\x{561}-\x{587}\x{5D0}-\x{5F4}\x{620}-\x{669}"
    r"\x{66E}-\x{6D3}\x{6D5}-\x{963}\x{966}-\x{DFF}\x{10A0}-\x{135F}\x{1380}-\x{167F}\x{1C80}-\x{1FFF}"
    r"\x{3131}-\x{318E}\x{A000}-\x{D7FF}\x{FB00}-\x{FDFF}\x{FE70}-\x{FEFC}０-９Ａ-Ｚａ-ｚ\x{10000}-\x{1EFFF}"
)
_MARKS = r"\x{300}-\x{36F}\x{591}-\x{5BD}\x{5BF}-\x{5C7}\x{610}-\x{61A}"
_START = f"[{_LETTERS}]"
INNER = f"[{_LETTERS}{_MARKS}]"
# A Unicode \b would take the engine off its fast path.
_EDGE = r"(?-u:\b)"

CURRENCIES = "$€£¥₹"
APOSTROPHES = "'’‘ʼ´`"
# Characters that change how a word is drawn but not which word it is.
INVISIBLE = "\u00ad\u200c\u2060\ufe0e\ufe0f"

_APOSTROPHE = f"[{APOSTROPHES}]"
_DOMAINS = "com|org|net|edu|gov|io|info|social|app|dev|xyz|example"
_HOST = r"[A-Za-z0-9][A-Za-z0-9-]*(?:\.[A-Za-z0-9-]+)*"
_IN_LINK = r'[!-~À-ɏ…--[<>"]]'
_LINK_START = rf"(?i-u:https?://|www\.)|{_HOST}\.[a-z]{{2,12}}/"
_LINK = rf"(?:{_LINK_START})(?:{_IN_LINK}*[{_IN_LINK}--[.,;:!?)']])?"

_PICTURE = r"[\p{Extended_Pictographic}\x{2600}-\x{27BF}\x{1F000}-\x{1FAFF}--[©®™\x{2768}-\x{2775}]]"
_PICTURE_MARKS = r"[\p{Emoji_Modifier}\x{FE0E}\x{FE0F}\x{E0020}-\x{E007F}]*"
EMOJI = (
    r"\p{Regional_Indicator}{1,2}|[#*0-9]\x{FE0F}?\x{20E3}"
    rf"|{_PICTURE}{_PICTURE_MARKS}(?:\x{{200D}}{_PICTURE}{_PICTURE_MARKS})*"
)
_EMOTICON = (
    rf"[:;=]['’]?-?(?:\)+|\(+)|[:;]-?(?:D+|[PpOo]){_EDGE}|</?3+{_EDGE}|\^_*\^|-_+-"
    r"|:-?(?:/+|[|*\]\[])$|^(?:[()]-?:|:-?[3Ss]|=[DP/]|-\.-|\\o/)$"
)

_ANY_CASE = "|".join(map(re.escape, pooled(lambda language: language.abbreviations.any_case)))
_CAPITALISED = "|".join(map(re.escape, pooled(lambda language: language.abbreviations.capitalised)))
_ABBREVIATION = (
    rf"(?:[A-Za-z]\.){{2,}}(?:[A-Za-z]{_EDGE})?|[A-Z]\.[A-Z]{_EDGE}|Ph\.D\.?"
    rf"|(?:(?i:{_ANY_CASE})|{_CAPITALISED})\.|[A-HJ-TVWYZ]\.$"
)
_ADDRESS = rf"(?:@?[A-Za-z0-9_.+-]+@|@)?{_HOST}\.(?:{_DOMAINS})(?:\.[a-z]{{2}})?{_EDGE}"
# A capital after the last dot more likely starts a sentence, as in "thanks@acme.Now".
_EMAIL = rf"[A-Za-z0-9_][A-Za-z0-9_.+-]*@{_HOST}\.(?:[a-z]{{2,}}|[A-Z]{{2,}}){_EDGE}"
_HANDLE = rf"@[A-Za-z0-9_]+@{_HOST}\.[a-z]+|@{_HOST}\.[a-z]{{2}}$|@(?:{INNER}|_)+"
_TAG = rf"(?:R|US)\$|#[{_LETTERS}{_MARKS}{UNSPACED}_]+|\$[A-Za-z]{INNER}*"
# A final 's is left for the next match.
_WORD_REST = (
    rf"{INNER}*(?:[_\x{{AD}}\x{{200C}}\x{{200D}}\x{{2060}}]+{INNER}+"
    rf"|{_APOSTROPHE}(?:[{INNER}--[sS]]{INNER}*|[sS]{INNER}+))*"
)
_NUMBER = r"[$€£]?[0-9]+(?:[.,:/][0-9]+)*"
_CHARACTER = rf"[{UNSPACED}][[{UNSPACED}]&&\p{{M}}]*"

PIECE = "|".join(
    [
        _LINK,
        EMOJI,
        _EMAIL,
        _ADDRESS,
        _HANDLE,
        _TAG,
        _EMOTICON,
        _ABBREVIATION,
        f"{_NUMBER}%|(?:{_NUMBER}|_*{_START}){_WORD_REST}_*",
        rf"^{_APOSTROPHE}[sS]$|^{_APOSTROPHE}|{_APOSTROPHE}[sS]{_EDGE}",
        _CHARACTER,
        r"\.{2,}|[!?]{2,}|\s+|\S",
    ]
)
IS_LINK = rf"^(?:{_LINK_START})"
# Every piece that is no word is one sign, or a run of dots, of marks of surprise or of white space.
IS_PUNCTUATION = rf"^(?:[^{_LETTERS}{UNSPACED}{_PICTURE}&]|[.!?]+|\s+)$"
ENDS_SENTENCE = r"^(?:[.。．｡！？؟۔।॥։።፧။។]|[!?]+|\s*[\n\r\x{85}\x{2028}\x{2029}]\s*)$"

GLUED_LINK = r"([^\s/=])(https?://)"
DOTTED_HANDLE = r"[@＠][^\s.]+\.[^\s.]"
REPOST_PREFIX = r"^(?:\s*RT @[\w.@-]*\w:?)+"
BROKEN_END = rf"[^\s{UNSPACED}]*…\s*$"
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
