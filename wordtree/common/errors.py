"""The errors that Wordtree raises on purpose. Each message is one line that says what to try."""

from wordtree.languages.translator import Message, Translator


class WordtreeError(Exception):
    """Bad input or usage. The commands print the message and exit with status 2.

    The message is an English template, as for a `Translator`, and one with no values is taken as it is. Whole
    numbers are written with separators, so give a port or a line's number as a string. A value may be a
    `Message` or another of these errors, which is translated too. `str(error)` is in English.

    >>> str(WordtreeError("{name} has over {most} rows.", name="a.csv", most=5000))
    'a.csv has over 5,000 rows.'
    """

    def __init__(self, message: str = "", /, **values: object) -> None:
        self.message: Message = Message(message, **{name: _kept(value) for name, value in values.items()})
        super().__init__(str(self.message))

    def said(self, say: Translator) -> str:
        """The message in a translator's language."""
        return self.message.said(say)


class NoHitsError(WordtreeError):
    """The keyword is in none of the posts. The commands exit with status 1."""

    def __init__(self, message: str, /, suggestions: tuple[str, ...] = (), **values: object) -> None:
        super().__init__(message, **values)
        self.suggestions = suggestions


def missing_extra(feature: Message | str, extra: str) -> WordtreeError:
    """The error for an optional feature whose packages are not installed."""
    return WordtreeError(
        '{feature} needs the "{extra}" extra. In the Wordtree folder, run: pip install ".[{extra}]"',
        feature=feature,
        extra=extra,
    )


def _kept(value: object) -> object:
    """A value in a form that can be pickled, as errors come back from other processes."""
    if isinstance(value, WordtreeError):
        return value.message
    return value if isinstance(value, str | int | float | Message) else str(value)
