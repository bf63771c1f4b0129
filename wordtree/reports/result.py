"""What reports, trends and comparisons have in common: each is a document, and has its figures as data."""

import json
import os
import shutil
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import unstyle

from wordtree.common.checkpoints import checkpoint
from wordtree.common.errors import WordtreeError
from wordtree.common.files import REPORT_FORMATS, format_of, write_file
from wordtree.draw import convert
from wordtree.languages.translator import Translator
from wordtree.options import Look
from wordtree.reports.render import plain, sheets
from wordtree.reports.render.document import Document, Link
from wordtree.stats.profile import Profile
from wordtree.stats.statistics import Estimate

if TYPE_CHECKING:
    from markupsafe import Markup


class Analysis(ABC):
    """It shows itself in a notebook, and prints as text."""

    def __init__(self, look: Look) -> None:
        self.look, self.say = look, Translator(look.locale)

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    @abstractmethod
    def _document(self, link: Link | None) -> Document: ...

    def document(self, link: Link | None = None) -> Document:
        """What is shown. With a `link`, its terms, bars and panels lead to their trees."""
        checkpoint()
        document = self._document(link)
        return replace(document, title=self.look.title or document.title)

    def to_bytes(self, format: str) -> bytes:
        """As `svg`, `html`, `pdf`, `png` or `json`. None of them needs a network."""
        # Paper cannot follow the viewer's theme.
        fixed = "light" if self.look.theme == "auto" else self.look.theme
        match format:
            case "svg":
                return sheets.to_svg(self.document(), self.say, self.look.theme).encode()
            case "html":
                from wordtree.reports.render.markup import to_html

                return to_html(self.document(), self.say, self.look.theme).encode()
            case "pdf":
                return sheets.to_pdf(self.document(), self.say, fixed)
            case "png":
                return convert.to_png(sheets.to_svg(self.document(), self.say, fixed))
            case "json":
                return (json.dumps(self.to_dict(), ensure_ascii=False, allow_nan=False) + "\n").encode()
        raise WordtreeError(
            "This cannot be written as {format}. Try one of {choices}.",
            format=repr(format),
            choices=", ".join(REPORT_FORMATS),
        )

    def to_article(self, link: Link) -> "Markup":
        """As part of a web page, in which each term, bar and panel leads to its posts."""
        from wordtree.reports.render.markup import to_article

        return to_article(self.document(link), self.say)

    def to_text(self, columns: int | None = None) -> str:
        """For a terminal, with colour codes."""
        return plain.to_text(self._text_document(), columns or shutil.get_terminal_size((110, 24)).columns)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it in the format that the file's extension names."""
        write_file(Path(path), self.to_bytes(format_of(Path(path), REPORT_FORMATS)))

    def _text_document(self) -> Document:
        return self.document()

    def __str__(self) -> str:
        return unstyle(self.to_text())

    def _repr_svg_(self) -> str:
        return self.to_bytes("svg").decode()


def totals_data(profile: Profile) -> dict[str, Any]:
    """How many posts there are, and how they feel. `mean` is that of their scores: -1, 0 and 1."""
    totals = {
        "keyword": profile.query.keyword,
        "posts": len(profile.selection),
        "copies": profile.selection.copies,
    }
    return totals | profile.mix | estimate_data("mean", profile.net)


def estimate_data(name: str, estimate: Estimate) -> dict[str, Any]:
    if not estimate.posts:
        return {name: None, "interval": None}
    return {name: round(estimate.value, 5), "interval": [round(estimate.low, 5), round(estimate.high, 5)]}


def course_data(profile: Profile) -> dict[str, Any]:
    """The timeline, the terms and the topics."""
    checkpoint()
    hot, top = profile.hot, profile.top
    period = hot and {"posts": hot.period.posts, "earlier_posts": hot.earlier} | hot.period.filters
    return {
        "timeline": profile.timeline and profile.timeline.to_dict(),
        "top": [term.to_dict() for term in top.words],
        "phrases": [term.to_dict() for term in top.phrases],
        "hashtags": [term.to_dict() for term in top.hashtags],
        "latest": period,
        "hot": [term.to_dict() for term in (hot.terms if hot else [])],
        "topics": [topic.to_dict() for topic in profile.topics],
    }
