CREATE TABLE projects (id INTEGER PRIMARY KEY, project TEXT, archived INTEGER);
CREATE TABLE todos (id INTEGER PRIMARY KEY, project TEXT, lane TEXT, title TEXT, state TEXT, done INTEGER, due TEXT, labels TEXT, attempts INTEGER);
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, todo INTEGER, project TEXT, lane TEXT, persona TEXT, model TEXT, status TEXT, verdict TEXT,
  started TEXT, seconds INTEGER, input_tokens INTEGER, output_tokens INTEGER, tool_calls INTEGER
)
