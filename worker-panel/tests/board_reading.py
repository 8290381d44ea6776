"""Reads a board back, as a person would."""

from dataclasses import dataclass
from xml.etree import ElementTree

from panel.parts.board.font import Face


@dataclass
class Text:
    words: str
    left: int
    right: int
    top: float
    bottom: float


def texts(page):
    """It must be well-formed XML, or resvg could not draw it."""
    svg = ElementTree.fromstring(page[page.index("<svg") :])
    found = []
    for text in svg.iterfind("{*}text"):
        face = Face(int(text.get("font-size")), int(text.get("font-weight")))
        left, baseline = int(text.get("x").split()[0]), int(text.get("y"))
        found.append(Text(text.text, left, left + face.width(text.text), baseline - 0.7 * face.size, baseline))
    return found


def board(api, display=None, **options):
    """Its words, the headline first."""
    answer = api.call("GET", "/api/v1/board" + (f"?display={display}" if display else ""), **options)
    assert answer.status == 200, answer.text
    return [text.words for text in texts(answer.text)]
