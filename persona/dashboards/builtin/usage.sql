CREATE TABLE usage (
  day TEXT, persona TEXT, organ TEXT, provider TEXT, model TEXT,
  calls INTEGER, input_tokens INTEGER, cached_tokens INTEGER, output_tokens INTEGER, counted_tokens INTEGER, cost REAL, priced_calls INTEGER
);
CREATE TABLE budgets (day TEXT, persona TEXT, used_tokens INTEGER, limit_tokens INTEGER)
