from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from panel.base.http.body import KIB
from panel.base.http.messages import Request, Response
from panel.flows.panel import Panel
from panel.parts.access.caller import Caller


@dataclass(frozen=True)
class Call:
    """A request that the contract allows."""

    request: Request
    caller: Caller
    origin: str
    path: dict[str, Any]
    query: dict[str, Any]
    body: Any
    body_size: int

    @property
    def headers(self) -> dict[str, str]:
        return self.request.headers


# A plain function runs in one transaction. A coroutine makes its own, between its waits.
Handler = Callable[[Panel, Call], Response | Awaitable[Response]]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Route:
    handler: Handler
    body_limit: int
    # Its handler checks the body's schema itself.
    checks_body: bool
    # It counts against its caller's rate.
    rate_limited: bool


class Routes(dict[str, Route]):
    """Handlers, by their `operationId` in api/openapi.yaml."""

    def handle(
        self, operation_id: str, body_limit: int = 16 * KIB, checks_body: bool = False, rate_limited: bool = True
    ) -> Callable[[H], H]:
        def register(handler: H) -> H:
            self[operation_id] = Route(handler, body_limit, checks_body, rate_limited)
            return handler

        return register
