-- Times are seconds since 1970. Every index entry is a billed write, so there are few.

CREATE TABLE tokens (
  hash TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  host TEXT,
  created_at REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE invitations (
  hash TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  expires_at REAL NOT NULL,
  token_hash TEXT NOT NULL -- of the token behind it, without which it is void
) WITHOUT ROWID;

CREATE TABLE sessions (
  hash TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  created_at REAL NOT NULL,
  expires_at REAL NOT NULL,
  token_hash TEXT NOT NULL
) WITHOUT ROWID;

-- The one row that a report writes. The large columns come last, so that the others are read without them.
CREATE TABLE hosts (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  retired_at REAL,
  state TEXT NOT NULL, -- JSON: fleet/host.py
  report TEXT NOT NULL, -- JSON: the latest
  open_hour TEXT NOT NULL -- lines: history/store.py
);
CREATE INDEX hosts_in_fleet ON hosts (id) WHERE retired_at IS NULL;

-- `key` joins a period and a series, and `samples` are packed lines: history/store.py.
CREATE TABLE history_minutes (key INTEGER PRIMARY KEY, samples TEXT NOT NULL);
CREATE TABLE history_hours (key INTEGER PRIMARY KEY, samples TEXT NOT NULL);

CREATE TABLE incidents (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  host TEXT,
  resolved_at REAL,
  state TEXT NOT NULL -- JSON: incidents/incident.py
);
CREATE INDEX incidents_by_host ON incidents (host);
CREATE INDEX incidents_by_end ON incidents (resolved_at);

CREATE TABLE channels (
  id TEXT PRIMARY KEY,
  state TEXT NOT NULL -- JSON: alerts/channel.py
) WITHOUT ROWID;

CREATE TABLE outbox (
  id INTEGER PRIMARY KEY,
  channel TEXT NOT NULL,
  queued_at REAL NOT NULL,
  alert TEXT NOT NULL -- JSON: alerts/alert.py
);

CREATE TABLE displays (
  name TEXT PRIMARY KEY,
  token_id TEXT,
  mac TEXT,
  state TEXT NOT NULL -- JSON: displays/records.py
) WITHOUT ROWID;

CREATE TABLE trmnl_waiting (mac TEXT PRIMARY KEY, model TEXT, firmware TEXT, seen_at REAL NOT NULL) WITHOUT ROWID;

-- The board that each view shows now: board/editions.py.
CREATE TABLE board_editions (
  view TEXT PRIMARY KEY,
  gist TEXT NOT NULL,
  made_at REAL NOT NULL,
  stale_at REAL NOT NULL,
  svg TEXT NOT NULL
) WITHOUT ROWID;
