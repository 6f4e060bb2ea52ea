import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { defineMiddleware, testMiddleware } from "../../src/sdk/index.ts";
import { overGrpc } from "./hosting.ts";

const HOSTS = {
  embedded: (middleware) => middleware,
  "served with hooks": (middleware) => overGrpc(middleware),
  "served as generation 1": (middleware) => overGrpc(middleware, { legacy: true }),
};
const EVENTS = { "content-type": "text/event-stream" };
const shout = async (message) => ({ replace: (await message.text()).toUpperCase() });

describe.each(Object.entries(HOSTS))("%s", (_name, host) => {
  const start = async (definition, config = {}) =>
    testMiddleware(await host(defineMiddleware({ name: "kit", onError() {}, ...definition })), config);

  test("a handler gets the destination, the visible headers and its checked config", async () => {
    const request = vi.fn();
    const kit = await start({ config: ({ size }) => ({ double: size * 2 }), request }, { size: 4 });
    const headers = { "X-Name": ["Zoë", "Ann"], authorization: "Bearer hidden" };
    await kit.request({ url: "https://shop.example:8443/a%20b?c=d", method: "PUT", headers, body: "abc" });

    const [message, config] = request.mock.calls[0];
    expect(config).toEqual({ double: 8 });
    expect(message.headers).toEqual({ "x-name": "Zoë, Ann" });
    expect(message).toMatchObject({
      scheme: "https",
      host: "shop.example",
      port: 8443,
      method: "PUT",
      path: "/a%20b",
      query: "c=d",
      length: 3,
      sandboxId: "test",
    });
  });

  test.each(["request", "response"])("the body of a %s is replaced, even by an empty one", async (operation) => {
    const kit = await start({ [operation]: async (message) => ({ replace: (await message.text()).slice(2) }) });
    expect(await kit[operation]({ body: ["ab", "cé"] })).toMatchObject({ outcome: "allow", text: "cé" });
    expect(await kit[operation]({ body: "ab" })).toMatchObject({ outcome: "allow", text: "" });
  });

  test.each(["request", "response"])("a %s is replaced without being read", async (operation) => {
    const kit = await start({
      [operation]: () => ({ replace: "new", headers: { "x-new": "1" }, findings: [{ type: "seen" }] }),
    });
    for (const body of ["old", ""]) {
      expect(await kit[operation]({ body })).toMatchObject({
        text: "new",
        headers: { "x-new": "1" },
        findings: [{ type: "seen", count: 1 }],
      });
    }
  });

  test.each(["request", "response"])("the headers of a %s are set, repeated and removed", async (operation) => {
    const kit = await start({
      [operation]: () => ({ headers: { "X-Set": "é", "x-list": ["1", "2"], "x-gone": null } }),
    });
    const { headers } = await kit[operation]({ headers: { "x-set": "old", "x-gone": "here", "x-kept": "yes" } });
    expect(headers).toEqual({ "x-kept": "yes", "x-set": "é", "x-list": "1, 2" });
  });

  test.each(["request", "response"])("a %s is denied by its head or its body", async (operation) => {
    const kit = await start({
      [operation]: async (message) =>
        message.headers["x-stop"]
          ? { deny: true }
          : { deny: await message.text(), findings: [{ type: "word", count: 2, severity: "high" }] },
    });
    expect(await kit[operation]({ headers: { "x-stop": "1" } })).toMatchObject({ outcome: "deny", code: undefined });
    expect(await kit[operation]({ body: "because" })).toMatchObject({
      outcome: "deny",
      code: "because",
      text: "",
      findings: [{ type: "word", count: 2, severity: "high" }],
    });
  });

  test("a response that is not read passes whatever its size", async () => {
    const kit = await start({
      maxPayloadBytes: 4,
      response: ({ status }) => ({ headers: { "x-status": `${status}` } }),
    });
    expect(await kit.response({ status: 201, body: "a long body" })).toMatchObject({
      text: "a long body",
      headers: { "x-status": "201" },
    });
  });

  test("a response without a body reads as empty and passes", async () => {
    const kit = await start({ response: async (response) => ({ replace: `${await response.text()}!` }) });
    expect(await kit.response({ status: 204 })).toMatchObject({ outcome: "allow", text: "" });
    expect(await kit.response({ method: "HEAD" })).toMatchObject({ outcome: "allow", text: "" });
  });

  test("a changed response loses its validators, and an unchanged one keeps them", async () => {
    const kit = await start({
      response: async (response) => ((await response.text()) === "keep" ? undefined : { replace: "x" }),
    });
    expect((await kit.response({ headers: { etag: '"1"' }, body: "keep" })).headers.etag).toBe('"1"');
    expect(await kit.response({ headers: { etag: '"1"' }, body: "change" })).toMatchObject({
      text: "x",
      headers: expect.not.objectContaining({ etag: '"1"' }),
    });
  });

  test("a stream is rewritten chunk by chunk, with a last call to flush", async () => {
    const stream = (chunk, last) => ({
      replace: last ? "end" : chunk.toString().toUpperCase(),
      findings: [{ type: "chunk" }],
    });
    const kit = await start({ response: (response) => (response.canBuffer ? { deny: true } : { stream }) });
    const { chunks, findings } = await kit.response({ headers: EVENTS, body: ["a", "b"] });
    expect(chunks.map(String)).toEqual(["A", "B", "end"]);
    expect(findings.reduce((sum, { count }) => sum + count, 0)).toBe(3);
  });

  test("a stream is stopped in the middle", async () => {
    const kit = await start({
      response: () => ({ stream: (chunk) => ({ deny: chunk.includes("bad") && "bad_chunk" }) }),
    });
    const result = await kit.response({ headers: EVENTS, body: ["good", "bad", "more"] });
    expect(result).toMatchObject({ outcome: "deny", code: "bad_chunk", text: expect.stringMatching(/^(good)?$/) });
  });

  test("a request can be streamed, and a chunk can grow past the chunk size", async () => {
    const kit = await start({
      request: () => ({ stream: (chunk) => ({ replace: chunk.toString().repeat(100_000) }) }),
    });
    expect((await kit.request({ body: ["a", "a"] })).text).toBe("a".repeat(200_000));
  });

  test("a body at the protocol's limit goes both ways", async () => {
    const kit = await start({ request: shout });
    expect((await kit.request({ body: "a".repeat(4 * 1024 * 1024) })).text).toBe("A".repeat(4 * 1024 * 1024));
  });

  test.each([
    ["it throws", () => JSON.parse("{"), { body: "x" }],
    ["it returns something that is no verdict", () => "deny", { body: "x" }],
    ["it misspells a key", () => ({ denied: true }), { body: "x" }],
    ["it reads binary as text", shout, { body: Buffer.from([0xff]) }],
    ["it buffers an event stream", shout, { headers: EVENTS, body: ["x"] }],
    ["it buffers a body over the limit", shout, { body: "x".repeat(9) }],
    ["its replacement is over the limit", () => ({ replace: "x".repeat(9) }), { body: "x" }],
    ["it writes a protected header", () => ({ headers: { "set-cookie": "a=b" } }), { body: "x" }],
  ])("a handler fails when %s", async (_case, response, sample) => {
    const kit = await start({ maxPayloadBytes: 8, response });
    expect(await kit.response(sample)).toMatchObject({ outcome: "fail", text: "" });
  });

  test.each([{ deny: "Not A Code" }, { deny: "" }, { deny: "no", findings: "many" }])(
    "the faulty denial %j still denies",
    async (verdict) => {
      const onError = vi.fn();
      const kit = await start({ request: () => verdict, onError });
      expect((await kit.request()).outcome).toBe("deny");
      expect(onError).toHaveBeenCalledOnce();
    },
  );

  test("messages are replaced and denied in both directions, text and binary", async () => {
    const kit = await start({
      binary: true,
      clientMessage: (message) =>
        message.text() === "stop" ? { deny: "stop" } : { replace: `${message.sequence}${message.kind}` },
      serverMessage: (message) => ({ replace: message.bytes().toReversed() }),
    });
    expect(await kit.clientMessages(["a", Buffer.from("b"), "stop", "c"])).toMatchObject({
      outcome: "deny",
      code: "stop",
      text: "1text2binary",
    });
    expect((await kit.serverMessages(["ab", "", Buffer.from([0xff, 0])])).chunks).toEqual([
      Buffer.from("ba"),
      Buffer.alloc(0),
      Buffer.from([0, 0xff]),
    ]);
  });

  test("binary messages pass unseen unless they are asked for", async () => {
    const kit = await start({ clientMessage: () => ({ replace: "seen" }) });
    expect((await kit.clientMessages([Buffer.from("raw"), "text"])).text).toBe("rawseen");
  });

  test("a text message cannot be replaced by bytes that are not text", async () => {
    const kit = await start({ clientMessage: () => ({ replace: Buffer.from([0xff]) }) });
    expect((await kit.clientMessages(["a"])).outcome).toBe("fail");
  });

  test("a refused config says why in one line", async () => {
    const config = (given) => z.object({ terms: z.array(z.string()) }).parse(given);
    await expect(start({ config, request() {} }, { terms: 1 })).rejects.toThrow(
      /^terms: Invalid input: expected array/,
    );
  });

  test("a handler that waits for a body is released when the body never comes", async () => {
    const released = vi.fn();
    const onError = vi.fn();
    const kit = await start({
      maxPayloadBytes: 4,
      onError,
      response: (response) => response.bytes().finally(released),
    });
    expect((await kit.response({ body: ["abc", "def"] })).outcome).toBe("fail");
    await expect.poll(() => released.mock.calls.length).toBe(1);
    expect(onError).not.toHaveBeenCalled();
  });
});

test("a unit test is given the error that a handler threw", async () => {
  const error = new Error("broken");
  const kit = await testMiddleware(
    defineMiddleware({ name: "kit", request: () => Promise.reject(error), onError() {} }),
  );
  expect((await kit.request()).error).toBe(error);
});

test("generation 1 fails, rather than drop a header that was set after the response was read", async () => {
  const middleware = defineMiddleware({
    name: "kit",
    response: async (response) => ({ headers: { "x-body": await response.text() } }),
  });
  const respond = async (options) =>
    (await testMiddleware(await overGrpc(middleware, options))).response({ body: "a" });
  expect((await respond({})).headers["x-body"]).toBe("a");
  expect((await respond({ legacy: true })).error.cause).toMatch(/headers cannot change/);
});

test.each([
  [{ name: "kit" }, /at least one/],
  [{ name: "kit", request() {}, responce() {} }, /responce/],
  [{ name: "kit", request() {}, maxPayloadBytes: 5_000_000 }, /maxPayloadBytes/],
  [{ name: " ", request() {} }, /name/],
])("the definition %j is refused", (definition, message) => {
  expect(() => defineMiddleware(definition)).toThrow(message);
});
