// Just enough of MCP for a plugin, with nothing to install. Any MCP library can take its place.

import { createInterface } from "node:readline";

const tools = new Map();
console.log = console.error; // so that a stray line is not taken for MCP

const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
const text = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/**
 * Serves a function, which may be async. args gives the JSON type of each argument that she must pass.
 * run gets the arguments, and a function that says something before the answer.
 */
export function tool(name, { description = "", args = {}, readOnly = false }, run) {
  const properties = Object.fromEntries(Object.entries(args).map(([key, type]) => [key, { type }]));
  const inputSchema = { type: "object", properties, required: Object.keys(args) };
  tools.set(name, { run, listed: { name, description, inputSchema, annotations: { readOnlyHint: readOnly } } });
}

async function call({ name, arguments: args = {}, _meta: { progressToken } = {} }) {
  let count = 0;
  const progress = (message) => {
    if (progressToken !== undefined) send({ method: "notifications/progress", params: { progressToken, progress: ++count, message: text(message) } });
  };
  try {
    return { content: [{ type: "text", text: text(await tools.get(name).run(args, progress)) }] };
  } catch (failure) {
    return { isError: true, content: [{ type: "text", text: String(failure) }] };
  }
}

/** Answers until eternego closes the input. */
export function serve() {
  createInterface({ input: process.stdin }).on("close", () => process.exit()).on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined || !method) return;
    if (method === "initialize") send({ id, result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "{{id}}", version: "1" } } });
    else if (method === "ping") send({ id, result: {} });
    else if (method === "tools/list") send({ id, result: { tools: [...tools.values()].map((each) => each.listed) } });
    else if (method === "tools/call" && tools.has(params.name)) send({ id, result: await call(params) });
    else send({ id, error: { code: -32601, message: `there is no ${params?.name ?? method}` } });
  });
}
