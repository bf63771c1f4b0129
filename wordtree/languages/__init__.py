"""What is known about each language (`pt.toml`), and the product's own words in it (`pt.po`)."""

from pathlib import Path

FOLDER = Path(__file__).parent
# English is written in place, and needs no catalogue.
LOCALES = ("en", *sorted(path.stem for path in FOLDER.glob("[a-z]*.po")))


def N_(message: str) -> str:
    """Mark a message for the catalogue, where it is translated only later."""
    return message
