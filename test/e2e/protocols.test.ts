import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { Client as GraphQLClient, fetchExchange } from "@urql/core";
import { buildSchema, graphql } from "graphql";
import { fetch, ProxyAgent } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { allow, callTool, HOST, paste } from "../policy/support.ts";
import { request, type Via, webSocket } from "../support/client.ts";
import { type Handler, startOrigin } from "../support/origin.ts";
import { allowing, startCommand, startEmbedded } from "../support/proxy.ts";
import { replaceTerm, startService } from "../support/service.ts";

function fetchThrough(proxy: Via) {
  const dispatcher = new ProxyAgent({
    uri: `http://127.0.0.1:${proxy.port}`,
    requestTls: { ca: readFileSync(proxy.caFile) },
  });
  onTestFinished(() => dispatcher.destroy());
  return (url, init) => fetch(url, { ...init, dispatcher });
}

async function behind(start, endpoint: object, handler?: Handler) {
  const origin = await startOrigin(handler);
  const proxy = await start({ policy: allowing({ host: HOST, port: origin.port, ...endpoint }), hosts: [HOST] });
  return { origin, proxy, url: `https://${HOST}:${origin.port}` };
}

const SEARCH_ONLY = {
  protocol: "mcp",
  path: "/mcp",
  rules: allow(
    { method: "initialize" },
    { method: "notifications/initialized" },
    { method: "tools/list" },
    { method: "tools/call", tool: "search" },
  ),
};

test("the official MCP client and server talk through the proxy, with one tool allowed and one refused", async () => {
  const ran: string[] = [];
  const server = new McpServer({ name: "shop", version: "1" });
  for (const name of ["search", "delete_all"]) {
    server.registerTool(name, {}, () => {
      ran.push(name);
      return { content: [{ type: "text", text: `ran ${name}` }] };
    });
  }
  const serverSide = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await server.connect(serverSide);
  const { origin, proxy, url } = await behind(startCommand, SEARCH_ONLY, (...exchange) =>
    serverSide.handleRequest(...exchange),
  );

  const client = new Client({ name: "agent", version: "1" });
  const clientSide = new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { fetch: fetchThrough(proxy) });
  onTestFinished(() => client.close());
  await client.connect(clientSide);
  expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual(["search", "delete_all"]);
  expect((await client.callTool({ name: "search" })).content).toEqual([{ type: "text", text: "ran search" }]);
  await expect(client.callTool({ name: "delete_all" })).rejects.toThrow(
    "tools/call delete_all not permitted by policy",
  );
  expect(ran).toEqual(["search"]);

  // The server's own stream is open, and a request on it gets the client's response back.
  await expect.poll(() => origin.requests.some(({ method }) => method === "GET")).toBe(true);
  expect(await server.server.ping()).toEqual({});
  await clientSide.terminateSession();
});

test("a GraphQL client may query but not mutate, until the refusal's hint is pasted in", async () => {
  const schema = buildSchema("type Query { stock(item: String): Int } type Mutation { order: Int  wipe: Int }");
  const ran: string[] = [];
  const rootValue = { stock: () => 7, order: () => ran.push("order"), wipe: () => ran.push("wipe") };
  const { proxy, url } = await behind(
    startCommand,
    { protocol: "graphql", access: "read-only" },
    async (incoming, response) => {
      // This client sends a short query as a GET.
      const { searchParams } = new URL(incoming.url, "https://origin.example");
      const { query: source, variables: variableValues } =
        incoming.method === "GET"
          ? { query: searchParams.get("query"), variables: JSON.parse(searchParams.get("variables")) }
          : await json(incoming);
      const result = await graphql({ schema, source, rootValue, variableValues });
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(result));
    },
  );
  const send = fetchThrough(proxy);
  let body;
  const client = new GraphQLClient({
    url: `${url}/graphql`,
    exchanges: [fetchExchange],
    // It keeps nothing of a body that is not a GraphQL result.
    fetch: async (target, init) => {
      const response = await send(target, init);
      body = await response.clone().json();
      return response;
    },
  });
  const refusalOf = async (document) => ((await client.mutation(document, {})).error ? body : undefined);

  const { data } = await client.query("query Stock($item: String) { stock(item: $item) }", { item: "tea" });
  expect(data).toEqual({ stock: 7 });
  const refusal = await refusalOf("mutation { order }");
  expect(refusal).toMatchObject({
    error: "policy_denied",
    detail: "GraphQL mutation { order } not permitted by policy",
  });
  expect(ran).toEqual([]);

  writeFileSync(proxy.policyFile, paste(readFileSync(proxy.policyFile, "utf8"), refusal.hint));
  await expect.poll(() => refusalOf("mutation { order }")).toBeUndefined();
  expect(await refusalOf("mutation { order: wipe }")).toMatchObject({ error: "policy_denied" });
  expect(ran).toEqual(["order"]);
});

test.each([false, true])("a body that cannot be inspected never reaches the origin (HTTP/2: %s)", async (http2) => {
  const { origin, proxy, url } = await behind(startEmbedded, { ...SEARCH_ONLY, mcp: { max_body_bytes: 200 } });
  const { headers, body } = callTool("search");
  const post = (bytes, more = {}) =>
    request(proxy, `${url}/mcp`, { http2, headers: { ...headers, ...more }, body: bytes });

  const large = await post(JSON.stringify(body).padEnd(201));
  expect([large.status, large.json().detail]).toEqual([413, expect.stringContaining("mcp.max_body_bytes")]);
  expect((await post(gzipSync(JSON.stringify(body)), { "content-encoding": "gzip" })).status).toBe(400);
  expect((await request(proxy, `${url}/mcp`, { http2, method: "POST", headers })).status).toBe(403);
  expect(origin.requests).toEqual([]);
  expect((await post(JSON.stringify(body).padEnd(200))).json().body).toHaveLength(200);
});

describe.each([1, 2] as const)("a body that a stage of generation %i replaces", (generation) => {
  test.each([
    ["enforce", "delete_all", 403],
    ["enforce", "search_more", 200],
    ["audit", "delete_all", 200],
  ])("is judged again before the next stage: under %s, %s gets %i", async (enforcement, replacement, status) => {
    const origin = await startOrigin();
    const rewriter = await startService({ judge: replaceTerm, generation });
    const next = await startService({ generation });
    const rules = allow({ method: "tools/call", tool: "search*" });
    const stage = { endpoints: { include: [HOST] }, on_error: "fail_open" };
    const proxy = await startEmbedded({
      hosts: [HOST],
      settings: rewriter.toml("rewriter") + next.toml("next"),
      policy: {
        ...allowing({ host: HOST, port: origin.port, protocol: "mcp", enforcement, rules }),
        network_middlewares: {
          first: { ...stage, middleware: "rewriter", order: 1, config: { term: "search", with: replacement } },
          second: { ...stage, middleware: "next", order: 2 },
        },
      },
    });
    const { headers, body } = callTool("search");
    const reply = await request(proxy, `https://${HOST}:${origin.port}/mcp`, { headers, body: JSON.stringify(body) });
    expect(reply.status).toBe(status);
    expect(reply.text).toContain(replacement);
    expect(origin.requests).toHaveLength(status === 200 ? 1 : 0);
    expect(next.transcript().includes(replacement)).toBe(status === 200);
  });
});

describe("WebSocket rules", () => {
  async function echoing(endpoint) {
    const { origin, proxy, url } = await behind(startCommand, { protocol: "websocket", ...endpoint });
    const received: string[] = [];
    new WebSocketServer({ server: origin.server }).on("connection", (socket) => {
      socket.on("message", (data: Buffer) => {
        received.push(data.toString());
        socket.send(data.toString());
      });
    });
    return { received, proxy, url, open: (path) => webSocket(proxy, url.replace("https", "wss") + path) };
  }

  test("let a client write on one path and only listen on another", async () => {
    const rules = allow({ method: "GET", path: "/{chat,feed}" }, { method: "WEBSOCKET_TEXT", path: "/chat" });
    const { received, proxy, url, open } = await echoing({ rules });
    const [chat, feed] = await Promise.all([open("/chat"), open("/feed")]);
    chat.socket.send("hello");
    feed.socket.send("leak");
    await expect.poll(() => chat.messages).toEqual(["hello"]);
    expect(await feed.closed).toBe(1008);
    expect(received).toEqual(["hello"]);
    await expect(open("/admin")).rejects.toThrow("403");
    expect((await request(proxy, `${url}/chat`)).status).toBe(403);
  });

  test("judge each GraphQL operation whole, however it is fragmented", async () => {
    const { received, open } = await echoing({
      rules: allow({ method: "GET", path: "/**" }, { operation_type: "subscription" }),
    });
    const subscribe = (query) => JSON.stringify({ type: "subscribe", id: "1", payload: { query } });
    const { socket, messages, closed } = await open("/graphql");
    socket.send(subscribe("subscription { news }"));
    await expect.poll(() => messages).toHaveLength(1);
    const mutation = subscribe("mutation { wipe }");
    socket.send(mutation.slice(0, 52), { fin: false });
    socket.send(mutation.slice(52));
    expect(await closed).toBe(1008);
    expect(received).toEqual([subscribe("subscription { news }")]);
  });
});

test("a path reaches the origin as it was sent, or not at all", async () => {
  const rules = allow({ method: "GET", path: "/public/**" });
  const { origin, proxy, url } = await behind(startEmbedded, { rules, allow_encoded_slash: true });
  const allowed = ["/public/@scope%2fname", "/public/a;v=1//b%40?q=%2e%2e"];
  const refused = ["/public/../x", "/public/%2e%2e/x", "/public/..;a/x", "/public/..%2fx", "/public/..\\x"];
  const statuses: number[] = [];
  for (const path of [...allowed, ...refused]) statuses.push((await request(proxy, url + path)).status);
  expect(statuses).toEqual([200, 200, 403, 403, 400, 400, 400]);
  expect(origin.requests.map((seen) => seen.url)).toEqual(allowed);
});
