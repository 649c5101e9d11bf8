// The official TypeScript clients, of both protocol generations, over both transports.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const require = createRequire(`${process.env.ETERNEGO_MCP}/`);
const { DAEMON, KEY, ROOT } = process.env;
const modern = { ...require("@modelcontextprotocol/client"), ...require("@modelcontextprotocol/client/stdio") };
const classic = Object.assign({}, ...["index", "stdio", "streamableHttp"].map((part) => require(`@modelcontextprotocol/sdk/client/${part}.js`)));

const overHTTP = (sdk, key = KEY) => new sdk.StreamableHTTPClientTransport(new URL(`${DAEMON}/mcp`), { requestInit: { headers: { Authorization: `Bearer ${key}` } } });
const overStdio = (sdk) => new sdk.StdioClientTransport({ command: "eternego", args: ["mcp"], env: { ETERNEGO_KEY: KEY, ETERNEGO_HOME: ROOT } });

let round = 0;
for (const [sdk, options, era] of [[modern, { versionNegotiation: { mode: "auto" } }, "modern"], [modern, {}, "legacy"], [classic, {}, undefined]]) {
  for (const transport of [overHTTP, overStdio]) {
    const client = new sdk.Client({ name: "test", version: "1" }, options);
    client.onerror = (error) => assert.fail(error);
    await client.connect(transport(sdk));
    assert.equal(client.getProtocolEra?.(), era);
    const { tools } = await client.listTools();
    assert.equal(tools.length, 36);
    assert.equal(tools.find(({ name }) => name === "todos").annotations.readOnlyHint, true);
    const call = async (name, args) => {
      const result = await client.callTool({ name, arguments: args });
      assert.ok(!result.isError, result.content[0].text);
      assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
      return result.structuredContent;
    };
    const project = await call("create_project", { name: `Garden ${++round}` });
    const todo = await call("file_todo", { project: project.id, title: "Säen <b>", due: "2030-05-01" });
    assert.equal((await call("update_todo", { todo: todo.id, due: null })).due, undefined);
    assert.equal((await call("todos", { project: project.name })).todos[0].title, "Säen <b>");
    assert.equal((await client.callTool({ name: "request", arguments: { todo: 9999 } })).isError, true);
    assert.match((await call("ask_persona", { message: "hello" })).reply, /Hello from Ada/);
    assert.match((await call("search_memory", { query: "bees" })).matches[0].text, /Zelda/);
    client.onerror = undefined; // closing aborts a stream whose end it has not yet read
    await client.close();
  }
  await assert.rejects(new sdk.Client({ name: "test", version: "1" }, options).connect(overHTTP(sdk, "etk_wrong")));
}
console.log(`${round} rounds`);
