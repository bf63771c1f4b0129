"""What is known about each language, and the product's own words in it."""

LOCALES = ("en", "pt")


def N_(message: str) -> str:
    """Mark a message for the catalogue, where it is translated only later."""
    return message
