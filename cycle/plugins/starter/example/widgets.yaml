- id: by-kind
  title: Spending by kind
  description: Where the money has gone, the largest first.
  queryType: sql
  dataSource: book
  sql: SELECT kind, SUM(cents) / 100.0 AS spent FROM expenses GROUP BY kind ORDER BY spent DESC
  outputType: table
  defaultCron: "0 * * * *"

- id: advice
  title: A word on this month
  description: She looks at the totals and says what stands out.
  queryType: prompt
  prompt: Look at this month's totals, and say in two sentences what stands out.
  outputType: text
  defaultCron: "0 8 * * 1"
