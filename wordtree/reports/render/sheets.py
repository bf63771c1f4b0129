"""A document as one long SVG, or as the A4 pages of a PDF."""

from collections.abc import Iterator

from wordtree.draw import pdf, typeface
from wordtree.draw.canvas import Canvas, Span, printable
from wordtree.draw.picture import paint_legend
from wordtree.languages.translator import Translator
from wordtree.reports.render.document import GUTTER, WIDTH, Block, Card, Document, Facts, Figure, Heading, Row
from wordtree.reports.render.wording import key_note, key_of

_MARGIN = 60
_SHEET = WIDTH + 2 * _MARGIN
_A4 = (595.28, 841.89)
_PAGE = round(_SHEET * _A4[1] / _A4[0])
_FOOT = 76
_NAMES = 130
_CAPTION = Span("", 13, "faint")


def to_svg(document: Document, say: Translator, theme: str) -> str:
    canvas = Canvas(theme)
    y = _paint_page(canvas, document, list(document.blocks), say, is_first=True)
    return canvas.svg(_SHEET, y + _MARGIN, document.title, document.subtitle)


def to_pdf(document: Document, say: Translator, theme: str) -> bytes:
    pages, pictures = list(_pages(document, say)), []
    for number, blocks in enumerate(pages, 1):
        canvas = Canvas(theme)
        _paint_page(canvas, document, blocks, say, is_first=number == 1)
        canvas.text(_MARGIN, _PAGE - 40, _CAPTION._replace(text=document.title).within(WIDTH - 100))
        canvas.text(
            _SHEET - _MARGIN, _PAGE - 40, _CAPTION._replace(text=f"{number} / {len(pages)}"), anchor="end"
        )
        pictures.append(canvas.svg(_SHEET, _PAGE, document.title))
    return pdf.to_pdf(pictures, document.title, _A4)


def _pages(document: Document, say: Translator) -> Iterator[list[Block]]:
    """The blocks of each page. A heading stays with what follows it, and a major one needs room to get going."""
    blocks = list(document.blocks)
    heights = [_gap(block) + _paint_block(Canvas(), block) for block in blocks]
    page: list[Block] = []
    y = _MARGIN + _paint_title(Canvas(), document, say)
    for place, block in enumerate(blocks):
        following = 0 if not isinstance(block, Heading) else 3 if block.is_major else 1
        is_led = bool(page) and isinstance(page[-1], Heading)
        if page and not is_led and y + sum(heights[place : place + following + 1]) > _PAGE - _FOOT:
            yield page
            page, y = [], _MARGIN - _gap(block)
        page.append(block)
        y += heights[place]
    yield page


def _paint_page(
    canvas: Canvas, document: Document, blocks: list[Block], say: Translator, *, is_first: bool
) -> float:
    y: float = _MARGIN
    if is_first:
        with canvas.moved(_MARGIN, y):
            y += _paint_title(canvas, document, say)
    for place, block in enumerate(blocks):
        y += _gap(block) if place or is_first else 0
        with canvas.moved(_MARGIN, y):
            y += _paint_block(canvas, block)
    return y


def _gap(block: Block) -> float:
    if isinstance(block, Heading):
        return 48 if block.is_major else 32
    if isinstance(block, Row) and isinstance(block.items[0], Figure):
        return 14 if block.is_of_panels else 30
    return 20


def _paint_title(canvas: Canvas, document: Document, say: Translator) -> float:
    title = Span(document.title, 34, "text", 600)
    title = title._replace(size=max(26, min(34, int(34 * WIDTH / max(title.width, 1)))))
    y = _write(canvas, title.text, 0, -8, WIDTH, title, most=3, leading=1.22)
    y = _write(canvas, document.subtitle, 0, y + 4, WIDTH, Span("", 16, "faint"))
    x, y = 0.0, y + 24
    for ink, name in key_of(*document.legend, say):
        words = Span(name, 13, "plain").within(200)
        x, y = (0, y + 22) if x + words.width + 18 > WIDTH else (x, y)
        paint_legend(canvas, [(ink, words)], x, y)
        x += words.width + 38
    note = _CAPTION._replace(text=key_note(say))
    y += 22 * (x + note.width > WIDTH)
    canvas.text(WIDTH, y, note, anchor="end")
    return y + 10


def _paint_block(canvas: Canvas, block: Block) -> float:
    if isinstance(block, Heading):
        if block.is_major:
            canvas.rect(0, 0, WIDTH, 2, "text")
        style = Span("", 25 if block.is_major else 16, "text", 600)
        y = _write(canvas, block.text, 0, 10 * block.is_major, WIDTH, style, most=2)
        return _write(canvas, block.note, 0, y, WIDTH, _CAPTION._replace(size=14.5 if block.is_major else 13))
    if isinstance(block, Facts):
        y = -8
        for name, text in block.entries:
            _write(canvas, name, 0, y + 6, _NAMES - 10, Span("", 13.5, "text", 600))
            y = _write(canvas, text, _NAMES, y + 6, WIDTH - _NAMES, Span("", 13.5, "plain"))
        return y
    width = block.column_width
    # Charts in a row start level, however long their captions are.
    top = max(
        _paint_caption(Canvas(), item, width) if isinstance(item, Figure) else 0 for item in block.items
    )
    heights = []
    for place, item in enumerate(block.items):
        with canvas.moved(place * (width + GUTTER), 0):
            if isinstance(item, Card):
                heights.append(_paint_card(canvas, item, width))
            else:
                heights.append(_paint_figure(canvas, item, width, top))
    return max(heights)


def _paint_card(canvas: Canvas, card: Card, width: float) -> float:
    x = 16 if card.ink else 0
    y = _write(canvas, card.title, x, 0 if card.ink else 9, width - x, Span("", 16, "text", 600), most=3)
    y = _write(canvas, card.text, x, y + 2, width - x, Span("", 14.5, "plain"))
    y = _write(canvas, card.footer, x, y + 3, width - x, _CAPTION)
    if card.ink:
        canvas.rect(0, 3, 4, y - 4, card.ink, 2)
    else:
        canvas.rect(0, 0, width, 1, "rule")
    return y


def _paint_figure(canvas: Canvas, figure: Figure, width: float, top: float) -> float:
    own = _paint_caption(canvas, figure, width)
    if figure.paint is None:
        return own
    with canvas.moved(0, top + 10):
        return top + 10 + figure.paint(canvas, width)


def _paint_caption(canvas: Canvas, figure: Figure, width: float) -> float:
    y = _write(
        canvas, figure.title, 0, 0, width, Span("", 16 if figure.caption else 14.5, "text", 600), most=1
    )
    return _write(canvas, figure.caption, 0, y, width, _CAPTION)


def _write(
    canvas: Canvas,
    text: str,
    x: float,
    y: float,
    room: float,
    style: Span,
    most: int = 16,
    leading: float = 1.42,
) -> float:
    """Write a paragraph downwards from y, and give its foot."""
    words = [piece for word in printable(text).split(" ") if word for piece in _pieces(word, room, style)]
    lines = typeface.wrapped(" ".join(words), room, style.size, style.weight) if words else []
    if len(lines) > most:
        lines[most - 1 :] = [style._replace(text=" ".join(lines[most - 1 : most + 1])).within(room).text]
    for line in lines:
        canvas.text(x, y + style.size * (leading / 2 + 0.36), style._replace(text=line))
        y += style.size * leading
    return y


def _pieces(word: str, room: float, style: Span) -> list[str]:
    """A word in pieces that each fit a line. In Chinese or Thai a whole post may be one."""
    if style._replace(text=word).width <= room:
        return [word]
    size = max(int(room / (1.3 * style.size)), 1)
    return [word[start : start + size] for start in range(0, len(word), size)]
