"""A message as the request that each service documents. PagerDuty's, which has state, is in `pagerduty.py`."""

import hashlib
import hmac
import html
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from panel.base.compact import compact
from panel.base.http.messages import Outgoing
from panel.parts.alerts.channel import Channel
from panel.parts.alerts.message import Message
from panel.parts.alerts.stored import ALERT

USER_AGENT = {"User-Agent": "portgauge/1"}
SIGNING_KEY_PREFIX = "whsec_"

_SLACK_SECTION = 3000
_DISCORD_CONTENT = 2000
_DISCORD_SUPPRESS_EMBEDS = 1 << 2
_DISCORD_SUPPRESS_NOTIFICATIONS = 1 << 12
_NTFY_MESSAGE = 4096
_NTFY_TAGS = {"critical": "rotating_light", "resolved": "white_check_mark", "test": "wave"}
# By the severity that pages. A test's is `ok`. Priority 2 makes no sound.
_NTFY_PRIORITIES = {"critical": "5", "ok": "3", None: "2"}


def json_request(url: str, body: Any, headers: dict[str, str] | None = None) -> Outgoing:
    return Outgoing(url, USER_AGENT | {"Content-Type": "application/json"} | (headers or {}), compact(body))


def signing_key(secret: str) -> bytes:
    """Raises ValueError for one with the prefix and no base64 after it."""
    if secret.startswith(SIGNING_KEY_PREFIX):
        return b64decode(secret.removeprefix(SIGNING_KEY_PREFIX), validate=True)
    return secret.encode()


def _webhook(channel: Channel, message: Message, now: float) -> Outgoing:
    """Signed as https://www.standardwebhooks.com has it."""
    body = {
        "version": 1,
        "title": message.title,
        # Every name is in `alerts`.
        "text": message.text(4000, may_cut_names=True),
        "url": message.url,
        "page": message.paging_level is not None,
        "alerts": [ALERT.dump(alert) | {"url": Message([alert], channel.origin).url} for alert in message.alerts],
    }
    # The same when the same message is sent again.
    message_id = "msg_" + hashlib.sha256(compact(body).encode()).hexdigest()[:24]
    signed = f"{message_id}.{int(now)}.{compact(body)}".encode()
    signature = b64encode(hmac.digest(signing_key(channel.secret), signed, "sha256")).decode()
    headers = {"webhook-id": message_id, "webhook-timestamp": str(int(now)), "webhook-signature": f"v1,{signature}"}
    return json_request(channel.url, body, headers)


def _slack(channel: Channel, message: Message, now: float) -> Outgoing:
    def escape(text: str) -> str:
        return html.escape(text, quote=False)

    def section(text: str) -> dict[str, Any]:
        return {"type": "section", "text": {"type": "plain_text", "text": text, "emoji": False}}

    title = escape(message.title)
    link = {"type": "mrkdwn", "text": f"<{escape(message.url)}|Open in portgauge>", "verbatim": True}
    blocks = [
        section(title),
        section(message.text(_SLACK_SECTION, escape) or title),
        {"type": "context", "elements": [link]},
    ]
    # `text` is what a phone's notification shows.
    return json_request(channel.url, {"text": title, "mrkdwn": False, "blocks": blocks, "unfurl_links": False})


def _discord(channel: Channel, message: Message, now: float) -> Outgoing:
    def escape(text: str) -> str:
        return re.sub(r"[\\*_~`|<>\[\]#]|^-", r"\\\g<0>", text)

    head, link = f"**{escape(message.title)}**\n", f"\n<{message.url}>"
    content = head + message.text(_DISCORD_CONTENT - len((head + link).encode()), escape) + link
    # Without `wait`, Discord answers 204 even for a message that it then drops.
    url = urlsplit(channel.url)
    url = url._replace(query=urlencode(dict(parse_qsl(url.query)) | {"wait": "true"}))
    is_update = message.paging_level is None and message.level != "resolved"
    flags = _DISCORD_SUPPRESS_EMBEDS | _DISCORD_SUPPRESS_NOTIFICATIONS * is_update
    body = {"content": content, "allowed_mentions": {"parse": []}, "flags": flags}
    return json_request(url.geturl(), body, {"User-Agent": f"DiscordBot ({channel.origin}, 1)"})


def _ntfy(channel: Channel, message: Message, now: float) -> Outgoing:
    priority, tag = _NTFY_PRIORITIES.get(message.paging_level, "4"), _NTFY_TAGS.get(message.level, "warning")
    title, link = message.title, f"\n{message.url}"
    if not title.isascii() or "=?" in title:
        title = f"=?UTF-8?B?{b64encode(title.encode()).decode()}?="  # RFC 2047
    headers = USER_AGENT | {
        "Content-Type": "text/plain; charset=utf-8",
        "Title": title,
        "Priority": priority,
        # ntfy reads this first. The short name is also RFC 9218's, which Cloudflare and other proxies write themselves.
        "X-Priority": priority,
        "Tags": tag,
        "Click": message.url,
    }
    if channel.secret:
        headers["Authorization"] = f"Bearer {channel.secret}"
    return Outgoing(channel.url, headers, message.text(_NTFY_MESSAGE - 1 - len(link.encode())) + link)


def _heartbeat(channel: Channel, message: Message, now: float) -> Outgoing:
    return Outgoing(channel.url, USER_AGENT, None)


FORMATS: dict[str, Callable[[Channel, Message, float], Outgoing]] = {
    "webhook": _webhook,
    "slack": _slack,
    "discord": _discord,
    "ntfy": _ntfy,
    "heartbeat": _heartbeat,
}
