import re
import secrets
from base64 import b64encode
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from panel.access.tokens import new_id
from panel.alerts import pagerduty
from panel.alerts.channel import Channel, channels, save_channel
from panel.alerts.courier import resume, send_test
from panel.alerts.formats import SIGNING_KEY_PREFIX, signing_key
from panel.alerts.outbox import remove, waiting
from panel.context import Panel
from panel.http.messages import NO_CONTENT, Problem, Response, json_response
from panel.http.routes import Call, Routes
from panel.http.urls import is_web_url
from panel.times import optional_iso

# An alarm may make 50 requests on the free plan.
MAX_CHANNELS = 40

routes = Routes()

_SHOWN = ("name", "min_severity", "hosts", "drills", "displays")
_VISIBLE_ASCII = re.compile("[!-~]*")


def _view(panel: Panel, channel: Channel) -> dict[str, Any]:
    return {name: getattr(channel, name) for name in ("id", "kind", *_SHOWN, "error")} | {
        "url_host": urlsplit(channel.url).netloc,
        "waiting": len(waiting(panel, channel)),
        "delivered_at": optional_iso(channel.delivered_at),
    }


def _named_channel(panel: Panel, call: Call) -> Channel:
    channel = channels(panel).get(call.path["id"])
    if not channel:
        raise Problem(404, "There is no channel with that id.")
    return channel


def _apply(panel: Panel, before: Channel, call: Call) -> Channel:
    # What is pasted often comes with a space or a line's end.
    pasted = {name: call.body[name].strip() for name in ("url", "secret") if name in call.body}
    shown = {name: call.body[name] for name in _SHOWN if name in call.body}
    channel = replace(before, origin=call.origin, **shown, **pasted)
    if channel.kind == "pagerduty":
        channel.url = channel.url or pagerduty.URL
    if not channel.hosts.strip(" ,"):
        raise Problem(422, "body.hosts would match no host. Use * for all.")
    _check_url(channel)
    _check_secret(channel)
    resume(panel, channel)
    save_channel(panel, channel)
    return channel


def _check_url(channel: Channel) -> None:
    if not (is_web_url(channel.url) and channel.url.isascii()):
        raise Problem(422, "body.url must be an http or https URL, in ASCII and without spaces.")
    url = urlsplit(channel.url)
    if "@" in url.netloc:
        raise Problem(422, "body.url can't hold a user or a password. For ntfy, give an access token as the secret.")
    if channel.kind == "ntfy" and not url.path.strip("/"):
        raise Problem(422, "body.url must end with the topic, as in https://ntfy.sh/TOPIC.")


def _check_secret(channel: Channel) -> None:
    if channel.kind == "pagerduty" and not channel.secret:
        raise Problem(422, "body.secret must be the routing key of an Events API v2 integration.")
    if channel.kind == "ntfy" and not _VISIBLE_ASCII.fullmatch(channel.secret):
        raise Problem(422, "body.secret must be an access token, in ASCII and without spaces.")
    if channel.kind == "webhook":
        try:
            is_valid = bool(signing_key(channel.secret))
        except ValueError:
            is_valid = False
        if not is_valid:
            raise Problem(422, f"body.secret must be a signing key: any text, or {SIGNING_KEY_PREFIX} and base64.")


@routes.handle("listChannels")
def list_channels(panel: Panel, call: Call) -> Response:
    return json_response({"channels": [_view(panel, channel) for channel in channels(panel).values()]})


@routes.handle("createChannel")
def create_channel(panel: Panel, call: Call) -> Response:
    if len(channels(panel)) >= MAX_CHANNELS:
        raise Problem(409, f"There are {MAX_CHANNELS} channels, which is the limit.")
    channel, shown_once = Channel(new_id(), call.body["kind"], panel.now), {}
    if channel.kind == "pagerduty":
        channel = replace(channel, min_severity="critical", drills=False, displays=False)
    if channel.kind == "webhook" and not call.body.get("secret"):
        shown_once["secret"] = call.body["secret"] = SIGNING_KEY_PREFIX + b64encode(secrets.token_bytes(24)).decode()
    return json_response(_view(panel, _apply(panel, channel, call)) | shown_once, 201)


@routes.handle("updateChannel")
def update_channel(panel: Panel, call: Call) -> Response:
    return json_response(_view(panel, _apply(panel, _named_channel(panel, call), call)))


@routes.handle("deleteChannel")
def delete_channel(panel: Panel, call: Call) -> Response:
    channel = _named_channel(panel, call)
    remove(panel, channel, waiting(panel, channel))
    panel.db.run("DELETE FROM channels WHERE id = ?", channel.id)
    del channels(panel)[channel.id]
    return NO_CONTENT


@routes.handle("testChannel")
async def test_channel(panel: Panel, call: Call) -> Response:
    error = await send_test(panel, replace(_named_channel(panel, call), origin=call.origin))
    return json_response({"delivered": error is None, "error": error})
