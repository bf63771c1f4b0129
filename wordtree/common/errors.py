"""The errors that Wordtree raises on purpose. Each message is one line that says what to try."""


class WordtreeError(Exception):
    """Bad input or usage. The commands print the message and exit with status 2."""


class NoHitsError(WordtreeError):
    """The keyword is in none of the posts. The commands exit with status 1."""

    def __init__(self, message: str, suggestions: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.suggestions = suggestions


def missing_extra(feature: str, extra: str) -> WordtreeError:
    """The error for an optional feature whose packages are not installed."""
    return WordtreeError(
        f'{feature} needs the "{extra}" extra. In the Wordtree folder, run: pip install ".[{extra}]"'
    )
