CREATE TABLE todos (id INTEGER, project TEXT, lane TEXT, title TEXT, state TEXT, done INTEGER, due TEXT, labels TEXT, attempts INTEGER);
CREATE TABLE runs (id INTEGER, todo INTEGER, project TEXT, lane TEXT, persona TEXT, status TEXT, started TEXT, seconds INTEGER, input_tokens INTEGER, output_tokens INTEGER, tool_calls INTEGER)
