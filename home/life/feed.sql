
-- What she lived herself, so that finding it costs nothing for what she was fed.
CREATE INDEX messages_lived ON messages (id) WHERE NOT (seq = -1 AND thread GLOB 'feed:*');

CREATE TABLE feeds (
  id    TEXT PRIMARY KEY,
  spans TEXT NOT NULL -- JSON: the first and last id of each run of its messages, oldest run first
) STRICT;

-- Fed messages that she has consolidated.
CREATE TABLE fed_read (message INTEGER PRIMARY KEY) STRICT;
