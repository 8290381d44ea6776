from panel.backup.export import export
from panel.backup.restore import restore
from panel.context import Panel
from panel.http.body import decoded_chunks
from panel.http.messages import Response, json_response
from panel.http.routes import Call, Routes
from panel.times import iso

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
