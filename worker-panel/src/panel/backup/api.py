from panel.context import Panel
from panel.http.body import decoded_chunks
from panel.http.messages import Response, json_response
from panel.http.routes import Call, Routes
from panel.store.export import export
from panel.store.restore import restore
from panel.store.usage import usage_view
from panel.times import iso

routes = Routes()


@routes.handle("getUsage")
def get_usage(panel: Panel, call: Call) -> Response:
    return json_response(usage_view(panel))


@routes.handle("exportFleet")
def export_fleet(panel: Panel, call: Call) -> Response:
    headers = {
        "Content-Type": "application/x-ndjson",
        "Content-Disposition": f'attachment; filename="portgauge-{iso(panel.now)[:10]}.ndjson"',
    }
    return Response(200, export(panel), headers)


@routes.handle("importFleet")
async def import_fleet(panel: Panel, call: Call) -> Response:
    progress = await restore(panel, decoded_chunks(call.request), call.query["part"], call.query["more"] == "true")
    return json_response({"rows": progress.rows}, 200 if progress.is_whole else 202)
