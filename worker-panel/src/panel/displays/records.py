"""The stored displays."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from panel.compact import compact
from panel.context import Panel
from panel.displays.settings import Settings
from panel.http.messages import Problem
from panel.store.database import Row


@dataclass
class Display:
    name: str
    settings: Settings
    token_id: str | None = None
    # A TRMNL device's. Until it has collected its key, `token_id` is `None`.
    mac: str | None = None
    fetched_at: float | None = None
    overdue_at: float | None = None
    firmware: str | None = None
    signal_dbm: int | None = None
    battery_millivolts: int | None = None
    last_error: str | None = None
    last_error_at: float | None = None

    def overdue(self, now: float) -> bool:
        return self.overdue_at is not None and now >= self.overdue_at


def every_display(panel: Panel) -> list[Display]:
    return [_display(row) for row in panel.db.rows("SELECT * FROM displays ORDER BY name")]


def find_display(panel: Panel, **where: str | None) -> Display | None:
    """By one of `name`, `token_id` and `mac`."""
    ((column, value),) = where.items()
    row = panel.db.row(f"SELECT * FROM displays WHERE {column} = ?", value)
    return _display(row) if row else None


def display_named(panel: Panel, name: str) -> Display:
    display = find_display(panel, name=name)
    if display is None:
        raise Problem(404, f"There is no display named {name}.")
    return display


def new_display(panel: Panel, body: dict[str, Any]) -> Display:
    """From an admin's request; not yet saved."""
    if find_display(panel, name=body["name"]):
        raise Problem(409, f"There is already a display named {body['name']}.")
    return Display(body["name"], Settings().changed(body))


def save_display(panel: Panel, display: Display) -> None:
    state = asdict(display)
    columns = [state.pop(column) for column in ("name", "token_id", "mac")]
    panel.db.run("INSERT OR REPLACE INTO displays VALUES (?, ?, ?, ?)", *columns, compact(state))


def _display(row: Row) -> Display:
    state = json.loads(row["state"])
    return Display(row["name"], Settings(**state.pop("settings")), row["token_id"], row["mac"], **state)
