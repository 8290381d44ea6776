"""Makes a request to a channel, and reads from its reply what went wrong."""

import re
from email.utils import parsedate_to_datetime

from panel.base.http.messages import Outgoing, Send
from panel.parts.alerts.channel import Channel, Failure
from panel.parts.alerts.message import plain

_MESSAGE_REFUSED = (400, 413, 422)


async def call(send: Send, channel: Channel, request: Outgoing, now: float) -> Failure | None:
    try:
        reply = await send(request)
    except OSError as error:
        return Failure(str(error))
    if 200 <= reply.status < 300:
        return None
    text = "a redirect, which is not followed" if 300 <= reply.status < 400 else _without_secrets(channel, reply.text)
    cause = f"HTTP {reply.status}: {text}".removesuffix(": ")
    return Failure(cause, reply.status in _MESSAGE_REFUSED, _seconds(reply.retry_after, now))


def _without_secrets(channel: Channel, text: str) -> str:
    """A server's error may quote the request."""
    _, _, _, *rest = channel.url.split("/", 3)
    for secret in sorted([channel.secret, *re.split("[/?&=]", "".join(rest))], key=len, reverse=True):
        if len(secret) >= 4:
            text = text.replace(secret, "…")
    return plain(text, 200)


def _seconds(retry_after: str | None, now: float) -> float:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after or "0"):
        return float(retry_after or 0)
    try:
        return parsedate_to_datetime(retry_after or "").timestamp() - now
    except ValueError:
        return 0
