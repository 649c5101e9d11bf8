-- Each doc is the JSON of the Go type that is named beside it. The other columns find it.
CREATE TABLE head (id INTEGER PRIMARY KEY CHECK (id = 1), doc TEXT NOT NULL) STRICT; -- head
CREATE TABLE projects (id INTEGER PRIMARY KEY, doc TEXT NOT NULL) STRICT; -- project
CREATE TABLE todos (id INTEGER PRIMARY KEY, doc TEXT NOT NULL) STRICT; -- todo
CREATE TABLE texts (todo INTEGER PRIMARY KEY, doc TEXT NOT NULL) STRICT; -- texts
CREATE TABLE templates (name TEXT PRIMARY KEY, doc TEXT NOT NULL) STRICT; -- Layout, by its name in small letters
CREATE TABLE untold (id INTEGER PRIMARY KEY AUTOINCREMENT, todo INTEGER NOT NULL, doc TEXT NOT NULL) STRICT; -- HandBack

CREATE TABLE remarks (id INTEGER PRIMARY KEY AUTOINCREMENT, todo INTEGER NOT NULL, doc TEXT NOT NULL) STRICT; -- Remark
CREATE INDEX remarks_by_todo ON remarks (todo);

CREATE TABLE history (id INTEGER PRIMARY KEY AUTOINCREMENT, todo INTEGER NOT NULL, doc TEXT NOT NULL) STRICT; -- HistoryEvent
CREATE INDEX history_by_todo ON history (todo);

CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  todo INTEGER NOT NULL,
  started INTEGER NOT NULL, -- Unix milliseconds
  live INTEGER NOT NULL,
  doc TEXT NOT NULL -- claim, without its prompts
) STRICT;
CREATE INDEX runs_by_todo ON runs (todo);
CREATE INDEX runs_by_start ON runs (started);
CREATE UNIQUE INDEX one_live_run ON runs (todo) WHERE live;
CREATE TABLE prompts (run INTEGER PRIMARY KEY, system TEXT NOT NULL, message TEXT NOT NULL) STRICT;
CREATE TABLE run_events (run INTEGER NOT NULL, n INTEGER NOT NULL, doc TEXT NOT NULL, PRIMARY KEY (run, n)) STRICT; -- RunEvent

CREATE TABLE artifacts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project INTEGER NOT NULL,
  todo INTEGER, -- NULL once it is deleted
  run INTEGER NOT NULL, -- 0 for a client's
  location TEXT NOT NULL,
  doc TEXT NOT NULL, -- Artifact
  UNIQUE (todo, run, location)
) STRICT;
CREATE INDEX artifacts_by_project ON artifacts (project);

CREATE TABLE tombstones (
  seq INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  id INTEGER NOT NULL,
  for_person INTEGER NOT NULL, -- it was deleted
  for_ai INTEGER NOT NULL -- AI could see it until then
) STRICT;
