"""Words that say nothing of a subject, by language."""

from collections.abc import Iterable

from wordtree.languages import lists

# What sharing buttons and cut links leave in posts of any language.
_EVERYWHERE = frozenset({"amp", "by", "http", "https", "rt", "via"})
_STOP_WORDS = {
    code: words
    for code, language in lists.languages().items()
    if (words := language.stop_words.function_words + language.stop_words.fillers)
}


def stop_words(languages: Iterable[str]) -> frozenset[str]:
    """The stop words of these languages, as keys. English and Portuguese stand in if none has a list."""
    known = [language for language in languages if language in _STOP_WORDS] or ["en", "pt"]
    return _EVERYWHERE.union(*(_STOP_WORDS[language] for language in known))
