from panel.api.routes import Call, Routes
from panel.base.http.body import decoded_chunks
from panel.base.http.messages import Response, json_response
from panel.base.times import iso
from panel.flows.backup.export import export
from panel.flows.backup.restore import restore
from panel.flows.panel import Panel

routes = Routes()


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
