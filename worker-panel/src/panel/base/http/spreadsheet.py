import csv
import io
import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from panel.base.http.messages import Response

# Where a formula could begin: at a cell's start, or after what some locales take for the end of a cell.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


def csv_response(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    """What wasn't measured is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in (header, *rows))
    headers = {
        "Content-Type": "text/csv; charset=utf-8",
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}.csv",
    }
    body = text.getvalue()
    # Without the mark, Excel reads UTF-8 in the machine's own code page.
    return Response(200, body if body.isascii() else "\ufeff" + body, headers)


def _inert(cell: object) -> object:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
