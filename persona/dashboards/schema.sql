-- Times are Unix milliseconds, and 0 is none.

CREATE TABLE dashboards (
  id        INTEGER PRIMARY KEY AUTOINCREMENT,
  setup     TEXT NOT NULL,   -- JSON: title, persona, schedule, parameters
  filtering TEXT NOT NULL,   -- JSON: chosen and clicked values
  since     INTEGER NOT NULL -- its schedule was set
) STRICT;

CREATE TABLE panels (
  id        INTEGER PRIMARY KEY AUTOINCREMENT,
  dashboard INTEGER NOT NULL REFERENCES dashboards ON DELETE CASCADE,
  design    TEXT NOT NULL,              -- JSON, as in an export
  since     INTEGER NOT NULL,           -- its schedule was set
  ran       INTEGER NOT NULL DEFAULT 0, -- a schedule last began to refresh it
  refreshed INTEGER NOT NULL DEFAULT 0, -- its content was made
  basis     TEXT NOT NULL DEFAULT '',   -- a digest of what from
  error     TEXT NOT NULL DEFAULT ''    -- of a later refresh
) STRICT;
CREATE INDEX panels_by_dashboard ON panels (dashboard);

CREATE TABLE contents (
  panel   INTEGER PRIMARY KEY REFERENCES panels ON DELETE CASCADE,
  content TEXT NOT NULL -- JSON: text, figures, files, by
) STRICT;
