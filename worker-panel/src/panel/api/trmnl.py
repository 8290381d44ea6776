"""TRMNL devices. Only its MAC address identifies a new one, so an admin admits it and its key goes out once."""

import re

from panel.api.displays import display_view, new_display
from panel.api.routes import Call, Routes
from panel.base.http.messages import NO_CONTENT, Problem, Response, json_response
from panel.base.times import iso
from panel.flows.displays import give_token
from panel.flows.panel import Panel
from panel.parts.displays.display import device_text
from panel.parts.displays.waiting import MOST_WAITING, Device

routes = Routes()


@routes.handle("setUpTrmnlDevice")
def set_up(panel: Panel, call: Call) -> Response:
    mac = _mac(call.headers.get("id", ""), "The ID header")
    display = panel.displays.with_mac(mac)
    if display and display.token_id is None:
        return json_response({"token": give_token(panel, display), "name": display.name, "message": "portgauge"})
    model, firmware = device_text(call.headers.get("model")), device_text(call.headers.get("fw-version"))
    if display:
        message = f"{mac} was given its key before. Remove its display on the dashboard, and admit it again."
    elif panel.waiting_devices.add(Device(mac, model, firmware, panel.now)):
        message = f"Admit {mac} under Displays on portgauge's dashboard, then press this device's button."
    else:
        message = f"{MOST_WAITING} devices are waiting already. Dismiss some on the dashboard to list {mac}."
    return json_response({"token": None, "name": None, "message": message})


@routes.handle("storeTrmnlLog")
def store_log(panel: Panel, call: Call) -> Response:
    errors = [entry.get("message") for entry in call.body["logs"] if entry.get("level", "error") in ("error", "fatal")]
    if errors and (display := panel.displays.with_token(call.caller.token_id)):
        display.note_error(errors[-1], panel.now)
        panel.displays.save(display)
    return NO_CONTENT


@routes.handle("listTrmnlDevices")
def list_waiting(panel: Panel, call: Call) -> Response:
    devices = [
        {"mac": each.mac, "model": each.model, "firmware": each.firmware, "seen_at": iso(each.seen_at)}
        for each in panel.waiting_devices.all()
    ]
    return json_response({"devices": devices})


@routes.handle("admitTrmnlDevice")
def admit(panel: Panel, call: Call) -> Response:
    """The device need not be waiting, so a list that strangers have filled keeps no one out."""
    mac = _mac(call.path["mac"], "path.mac")
    if admitted := panel.displays.with_mac(mac):
        raise Problem(409, f"{mac} is already the display {admitted.name}.")
    display = new_display(panel, call)
    display.mac = mac
    panel.displays.save(display)
    panel.waiting_devices.remove(mac)
    return json_response(display_view(panel, call, display), 201)


@routes.handle("dismissTrmnlDevice")
def dismiss(panel: Panel, call: Call) -> Response:
    mac = _mac(call.path["mac"], "path.mac")
    if not panel.waiting_devices.remove(mac):
        raise Problem(404, f"{mac} is not waiting.")
    return NO_CONTENT


def _mac(text: str, what: str) -> str:
    mac = text.strip().upper().replace("-", ":")
    if not re.fullmatch(r"([0-9A-F]{2}:){5}[0-9A-F]{2}", mac):
        raise Problem(422, f"{what} must be a MAC address, such as A0:B1:C2:D3:E4:F5.")
    return mac
