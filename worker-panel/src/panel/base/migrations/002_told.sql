-- What each channel has been told of an open incident: parts/alerts/stored.py.
CREATE TABLE told (id INTEGER PRIMARY KEY, state TEXT NOT NULL);

-- Schema 1 kept only a list of channels, in the incident. They had heard of its worst, unless its host was muted.
INSERT INTO told
SELECT id, json_object(
  'group', CAST(id AS TEXT),
  'at', json_extract(state, '$.alerted_at'),
  'severities', json((
    SELECT json_group_object(value, CASE
      WHEN (SELECT json_extract(hosts.state, '$.muted_until') FROM hosts WHERE name = incidents.host) IS NULL
      THEN json_extract(incidents.state, '$.worst.severity') ELSE 'unknown' END)
    FROM json_each(incidents.state, '$.told')
  ))
)
FROM incidents WHERE resolved_at IS NULL AND json_array_length(state, '$.told') > 0;

-- An alert is now one row for all of its channels, whose ids are separated by spaces.
ALTER TABLE outbox RENAME COLUMN channel TO channels;
-- It is sent with no wait for others.
ALTER TABLE outbox ADD COLUMN urgent INTEGER NOT NULL DEFAULT 0;

DROP TABLE board_editions;
-- The board that each view shows now: parts/board/cache.py.
CREATE TABLE board_cache (
  view TEXT PRIMARY KEY,
  cache_key TEXT NOT NULL,
  made_at REAL NOT NULL,
  stale_at REAL NOT NULL,
  svg TEXT NOT NULL
) WITHOUT ROWID;
