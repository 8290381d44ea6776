"""IBM Plex Sans Condensed: what the page embeds, and how wide text is in it."""

import base64
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "fonts"
MEDIUM, BOLD = 500, 700
# The names inside the files, since resvg knows a face by no other.
FAMILIES = {MEDIUM: "IBM Plex Sans Condensed Medium", BOLD: "IBM Plex Sans Condensed"}
# Letters that touch are harder to read than letters that stand a little apart.
ROUND_UP = 0.7
NOTICE = "IBM Plex: Copyright 2019 IBM Corp. SIL Open Font License 1.1, https://openfontlicense.org"


@dataclass(frozen=True)
class Face:
    size: int
    weight: int = MEDIUM

    def advances(self, text: str) -> list[int]:
        """For text that is `printable`. On whole pixels, a letter has the same strokes wherever it stands."""
        widths = letter_widths(self.weight)
        return [int(widths[letter] * self.size + ROUND_UP) for letter in text]

    def width(self, text: str) -> int:
        return sum(self.advances(text))


@cache
def letter_widths(weight: int) -> dict[str, float]:
    table: dict[str, dict[str, float]] = json.loads((FOLDER / "widths.json").read_text())
    return table[str(weight)]


@cache
def font_faces() -> str:
    """The CSS that embeds both weights."""
    return f"/* {NOTICE} */" + "".join(
        f'@font-face{{font-family:"{family}";font-weight:{weight};src:url(data:font/woff2;base64,{_base64(weight)})}}'
        for weight, family in FAMILIES.items()
    )


def _base64(weight: int) -> str:
    return base64.b64encode((FOLDER / f"{weight}.woff2").read_bytes()).decode()
