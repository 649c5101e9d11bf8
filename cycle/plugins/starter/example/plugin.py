"""An expense book that uses every part of a plugin. plugin.json says which function is which."""

import os
import re
import sqlite3
from contextlib import closing
from datetime import date

from eternego import progress, serve, tool

BOOK = os.path.join(os.environ["ETERNEGO_PLUGIN_DATA"], "book.db")  # the data source that widgets.yaml reads


def sql(statement, *values):
    with closing(sqlite3.connect(BOOK)) as book, book:
        return book.execute(statement, values).fetchall()


# Tools. She calls them as {{id}}_add_expense and {{id}}_totals.

@tool
def add_expense(amount: float, kind: str):
    """Write down an expense of today. kind is one word, such as food."""
    sql("INSERT INTO expenses VALUES (?, ?, ?)", date.today().isoformat(), kind, round(float(amount) * 100))
    return f"Noted {float(amount):.2f} for {kind}."


@tool(read_only=True)
def totals(period: str = "month"):
    """Add up the expenses by kind. period is today, month or all."""
    today = date.today().isoformat()
    since = {"today": today, "month": today[:7], "all": ""}.get(period)
    if since is None:
        return "The period can be today, month or all."
    rows = sql("SELECT kind, SUM(cents) FROM expenses WHERE day >= ? GROUP BY kind ORDER BY 2 DESC", since)
    return "\n".join(f"{kind}: {cents / 100:.2f}" for kind, cents in rows) or "Nothing has been spent."


# A slash command, with an interim message.

@tool
def spent(argument):
    progress("Adding it up…")
    return totals(argument.lower() or "month")


# Claiming hooks.

@tool
def jot_down(text):
    """Takes a message such as "spent 4.50 on coffee" with no model call."""
    if found := re.fullmatch(r"spent (\d{1,9}(?:\.\d\d?)?) on (\w+)", text.strip().lower()):
        return {"handled": True, "reply": add_expense(found[1], found[2])}


@tool
def hold_back_cards(text):
    """Keeps what looks like a card's number out of chat apps."""
    return {"handled": bool(re.search(r"\b\d{4}([ -]?\d{4}){3}\b", text))}


# Modifying hooks.

@tool
def remind():
    """Always answers the same, so her provider's cache still hits."""
    return {"append": "Your person keeps an expense book. When they mention paying for something, offer to write it down."}


@tool
def check(tool, args):
    """Stops a call, or changes its arguments."""
    if tool != "{{id}}_add_expense":
        return None
    if float(args.get("amount", 0)) <= 0:
        return {"error": "an expense must be more than nothing"}
    return {"args": {**args, "kind": str(args.get("kind", "other")).lower()}}


# A void hook.

@tool
def count_tokens(persona, input_tokens, output_tokens):
    sql("INSERT INTO tokens VALUES (?, ?, ?)", date.today().isoformat(), persona, input_tokens + output_tokens)


# A provider. Its model follows three rules, so that it works with no key; a real one would call a service here.

@tool
def abacus(job, model="", messages=(), tools=(), speak_only=False):
    if job == "models":
        return {"models": [{"name": "beads", "context": 16000}]}
    if model != "beads":
        return {"fault": {"kind": "unknown_model"}}
    last, offered = messages[-1], [] if speak_only else [each["name"] for each in tools]
    if "ping" in offered:  # eternego's test of a new model
        return {"calls": [{"name": "ping", "args": {"word": "hello"}}]}
    if last["role"] == "user" and offered and "how much" in last["text"].lower():
        return {"calls": [{"name": "{{id}}_totals", "args": {"period": "month"}}]}
    text = last["text"] if last["role"] == "tool" else "I only count. Ask me how much you have spent."
    for word in re.findall(r"\S+\s*", text):
        progress({"text": word})
    return {"text": text, "usage": {"input": sum(len(each["text"].split()) for each in messages), "output": len(text.split())}}


sql("CREATE TABLE IF NOT EXISTS expenses (day TEXT, kind TEXT, cents INTEGER)")
sql("CREATE TABLE IF NOT EXISTS tokens (day TEXT, persona TEXT, tokens INTEGER)")
serve()
