from panel.context import Panel
from panel.http.messages import Response, json_response
from panel.http.routes import Call, Routes
from panel.quota.usage import daily_meters, history_paused, storage_meter
from panel.times import DAY, floor, iso

routes = Routes()


@routes.handle("getUsage")
def get_usage(panel: Panel, call: Call) -> Response:
    return json_response(
        {
            "resets_at": iso(floor(panel.now, DAY) + DAY),
            "plan": panel.settings.plan,
            "history_paused": history_paused(panel),
            "meters": [vars(meter) for meter in (*daily_meters(panel), storage_meter(panel))],
        }
    )
