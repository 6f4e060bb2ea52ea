import { describe, expect, test } from "vitest";
import { allow, ask, load, outcome, text, withEndpoints } from "./support.ts";

const RULES = allow(
  { operation_type: "query", fields: ["viewer", "repo*"] },
  { operation_type: "query", fields: ["rateLimit"] },
  { operation_type: "mutation", operation_name: "Add*" },
);
const DENY = [{ operation_type: "mutation", fields: ["delete*"] }];
const GRAPHQL = { protocol: "graphql", path: "/graphql", rules: RULES, deny_rules: DENY };
const policy = await load(withEndpoints(GRAPHQL, { protocol: "rest", access: "full" }));
const audited = await load(withEndpoints({ ...GRAPHQL, enforcement: "audit" }));
const post = (body, options = {}, under = policy) => ask(under, "POST /graphql", { body, ...options });

describe("GraphQL rules", () => {
  test.each([
    ["{ viewer { secrets } repository }", "allow"],
    ["{ viewer secrets }", "rule"],
    ["{ viewer rateLimit }", "rule"],
    ["{ viewer: secrets }", "rule"],
    ["{ secrets: viewer }", "allow"],
    ["{ viewer __typename }", "rule"],
    ["{ viewer secrets @skip(if: true) }", "rule"],
    ["{ ... { ... on Query { secrets } } }", "rule"],
    ["{ ...A } fragment A on Query { viewer ...B } fragment B on Query { ...A secrets }", "rule"],
    ["subscription { viewer }", "rule"],
    ["mutation AddStar { star }", "allow"],
    ["mutation { star }", "rule"],
    ["mutation AddStar { star gone: deleteRepo }", "deny_rule"],
  ])("%s: %s", (query, expected) => {
    expect(outcome(post({ query }))).toBe(expected);
    expect(outcome(ask(policy, `GET /graphql?query=${encodeURIComponent(query)}`))).toBe(expected);
    expect(outcome(post([{ query: "{ viewer }" }, { query }]))).toBe(expected);
    expect(outcome(post({ query }, {}, audited))).toBe(expected === "allow" ? "allow" : "audit");
  });

  test("judge the operation that the request names", () => {
    const query = "query A { viewer } query B { secrets }";
    expect(post({ query, operationName: "A" })).toMatchObject({ kind: "allow", operations: "query A { viewer }" });
    expect(post({ query, operationName: "B" }).attempts).toEqual([
      { protocol: "graphql", path: "/graphql", type: "query", name: "B", fields: ["secrets"] },
    ]);
  });

  test.each([
    ["nothing", ""],
    ["broken JSON", "{"],
    ["an empty batch", []],
    ["no document", { variables: {} }],
    ["bad syntax", { query: "{ viewer" }],
    ["two operations and no name", { query: "query A { viewer } query B { viewer }" }],
    ["an unknown name", { query: "{ viewer }", operationName: "B" }],
    ["two operations of one name", { query: "mutation A { a } query A { viewer }", operationName: "A" }],
    ["two fragments of one name", { query: "{ ...A } fragment A on Q { secrets } fragment A on Q { viewer }" }],
    ["an undefined fragment", { query: "{ viewer ...A }" }],
    ["only a cycle of fragments", { query: "{ ...A } fragment A on Q { ...A }" }],
    ["deep nesting", { query: `${"{viewer".repeat(129)}${"}".repeat(129)}` }],
    ["too many tokens", { query: `{ viewer { ${"a ".repeat(20_000)} } }` }],
    ["a repeated key", '{"query":"mutation { a }","qu\\u0065ry":"{ viewer }"}'],
    ["a key in another case", { query: "{ viewer }", Query: "mutation { a }" }],
    ["invalid UTF-8", Buffer.from('{"query":"{ viewer }","a":"\xff"}', "latin1")],
  ])("refuse a body with %s, even under audit", (_, body) => {
    expect(post(body, {}, audited)).toMatchObject({ cause: "protocol", status: 403, error: "policy_denied" });
  });

  const body = { query: "{ viewer }" };
  const form = { "Content-Type": "application/x-www-form-urlencoded" };
  test.each([
    ["POST /graphql?query=mutation%7Ba%7D", { body }],
    ["POST /graphql?x=1;operationName=B", { body }],
    ["POST /graphql", { body: { ...body, x: "&query=mutation{a}&" }, headers: form }],
    ["POST /graphql", { body, headers: { "Content-Encoding": "gzip" } }],
    ["POST /graphql", { body, headers: { "Content-Type": "multipart/form-data; boundary=a" } }],
    ["POST /graphql", { body, headers: { "Content-Type": "application/json; charset=utf-7" } }],
    ["GET /graphql?query=%7Bviewer%7D", { body }],
    ["GET /graphql?query=%7Bviewer%7D&query=%7Ba%7D", {}],
    ["GET /graphql?query=%7Bviewer%7D&Query=%7Ba%7D", {}],
    ["GET /graphql?query=%7Bviewer%7D", { upgrade: "websocket" }],
    ["PUT /graphql", { body }],
  ])("refuse %s with %j, which a server could read otherwise", (line, options) => {
    expect(outcome(ask(audited, line, options))).toBe("protocol");
  });

  test("let a POST repeat its operation's name in the URL, but not give another", () => {
    const named = { body: { query: "query A { viewer } query B { secrets }", operationName: "A" } };
    const queries = ["operationName=A&x=1", "operationName=B", "operationName=A&operationName=B"];
    expect(queries.map((query) => outcome(ask(policy, `POST /graphql?${query}`, named)))).toEqual([
      "allow",
      "protocol",
      "protocol",
    ]);
  });

  test.each([form, { "Content-Type": 'application/json; charset="UTF-8"' }])("read JSON sent with %j", (headers) => {
    expect(outcome(post({ ...body, variables: { a: 'b:"\\', query: { id: 1 } } }, { headers }))).toBe("allow");
  });

  test("inspect a body of exactly the limit, and name the setting beyond it", () => {
    const padded = (size) => JSON.stringify(body).padEnd(size);
    expect(outcome(post(padded(65_536)))).toBe("allow");
    expect(post(padded(65_537))).toMatchObject({
      status: 413,
      detail: expect.stringContaining("graphql_max_body_bytes"),
    });
  });

  test("of two endpoints must both allow, and a REST deny rule applies too", async () => {
    const both = await load(withEndpoints(GRAPHQL, { protocol: "graphql", path: "/graphql", access: "read-only" }));
    expect([body, { query: "mutation AddStar { a }" }].map((each) => outcome(post(each, {}, both)))).toEqual([
      "allow",
      "rule",
    ]);
    const barred = await load(
      withEndpoints(GRAPHQL, { protocol: "rest", access: "full", deny_rules: [{ method: "POST", path: "/**" }] }),
    );
    expect(outcome(post(body, {}, barred))).toBe("deny_rule");
  });

  test("judge a persisted query by its registration, and a document whenever there is one", async () => {
    const graphql_persisted_queries = {
      good: { operation_type: "query", fields: ["viewer"] },
      bad: { operation_type: "query", fields: ["secrets"] },
      vague: { operation_type: "mutation", operation_name: "AddStar" },
    };
    const registered = await load(
      withEndpoints({ ...GRAPHQL, persisted_queries: "allow_registered", graphql_persisted_queries }),
    );
    const hash = (sha256Hash) => ({ extensions: { persistedQuery: { version: 1, sha256Hash } } });
    const bodies = [
      hash("good"),
      { id: "good" },
      hash("bad"),
      hash("constructor"),
      hash("vague"),
      { ...hash("good"), id: "x" },
    ];
    expect(bodies.map((each) => outcome(post(each, {}, registered))).join(" ")).toBe(
      "allow allow rule rule deny_rule protocol",
    );
    expect(outcome(post({ ...hash("good"), query: "{ secrets }" }, {}, registered))).toBe("rule");
    expect(
      outcome(
        ask(registered, `GET /graphql?extensions=${encodeURIComponent(JSON.stringify(hash("good").extensions))}`),
      ),
    ).toBe("allow");
    const unregistered = await load(withEndpoints({ ...GRAPHQL, graphql_persisted_queries }));
    expect(post(hash("good"), {}, unregistered).detail).toBe("GraphQL persisted query is not registered");
  });
});

describe("GraphQL over a WebSocket", async () => {
  const rules = allow({ method: "GET", path: "/**" }, { operation_type: "Subscription", fields: ["news"] });
  const { message } = ask(await load(withEndpoints({ protocol: "websocket", rules })), "GET /", {
    upgrade: "websocket",
  });
  const subscribe = (query) => ({ type: "subscribe", id: "1", payload: { query } });

  test.each([
    [{ type: "connection_init" }, "allow"],
    [subscribe("subscription { news }"), "allow"],
    [{ ...subscribe("subscription { secrets }"), type: "start" }, "rule"],
    [subscribe("mutation { news }"), "rule"],
    [{ ...subscribe("subscription { news }"), id: "" }, "protocol"],
    [{ type: "ping", Type: "subscribe" }, "protocol"],
    [{ type: "next" }, "protocol"],
    ["hello", "protocol"],
  ])("%j: %s", (sent, expected) => {
    expect(outcome(message(text(sent)))).toBe(expected);
  });

  test("cannot be carried in a binary message", () => {
    expect(outcome(message({ ...text(subscribe("mutation { a }")), kind: "binary" }))).toBe("protocol");
  });
});
