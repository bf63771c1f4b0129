"""Small parts of the lines that the commands print."""


def counted(count: int, noun: str) -> str:
    """`1 post`, `2,000 posts`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def brief(value: object) -> str:
    """A value from a file, made safe and short enough to stand in a one-line message."""
    text = "".join(c if c.isprintable() else " " for c in str(value)[:61])
    return text if len(text) <= 60 else text[:59] + "…"
