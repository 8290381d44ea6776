from typing import Any

from panel.api.routes import Call, Routes
from panel.base.http.messages import NO_CONTENT, Problem, Response, json_response
from panel.base.times import iso
from panel.flows.panel import Panel
from panel.parts.access.tokens import Token

routes = Routes()


@routes.handle("listTokens")
def list_tokens(panel: Panel, call: Call) -> Response:
    return json_response({"tokens": [_view(token) for token in panel.tokens.all()]})


@routes.handle("createToken")
def create_token(panel: Panel, call: Call) -> Response:
    name, role, host = call.body["name"], call.body["role"], call.body.get("host")
    if host is not None and role != "collector":
        raise Problem(422, "body.host is only for a collector's token.")
    token, secret = panel.tokens.issue(name, role, host)
    return json_response(_view(token) | {"token": secret}, 201)


@routes.handle("revokeToken")
def revoke_token(panel: Panel, call: Call) -> Response:
    if not panel.tokens.revoke(call.path["id"]):
        raise Problem(404, "There is no token with that id.")
    return NO_CONTENT


def _view(token: Token) -> dict[str, Any]:
    return {
        "id": token.id,
        "name": token.name,
        "role": token.role,
        "host": token.host,
        "created_at": iso(token.created_at),
    }
