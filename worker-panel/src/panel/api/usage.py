from panel.api.routes import Call, Routes
from panel.base.http.messages import Response, json_response
from panel.base.times import iso
from panel.flows.panel import Panel

routes = Routes()


@routes.handle("getUsage")
def get_usage(panel: Panel, call: Call) -> Response:
    quota = panel.quota
    meters = [
        {"name": each.name, "label": each.label, "used": each.used, "projected": each.projected, "limit": each.limit}
        for each in (*quota.daily_meters(), quota.storage_meter())
    ]
    return json_response(
        {
            "resets_at": iso(quota.resets_at),
            "plan": quota.plan,
            "history_paused": bool(panel.saving()),
            "meters": meters,
        }
    )
