INSERT INTO main.runs
SELECT r.id, r.todo, (SELECT project FROM main.projects WHERE id = doc ->> 'project'), doc ->> 'lane', doc ->> 'persona_name', doc ->> 'model',
  doc ->> 'status', doc ->> 'verdict', datetime(r.started / 1000, 'unixepoch', 'localtime'), unixepoch(doc ->> 'ended') - r.started / 1000,
  doc ->> 'tokens_in', doc ->> 'tokens_out', doc ->> 'tool_calls'
FROM stored.runs r
