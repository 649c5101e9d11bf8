CREATE TABLE personas (persona TEXT, id TEXT, status TEXT, model TEXT, problems INTEGER, last_diary TEXT);
CREATE TABLE hours (hour TEXT, persona TEXT, awake_minutes INTEGER, working_minutes INTEGER, sick_minutes INTEGER, faults INTEGER)
