import { posix } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { percentDecode } from "../../src/http/placeholder.ts";
import { parseTarget } from "../../src/http/target.ts";
import { classify } from "../../src/listener/sniff.ts";
import { parseJson } from "../../src/policy/protocols/json.ts";
import { parseQuery } from "../../src/policy/protocols/query.ts";
import { allow, ask, load, withEndpoints } from "../policy/support.ts";
import { damaged, pieces } from "./text.ts";

test("a path that is allowed under /public stays there for servers that read it in other ways", async () => {
  const policy = await load(
    withEndpoints({
      protocol: "rest",
      allow_encoded_slash: true,
      rules: allow({ method: "GET", path: "/public/**" }),
      deny_rules: [{ method: "GET", path: "/public/admin" }],
    }),
  );
  const dropParameters = (path: string) => path.replace(/;[^/]*/g, "");
  const servers: ((path: string) => string)[] = [
    (path) => new URL(`http://origin.example${path}`).pathname,
    (path) => percentDecode(path),
    (path) => percentDecode(dropParameters(path)),
    (path) => dropParameters(percentDecode(path)),
    (path) => percentDecode(path).replaceAll("\\", "/"),
  ];
  const tails = pieces(
    ["/", "/", "/", "..", ".", "%2e", "%2E", "%2f", "%5c", "\\", ";", ";a", "%3b", "admin", "%61dmin", "public"],
    6,
  );
  const property = fc.property(fc.constantFrom("/public/", "/public", "/"), tails, (start, tail) => {
    const target = parseTarget(start + tail, DEFAULT_LIMITS);
    if (target.kind === "refusal" || ask(policy, `GET ${start}${tail}`).kind !== "allow") return;
    for (const read of servers) {
      const resource = posix.normalize(read(target.path));
      expect(resource).toMatch(/^\/public(\/|$)/);
      expect(resource).not.toBe("/public/admin");
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 10_000 });
});

test("a query that is accepted has the values that URLSearchParams finds", async () => {
  const property = fc.property(
    pieces(["a", "b", "=", "=", "&", "&", "+", ";", "%", "%26", "%3D", "%2B", "%C3%A9", "%FF"]),
    (text) => {
      const query = parseQuery(text);
      if (!query) return;
      const reference = new URLSearchParams(text);
      expect(query).toEqual(new Map([...reference.keys()].map((key) => [key, reference.getAll(key)])));
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 2000 });
});

test("JSON is refused exactly when an object repeats a key, however the key is escaped", async () => {
  const key = fc.constantFrom('"a"', '"\\u0061"', '"b"', '":"', '"\\""', '"\\\\"', '"__proto__"');
  const { value } = fc.letrec<{ value: { text: string; repeats: boolean } }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(key, fc.constantFrom("1", "null")).map((text) => ({ text, repeats: false })),
      fc.array(tie("value"), { maxLength: 3 }).map((items) => ({
        text: `[${items.map(({ text }) => text).join()}]`,
        repeats: items.some(({ repeats }) => repeats),
      })),
      fc.array(fc.tuple(key, tie("value")), { maxLength: 3 }).map((members) => ({
        text: `{${members.map(([name, { text }]) => `${name} : ${text}`).join()}}`,
        repeats:
          new Set(members.map(([name]) => JSON.parse(name))).size < members.length ||
          members.some(([, { repeats }]) => repeats),
      })),
    ),
  }));
  const property = fc.property(value, ({ text, repeats }) => {
    if (repeats) expect(() => parseJson(Buffer.from(text))).toThrow("repeats a key");
    else expect(JSON.stringify(parseJson(Buffer.from(text)))).toBe(JSON.stringify(JSON.parse(text)));
  });
  await fc.assert(property, { seed: 3, numRuns: 2000 });
});

test("a forbidden GraphQL field is found under any nesting of aliases and fragments, anywhere in a batch", async () => {
  const policy = await load(
    withEndpoints({ protocol: "graphql", rules: allow({ operation_type: "query", fields: ["viewer"] }) }),
  );
  const wrappers = fc.array(fc.constantFrom("inline", "typed", "named", "skipped", "beside"), { maxLength: 5 });
  const property = fc.property(wrappers, fc.boolean(), fc.nat(3), (layers, aliased, position) => {
    const verdictOn = (field: string) => {
      let selection = aliased ? `viewer: ${field} { id }` : `${field} { id }`;
      let fragments = "";
      for (const [depth, layer] of layers.entries()) {
        if (layer === "named") fragments += ` fragment F${depth} on Query { ${selection} }`;
        selection = {
          inline: `... { ${selection} }`,
          typed: `... on Query { ${selection} }`,
          named: `...F${depth}`,
          skipped: `... @skip(if: true) { ${selection} }`,
          beside: `other${depth}: viewer { id } # comment\r${selection}`,
        }[layer];
      }
      const hiding = { query: `query { ${selection} }${fragments}` };
      const harmless = { query: "{ viewer { id } }" };
      const body = position === 3 ? hiding : [harmless, harmless].toSpliced(position, 0, hiding);
      return ask(policy, "POST /graphql", { headers: { "content-type": "application/json" }, body }).kind;
    };
    expect([verdictOn("viewer"), verdictOn("payroll")]).toEqual(["allow", "refusal"]);
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});

test("a damaged MCP call is either refused or still calls the allowed tool", async () => {
  const policy = await load(withEndpoints({ protocol: "mcp", rules: allow({ method: "tools/call", tool: "read" }) }));
  const call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read","arguments":{"x":"y"}}}';
  const headers = { "content-type": "application/json", "mcp-protocol-version": "2025-11-25" };
  expect(ask(policy, "POST /mcp", { headers, body: call }).kind).toBe("allow");

  const junk = [
    '"name":"wipe",',
    ',"name":"wipe"',
    ',"Name":"wipe"',
    '"',
    "\\",
    "[",
    "]",
    "{",
    "}",
    ",",
    "null",
    " ",
    "\0",
    "\ufeff",
  ];
  const property = fc.property(damaged(fc.constant(call), junk), (body) => {
    if (ask(policy, "POST /mcp", { headers, body }).kind !== "allow") return;
    const tools = [JSON.parse(body)]
      .flat()
      .flatMap(({ params }) => Object.entries(params).filter(([key]) => /^name$/i.test(key)));
    expect(tools).toEqual([["name", "read"]]);
  });
  await fc.assert(property, { seed: 5, numRuns: 5000 });
});

test("what a tunnel is taken to speak does not depend on where its first bytes are cut", async () => {
  const starts = pieces(
    ["GET", "GE", "POST", "P", "PRI", " ", " * HTTP/2.0", "/", "\x16", "\r\n", "SSH-2.0", "M-SEARCH"],
    4,
  );
  const property = fc.property(starts, (text) => {
    const bytes = Buffer.from(text, "latin1");
    for (let length = 1; length <= bytes.length; length++) {
      expect([undefined, classify(bytes)]).toContain(classify(bytes.subarray(0, length)));
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 1000 });
});
