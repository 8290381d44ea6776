"""Reads a request's body, within limits."""

import json
import math
import re
import zlib
from array import array
from collections.abc import AsyncIterator
from itertools import accumulate
from typing import Any

from panel.base.http.messages import Problem, Request

KIB = 1024
MIB = 1024 * KIB
MAX_NESTING = 32
# Parsed, `{}` takes 30 times its size. The largest batch of real reports has half as many of each.
MAX_CONTAINERS = 100_000
MAX_VALUES = 600_000

_INFLATED_CHUNK = 256 * KIB
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b'[{]},"'))
_SUSPECT_ESCAPE = re.compile(rb"\\u(?:[dD][89a-fA-F]|0000)")


def too_large(what: str, limit: int) -> Problem:
    size = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // KIB} KiB"
    return Problem(413, f"{what} is larger than the limit of {size}.")


async def read_body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in decoded_chunks(request, limit):
        body += chunk
        if len(body) > limit:
            raise too_large("The body", limit)
    return bytes(body)


async def decoded_chunks(request: Request, limit: float = math.inf) -> AsyncIterator[bytes]:
    """The body, inflated piece by piece if it is gzipped. `limit` bounds it as sent."""
    encoding = request.headers.get("content-encoding", "identity").strip().lower()
    if encoding not in ("identity", "gzip"):
        raise Problem(415, "Content-Encoding must be gzip, or absent.")
    length = request.headers.get("content-length", "")
    if length.isdecimal() and int(length) > limit:
        raise too_large("The body", int(limit))
    inflater = zlib.decompressobj(wbits=31) if encoding == "gzip" else None
    received = 0
    async for chunk in request.chunks:
        received += len(chunk)
        if received > limit:
            raise too_large("The body", int(limit))
        if not inflater:
            yield chunk
            continue
        try:
            while piece := inflater.decompress(chunk, _INFLATED_CHUNK):
                chunk = inflater.unconsumed_tail
                yield piece
        except zlib.error as error:
            raise Problem(400, "The body is not valid gzip.") from error
        if inflater.unused_data:
            raise Problem(400, "The body goes on after its gzip data.")
    if inflater and not inflater.eof:
        raise Problem(400, "The body's gzip data is cut short.")


def parse_json(body: bytes) -> Any:
    check_shape(body)
    try:
        return _decoder.decode(_repair_text(body).decode("utf-8-sig"))
    except ValueError as error:
        raise Problem(400, f"The body is not valid JSON: {error}.") from error


def check_shape(body: bytes, max_nesting: int = MAX_NESTING) -> None:
    """Refuses JSON that would overflow WebAssembly's stack, or take too much memory, before it is parsed."""
    # All but the punctuation goes first, which leaves most strings empty and so spares an object for each.
    marks = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_PUNCTUATION).replace(b'""', b"")
    too_many = Problem(413, f"The body holds over {MAX_CONTAINERS:,} objects and lists, or over {MAX_VALUES:,} values.")
    if marks.count(b'"') > MAX_VALUES:
        raise too_many
    outside_strings = b"".join(marks.split(b'"')[::2])
    steps = outside_strings.translate(_DEPTH_STEPS, b",")
    if max(accumulate(array("b", steps[: 2 * MAX_CONTAINERS])), default=0) > max_nesting:
        raise Problem(400, f"The body is nested deeper than the limit of {max_nesting} levels.")
    if len(steps) > 2 * MAX_CONTAINERS or len(outside_strings) - len(steps) > MAX_VALUES:
        raise too_many


def _repair_text(body: bytes) -> bytes:
    """Replaces escaped NULs and lone surrogates, which SQLite would not keep, with U+FFFD."""
    if not _SUSPECT_ESCAPE.search(body):
        return body
    escapes = rb"\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w|u0000)|.)"
    return re.sub(escapes, lambda match: rb"\ufffd" if match[1] else match[0], body)


def _number(text: str) -> float:
    """JSON Schema takes 60.0 for an integer, so it becomes one."""
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text[:20]} is not a finite number")
    return int(number) if number.is_integer() and abs(number) <= 2**64 else number


_decoder = json.JSONDecoder(parse_float=_number, parse_constant=_number)
