"""Rebuild the bundled subsets and their table of widths: python -m wordtree.draw.fonts.build FOLDER_OF_INTER"""

import json
import sys
from pathlib import Path

from fontTools import subset

from wordtree.draw.typeface import FOLDER, SUBSETS, WEIGHTS


def _save(source: Path, codes: list[int], target: Path) -> dict[str, int]:
    """Write a subset with no kerning or ligatures, so that widths simply add up. Gives them in 1/10,000 em."""
    options = subset.Options(
        layout_features=["ccmp", "mark"], hinting=False, desubroutinize=True, name_IDs=["*"]
    )
    options.flavor = "woff2" if target.suffix == ".woff2" else None
    font = subset.load_font(source, options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=codes)
    subsetter.subset(font)
    subset.save_font(font, target, options)
    em = font["head"].unitsPerEm
    return {
        chr(code): round(font["hmtx"][glyph][0] * 10_000 / em) for code, glyph in font.getBestCmap().items()
    }


def main(folder: Path) -> None:
    codes = {
        name: [code for low, high in spans for code in range(low, high + 1)]
        for name, spans in SUBSETS.items()
    }
    widths = {}
    for weight, style in WEIGHTS.items():
        source = folder / f"Inter-{style}.otf"
        for name in SUBSETS:
            _save(source, codes[name], FOLDER / f"inter-{name}-{weight}.woff2")
        widths[weight] = _save(
            source, [code for each in codes.values() for code in each], FOLDER / f"inter-{weight}.otf"
        )
    (FOLDER / "widths.json").write_text(json.dumps(widths, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
