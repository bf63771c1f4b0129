"""An evaluation for people: its confusion matrix and calibration as a picture, and all of it as text."""

from collections.abc import Sequence

from click import style
from wcwidth import wcswidth

from wordtree.draw.canvas import Canvas, Span, printable
from wordtree.languages.translator import Translator
from wordtree.options import Look
from wordtree.sentiment import SENTIMENTS
from wordtree.sentiment.custom.evaluation import Evaluation

_MARGIN, _GAP = 24, 48
_NAME, _LONGEST_NAME = 13, 130
_CELL_HEIGHT, _PLOT = 46, 190
_TEXT_NAME, _TEXT_POST = 14, 160


def label_words(label: str, say: Translator) -> str:
    """A sentiment in the reader's language. A category is the user's own word."""
    return say(label) if label in SENTIMENTS else label


def figures_of(result: Evaluation, say: Translator) -> list[tuple[str, str]]:
    shares = {
        say("Accuracy"): result.accuracy,
        say("Macro recall"): result.macro_recall,
        say("Macro F1"): result.macro_f1,
    }
    return [(name, f"{say.number(100 * share, 1)}%") for name, share in shares.items()]


def evaluation_svg(result: Evaluation, look: Look) -> str:
    say, canvas = Translator(look.locale), Canvas(look.theme)
    facts = [say("{n} post|{n} posts", n=len(result)), *map(" ".join, figures_of(result, say))]
    title = Span(look.title or say("Confusion matrix"), 22, weight=600)
    summary = Span(" · ".join(facts), 14, "plain")
    with canvas.moved(_MARGIN, 88):
        width, height = paint_confusion(canvas, result, say)
    with canvas.moved(_MARGIN + width + _GAP, 88):
        more, other_height = paint_calibration(canvas, result, say)
    width = max(width + _GAP + more, summary.width)
    canvas.text(_MARGIN, 42, title.within(width))
    canvas.text(_MARGIN, 66, summary)
    return canvas.svg(width + 2 * _MARGIN, 88 + max(height, other_height) + _MARGIN, title.text, summary.text)


def paint_confusion(canvas: Canvas, result: Evaluation, say: Translator) -> tuple[float, float]:
    """A row for each true label, shaded by where its posts went. Gives the width and the height."""
    rows, columns = (
        [Span(label_words(label, say), _NAME).within(_LONGEST_NAME) for label in labels]
        for labels in (result.labels, result.answers)
    )
    corner = Span(say("Labelled"), 12, "faint")
    left, top = max(span.width for span in (*rows, corner)) + 12, 46
    cell = max(64, *(span.width + 12 for span in columns))
    canvas.text(left + cell * len(columns) / 2, 14, Span(say("The model said"), 12, "faint"), anchor="middle")
    canvas.text(left - 12, top - 10, corner, anchor="end")
    for place, name in enumerate(columns):
        canvas.text(left + cell * (place + 0.5), top - 10, name, anchor="middle")
    for row, (name, counts) in enumerate(zip(rows, result.confusion.tolist(), strict=True)):
        y = top + row * _CELL_HEIGHT
        canvas.text(left - 12, y + 27, name, anchor="end")
        for column, count in enumerate(counts):
            x, right = left + column * cell, result.answers[column] == result.labels[row]
            box = f"M{x + 1:.1f} {y + 1}h{cell - 2:.1f}v{_CELL_HEIGHT - 2}h{2 - cell:.1f}z"
            ink = "neutral" if not count else "green" if right else "amber"
            canvas.shape(box, ink, round(0.08 + 0.36 * count / sum(counts), 2))
            figure = Span(say.number(count), 15, "text" if count else "faint", 600 if right else 400)
            canvas.text(x + cell / 2, y + (21 if count else 28), figure, anchor="middle")
            if count:
                canvas.text(
                    x + cell / 2, y + 36, Span(say.share(count, sum(counts)), 11, "plain"), anchor="middle"
                )
    return left + cell * len(columns), top + _CELL_HEIGHT * len(rows)


def paint_calibration(canvas: Canvas, result: Evaluation, say: Translator) -> tuple[float, float]:
    """How often it was right at each confidence. Dots on the diagonal are honest, and larger ones hold more posts."""
    left, top = 40, 28
    canvas.text(0, 14, Span(say("How often it was right"), 12, "faint"))
    for share in (0, 0.5, 1):
        tick, y = Span(f"{share:.0%}", 11, "faint"), top + _PLOT * (1 - share)
        canvas.line(f"M{left} {y}h{_PLOT}", "rule")
        canvas.text(left - 8, y + 4, tick, anchor="end")
        canvas.text(left + _PLOT * share, top + _PLOT + 20, tick, anchor="middle")
    canvas.line(f"M{left} {top + _PLOT}l{_PLOT} {-_PLOT}", "faint", dashed=True)
    for band in result.calibration:
        x, y = left + _PLOT * band["confidence"], top + _PLOT * (1 - band["accuracy"])
        radius = 2.5 + 7 * (band["posts"] / len(result)) ** 0.5
        words = say(
            "{sure} sure, {right} right, {n} post|{sure} sure, {right} right, {n} posts",
            sure=f"{band['confidence']:.0%}",
            right=f"{band['accuracy']:.0%}",
            n=band["posts"],
        )
        with canvas.group(tooltip=words):
            canvas.rect(x - radius, y - radius, 2 * radius, 2 * radius, "positive", round(radius, 1))
    canvas.text(left + _PLOT / 2, top + _PLOT + 38, Span(say("Confidence"), 12, "faint"), anchor="middle")
    return left + _PLOT + 18, top + _PLOT + 44


def evaluation_text(result: Evaluation, how: str, mistakes: int) -> str:
    """With colour codes."""
    matrix = [["", *result.answers, "recall", "precision", "F1"]]
    for label, counts in zip(result.labels, result.confusion.tolist(), strict=True):
        shares = (result.by_label[label][name] for name in ("recall", "precision", "f1"))
        matrix.append([label, *(f"{count:,}" for count in counts), *(f"{share:.1%}" for share in shares)])
    bands = [["confidence", "posts", "right"]] + [
        [f"{band['from']:.0%} to {band['to']:.0%}", f"{band['posts']:,}", f"{band['accuracy']:.1%}"]
        for band in result.calibration
    ]
    worst = [
        f"{each['confidence']:4.0%} {_cut(each['predicted'], 30)}, labelled {_cut(each['label'], 30)}: "
        + _cut(each["text"], _TEXT_POST)
        for each in result.mistakes(mistakes)
    ]
    sections = {
        printable(how): _aligned(figures_of(result, Translator())),
        "Confusion matrix: a row for each true label, a column for what the model said": _aligned(matrix),
        f"Calibration: confidence is {100 * result.calibration_error:.1f} points from accuracy on average": _aligned(
            bands
        ),
        "Worst mistakes": worst,
    }
    return "\n\n".join(
        "\n  ".join([style(heading, bold=True), *lines]) for heading, lines in sections.items() if lines
    )


def _cut(text: str, most: int) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    cells = [[_cut(cell, _TEXT_NAME) for cell in row] for row in table]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    gaps = [
        [" " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)] for row in cells
    ]
    return [
        "  ".join([row[0] + gap[0], *map(str.__add__, gap[1:], row[1:])])
        for row, gap in zip(cells, gaps, strict=True)
    ]
