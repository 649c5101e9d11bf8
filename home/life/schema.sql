-- Times are Unix milliseconds.

CREATE TABLE messages (
  id     INTEGER PRIMARY KEY AUTOINCREMENT, -- order of arrival
  thread TEXT NOT NULL,
  seq    INTEGER NOT NULL,                  -- order in her context; 0 not yet taken in; -1 never in it
  time   INTEGER NOT NULL,
  role   TEXT NOT NULL,
  origin TEXT NOT NULL,
  text   TEXT NOT NULL,
  key    TEXT,                              -- the sender's id for it
  detail TEXT NOT NULL                      -- JSON, or empty
) STRICT;
CREATE INDEX messages_by_thread ON messages (thread);
CREATE INDEX messages_by_seq ON messages (thread, seq);
CREATE UNIQUE INDEX messages_by_key ON messages (key) WHERE key IS NOT NULL;

CREATE TABLE threads (
  name    TEXT PRIMARY KEY,
  busy    INTEGER NOT NULL DEFAULT 0, -- she owes it a turn
  resumes INTEGER NOT NULL DEFAULT 0, -- restarts since she last got anywhere
  tail    INTEGER NOT NULL DEFAULT 0, -- her context holds plain talk after this seq
  whole   INTEGER NOT NULL DEFAULT 0, -- and everything after this one
  carry   TEXT NOT NULL DEFAULT ''    -- unfinished work from before that
) STRICT, WITHOUT ROWID;
CREATE INDEX threads_busy ON threads (name) WHERE busy;

CREATE TABLE prefixes (
  thread TEXT PRIMARY KEY,
  text   TEXT NOT NULL,
  basis  TEXT NOT NULL,
  since  INTEGER NOT NULL
) STRICT;

CREATE TABLE approvals (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  thread   TEXT NOT NULL,
  time     INTEGER NOT NULL,
  tool     TEXT NOT NULL,
  args     TEXT NOT NULL,
  question TEXT NOT NULL,
  needs    TEXT NOT NULL,             -- JSON
  state    TEXT NOT NULL,
  task     INTEGER NOT NULL DEFAULT 0 -- its needs are granted until the task ends
) STRICT;
CREATE INDEX approvals_live ON approvals (thread) WHERE state IN ('open', 'approved', 'running') OR task;

CREATE TABLE consolidations (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  time     INTEGER NOT NULL,
  up_to    INTEGER NOT NULL, -- the last message that it read
  day      TEXT NOT NULL,
  digest   TEXT NOT NULL,
  archived INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE changes (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  time    INTEGER NOT NULL,
  file    TEXT NOT NULL,
  old     TEXT NOT NULL, -- the line taken out, if any
  new     TEXT NOT NULL, -- the line put in, if any
  sources TEXT NOT NULL, -- JSON: ids of messages
  cause   TEXT NOT NULL,
  state   TEXT NOT NULL
) STRICT;
CREATE INDEX changes_pending ON changes (id) WHERE state = 'pending';

CREATE TABLE versions (
  id   INTEGER PRIMARY KEY,
  time INTEGER NOT NULL,
  file TEXT NOT NULL,
  data BLOB NOT NULL
) STRICT;

CREATE TABLE outcomes (
  id        INTEGER PRIMARY KEY,
  time      INTEGER NOT NULL,
  intention TEXT NOT NULL,
  version   TEXT NOT NULL,
  calls     INTEGER NOT NULL,
  failures  INTEGER NOT NULL,
  finished  INTEGER NOT NULL
) STRICT;

CREATE TABLE calendar (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  kind       TEXT NOT NULL,    -- reminder or schedule
  text       TEXT NOT NULL,
  due        INTEGER NOT NULL,
  recurrence TEXT NOT NULL,    -- hourly, daily, weekly, monthly, or empty
  created    INTEGER NOT NULL,
  done       INTEGER NOT NULL  -- it came due and reached her
) STRICT;

CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT, WITHOUT ROWID;
