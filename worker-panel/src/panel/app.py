"""Joins the parts: answers a request, and does what is due when the alarm rings."""

import inspect
import math
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Protocol, cast
from urllib.parse import parse_qsl, urlsplit

from panel.access import sessions, tokens
from panel.access.guard import admit
from panel.alerts import api as alerts_api
from panel.alerts.courier import deliver_due
from panel.backup import api as backup_api
from panel.context import Panel
from panel.displays import api as displays_api
from panel.displays import showing, trmnl
from panel.displays.attendance import notice_stopped_displays
from panel.fleet import api as fleet_api
from panel.fleet import ingest
from panel.history import api as history_api
from panel.history.record import fold_fleet
from panel.http.body import parse_json, read_body
from panel.http.contract import find_operation
from panel.http.messages import Problem, Request, Response, json_response
from panel.http.rate import RateLimit
from panel.http.routes import Call, Routes
from panel.incidents import api as incidents_api
from panel.incidents.reminders import end_mutes, repeat_criticals, watch_channels
from panel.incidents.silence import notice_silence
from panel.quota import api as quota_api
from panel.quota.usage import save_tally
from panel.quota.watch import watch_quota
from panel.store.schema import NewerSchemaError, migrate
from panel.times import MINUTE
from panel.upkeep import sweep

routes = Routes()


@routes.handle("getHealth", rate_limited=False)
def get_health(panel: Panel, call: Call) -> Response:
    return json_response({"ok": True})


ROUTES = (
    routes,
    tokens.routes,
    sessions.routes,
    ingest.routes,
    fleet_api.routes,
    history_api.routes,
    incidents_api.routes,
    alerts_api.routes,
    backup_api.routes,
    quota_api.routes,
    displays_api.routes,
    showing.routes,
    trmnl.routes,
)

# Run in this order, each in a transaction of its own, at least once a minute.
CHECKS: tuple[Callable[[Panel], None], ...] = (
    notice_silence,
    notice_stopped_displays,
    end_mutes,
    repeat_criticals,
    watch_channels,
    fold_fleet,
    sweep,
    watch_quota,
    save_tally,
)

# What is due within this shares one alarm.
_SOONEST_S = 0.5
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


@contextmanager
def _logging_failure() -> Iterator[None]:
    try:
        yield
    except Exception:
        traceback.print_exc()


class Alarm(Protocol):
    async def get(self) -> float | None: ...
    async def set(self, due: float) -> None: ...


class App:
    def __init__(self, panel: Panel, alarm: Alarm) -> None:
        self.panel = panel
        self._alarm = alarm
        self._routes = {operation_id: route for table in ROUTES for operation_id, route in table.items()}
        self._rate = RateLimit("requests from one caller", per_second=50, burst=1000)
        self._migrated = False
        self._alarm_due: float | None = None

    async def handle(self, request: Request) -> Response:
        self.panel.requests += 1
        try:
            self._open()
            response = await self._dispatch(request)
            # With the day's writes spent, the fleet can still be read.
            with _logging_failure():
                await self._set_alarm()
        except Problem as problem:
            response = problem.response()
        except Exception:
            traceback.print_exc()
            response = Problem(500, "The panel failed. Its log says why.").response()
        return Response(response.status, response.body, _HEADERS | response.headers)

    async def wake(self) -> None:
        """One step's failure stops neither the others nor the next alarm: Cloudflare would retry only six times."""
        self.panel.requests += 1
        self._open()
        self._alarm_due = math.inf
        for check in CHECKS:
            with _logging_failure():
                self.panel.transaction(partial(check, self.panel))
        with _logging_failure():
            await deliver_due(self.panel)
        await self._set_alarm()

    def _open(self) -> None:
        if not self._migrated:
            try:
                self.panel.transaction(lambda: migrate(self.panel.db))
            except NewerSchemaError as error:
                raise Problem(503, str(error)) from error
            self._migrated = True

    async def _dispatch(self, request: Request) -> Response:
        panel, url = self.panel, urlsplit(request.url)
        operation, path = find_operation(request.method, url.path)
        route = self._routes.get(operation.id)
        if not route:
            raise Problem(404, "The panel doesn't serve this route.")
        panel.now = panel.clock()
        caller = admit(panel, request, operation)
        if route.rate_limited:
            self._rate.spend(
                caller.session_id or caller.token_hash or request.headers.get("cf-connecting-ip", ""), panel.now
            )
        body, raw = None, b""
        if operation.body:
            raw = await read_body(request, route.body_limit)
            body = parse_json(raw)
            if not route.checks_body:
                operation.body_validator.check(body)
        call = Call(
            request,
            caller,
            origin=f"{url.scheme}://{url.netloc}",
            path=operation.read_parameters("path", path),
            query=operation.read_parameters("query", dict(parse_qsl(url.query, keep_blank_values=True))),
            body=body,
            body_size=len(raw),
        )
        if inspect.iscoroutinefunction(route.handler):
            return await cast(Awaitable[Response], route.handler(panel, call))
        return cast(Response, panel.transaction(lambda: route.handler(panel, call)))

    async def _set_alarm(self) -> None:
        """Moves the alarm only ever earlier, since setting it is a billed write."""
        panel = self.panel
        if self._alarm_due is None:
            self._alarm_due = await self._alarm.get() or math.inf
        if self._alarm_due < panel.now - MINUTE:
            # It was lost, as one is whose retries all failed.
            self._alarm_due = math.inf
            panel.wake_at(panel.now)
        panel.wake_at(panel.now + MINUTE)
        due, panel.due = max(panel.due, panel.now + _SOONEST_S), math.inf
        if due + _SOONEST_S < self._alarm_due:
            await self._alarm.set(due)
            self._alarm_due = due
            panel.db.rows_written += 1
