"""Just enough of MCP for a plugin, with nothing to install. Any MCP library can take its place."""

import inspect
import json
import sys
import threading
import traceback

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
_tools, _cancelled = {}, set()
_call, _writing = threading.local(), threading.Lock()
_out, sys.stdout = sys.stdout, sys.stderr  # so that a stray print() is not taken for MCP


class Cancelled(BaseException):
    """Raised by progress() once nobody waits for the answer."""


def tool(function=None, *, read_only=False):
    """Serves a function. Its docstring describes it, and it gets those arguments that it names."""
    if function is None:
        return lambda function: tool(function, read_only=read_only)
    taken = inspect.signature(function).parameters.values()
    _tools[function.__name__] = function, {
        "name": function.__name__,
        "description": inspect.getdoc(function) or "",
        "annotations": {"readOnlyHint": read_only},
        "inputSchema": {
            "type": "object",
            "properties": {p.name: {"type": _TYPES[p.annotation]} if p.annotation in _TYPES else {} for p in taken},
            "required": [p.name for p in taken if p.default is p.empty],
        },
    }
    return function


def progress(message):
    """Says something before the answer: a command's interim message, or a piece of a model's reply."""
    if _call.id in _cancelled:
        raise Cancelled
    if _call.token is not None:
        _call.count += 1
        _send(method="notifications/progress", params={"progressToken": _call.token, "progress": _call.count, "message": _text(message)})


def serve():
    """Answers until eternego closes the input. Each call has a thread of its own."""
    for line in sys.stdin:
        message = json.loads(line)
        method, params, id = message.get("method"), message.get("params") or {}, message.get("id")
        if method == "notifications/cancelled":
            _cancelled.add(params.get("requestId"))
        elif method is None or id is None:
            pass
        elif method == "initialize":
            _send(id=id, result={"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "{{id}}", "version": "1"}})
        elif method == "ping":
            _send(id=id, result={})
        elif method == "tools/list":
            _send(id=id, result={"tools": [listed for _, listed in _tools.values()]})
        elif method == "tools/call" and params.get("name") in _tools:
            threading.Thread(target=_run, args=(id, params), daemon=True).start()
        else:
            _send(id=id, error={"code": -32601, "message": f"there is no {params.get('name', method)}"})


def _run(id, params):
    function, listed = _tools[params["name"]]
    _call.id, _call.token, _call.count = id, (params.get("_meta") or {}).get("progressToken"), 0
    given = {name: value for name, value in (params.get("arguments") or {}).items() if name in listed["inputSchema"]["properties"]}
    try:
        _send(id=id, result={"content": [{"type": "text", "text": _text(function(**given))}]})
    except Cancelled:
        pass
    except Exception as failure:
        line = traceback.extract_tb(failure.__traceback__)[-1].lineno
        _send(id=id, result={"isError": True, "content": [{"type": "text", "text": f"{type(failure).__name__} at line {line}: {failure}"}]})
    _cancelled.discard(id)


def _text(value):
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _send(**message):
    with _writing:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=_out, flush=True)
