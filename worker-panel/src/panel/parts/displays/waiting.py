"""The TRMNL devices that have asked to be set up, and wait for an admin."""

from dataclasses import dataclass

from panel.base.database import Database
from panel.base.stored import Form
from panel.base.times import DAY, HOUR, Clock

# Anyone can ask to be set up, so these bound what strangers can make the panel write.
MOST_WAITING = 20
WAIT_S = DAY
NOTE_EVERY_S = HOUR


@dataclass(frozen=True)
class Device:
    mac: str
    model: str | None
    firmware: str | None
    seen_at: float


_ROW = Form(Device, mac="mac", model="model", firmware="firmware", seen_at="seen_at")


class WaitingDevices:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def all(self) -> list[Device]:
        sql = "SELECT * FROM trmnl_waiting WHERE seen_at >= ? ORDER BY seen_at DESC"
        return [_ROW.load(row) for row in self._db.rows(sql, self._clock.now - WAIT_S)]

    def add(self, device: Device) -> bool:
        """False if the list is full."""
        seen_at = {each.mac: each.seen_at for each in self.all()}
        if device.mac not in seen_at and len(seen_at) >= MOST_WAITING:
            return False
        if device.seen_at - seen_at.get(device.mac, 0) >= NOTE_EVERY_S:
            self._db.run("DELETE FROM trmnl_waiting WHERE seen_at < ? OR mac = ?", device.seen_at - WAIT_S, device.mac)
            self._db.insert("trmnl_waiting", **_ROW.dump(device))
        return True

    def remove(self, mac: str) -> bool:
        return bool(self._db.rows("DELETE FROM trmnl_waiting WHERE mac = ? RETURNING mac", mac))
