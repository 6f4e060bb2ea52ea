import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Body } from "../../src/http/body.ts";
import { cut } from "./echoes.ts";
import { MISMATCH, openShop, SHOP, streamOf, UNAVAILABLE } from "./harness.ts";

const secret = 'a"b\\c d+e&f=é-0123456789';
const open = (flags: object, limits = {}) => {
  const endpoints = ["api.shop.example", "other.example"].map((host) => ({
    host,
    port: 443,
    protocol: "rest",
    access: "full",
    ...flags,
  }));
  return openShop({}, { secret, endpoints, limits });
};
const typed = (type: string, body) => ({ headers: { "content-type": type }, body });

describe("bodies", () => {
  const REWRITE = { request_body_credential_rewrite: true };

  test("without the flag, a quoted placeholder is plain text and the body still streams", async () => {
    const { send, placeholder } = await open({});
    const body = JSON.stringify({ prompt: `SHOP_TOKEN=${placeholder} and openshell:resolve:env:` });
    for (const url of [SHOP, "https://other.example"]) {
      expect(await send(url, typed("application/json", streamOf([body])))).toMatchObject({ body, length: undefined });
    }
  });

  test("JSON gets the secret escaped, and keeps every other byte", async () => {
    const { send, placeholder, notes } = await open(REWRITE);
    const alias = placeholder.replace("openshell:resolve:env:", "xoxb-OPENSHELL-RESOLVE-ENV-");
    const json = (first, second) =>
      `{ "id": 12345678901234567890, "\\u00e9": "\\"", "a": ${JSON.stringify(first)}, "b": ${JSON.stringify(`\n${second}`)} }`;
    expect((await send(SHOP, typed("Application/JSON; charset=utf-8", json(placeholder, alias)))).body).toBe(
      json(secret, secret),
    );
    expect(notes).toEqual([{ kind: "credential", provider: "shop", action: "injected", place: "body", count: 2 }]);
  });

  test("a form field is encoded again, and the other fields are not", async () => {
    const { send, placeholder } = await open(REWRITE);
    const form = `a=%7e+b&token=${encodeURIComponent(placeholder)}+x`;
    expect((await send(SHOP, typed("application/x-www-form-urlencoded", form))).body).toBe(
      `a=%7e+b&${new URLSearchParams({ token: `${secret} x` }).toString()}`,
    );
  });

  test("a placeholder across two reads is replaced once, and the length is counted in bytes", async () => {
    const { send, placeholder } = await open(REWRITE);
    const bytes = Buffer.from(`naïve 😀 ${placeholder}${placeholder} ✓`);
    const body = `naïve 😀 ${secret}${secret} ✓`;
    for (const at of [3, 9, 20, 60]) {
      expect(await send(SHOP, typed("text/plain", streamOf(cut(bytes, [at]))))).toMatchObject({
        body,
        length: Buffer.byteLength(body),
      });
    }
  });

  test("a body that cannot be rewritten safely is refused", async () => {
    const { send, placeholder } = await open(REWRITE, { credential_body_bytes: 300 });
    for (const sent of [
      typed("application/octet-stream", placeholder),
      typed("application/json", `{"token": ${placeholder}}`),
      typed("application/json", gzipSync("{}")),
      typed("text/plain", encodeURIComponent(placeholder)),
      typed("text/plain", "openshell:resolve:env:UNKNOWN"),
      typed("application/x-www-form-urlencoded", `${placeholder}=1`),
    ]) {
      expect(await send(SHOP, sent)).toMatchObject(UNAVAILABLE);
    }
    expect(await send("https://other.example", typed("text/plain", placeholder))).toMatchObject(MISMATCH);
    expect(await send(SHOP, typed("image/png", Buffer.alloc(300, 0xff)))).toMatchObject({ kind: "sent", length: 300 });
    expect(await send(SHOP, typed("text/plain", streamOf(["x".repeat(301)])))).toMatchObject({
      status: 403,
      hint: expect.stringContaining("credential_body_bytes"),
    });
  });

  test("middleware may keep the agent's placeholder in a new body, but not add one", async () => {
    const { send, placeholder } = await open(REWRITE);
    const through = (before, after) =>
      send(SHOP, {
        ...typed("text/plain", before),
        middleware: (request) => ({ ...request, body: Body.of(Buffer.from(after)) }),
      });
    expect((await through(`private ${placeholder}`, `[REDACTED] ${placeholder}`)).body).toBe(`[REDACTED] ${secret}`);
    expect(await through("nothing", placeholder)).toMatchObject(UNAVAILABLE);
    expect(await through(placeholder, `${placeholder} ${placeholder}`)).toMatchObject(UNAVAILABLE);
  });
});

describe("WebSocket messages", () => {
  const REWRITE = { websocket_credential_rewrite: true };

  async function connect(flags: object, url = SHOP) {
    const opened = await open(flags);
    const { host, request, endpoint, trace } = opened.begin(url);
    const filters = host.webSocket(request, endpoint, trace);
    async function relay(text: string, { kind = "text", middleware = text } = {}) {
      const seen = await filters.beforeMiddleware?.({ kind, data: Buffer.from(text) } as never);
      const message = { kind, data: Buffer.from(middleware) };
      const outcome = seen?.kind === "refusal" ? seen : ((await filters.fromClient?.(message as never)) ?? message);
      return "data" in outcome ? outcome.data.toString() : outcome;
    }
    return { ...opened, relay };
  }

  test("with the flag, JSON is escaped and other text is not", async () => {
    const { relay, placeholder } = await connect(REWRITE);
    expect(await relay(JSON.stringify({ token: placeholder }))).toBe(JSON.stringify({ token: secret }));
    expect(await relay(`PASS oauth:${placeholder}`)).toBe(`PASS oauth:${secret}`);
    expect(await relay("hello", { middleware: placeholder })).toMatchObject(UNAVAILABLE);
  });

  test("without the flag, a placeholder stays a placeholder", async () => {
    const { relay, placeholder } = await connect({});
    expect(await relay(placeholder)).toBe(placeholder);
  });

  test("the binding is that of the handshake", async () => {
    const { relay, placeholder } = await connect(REWRITE, "https://other.example");
    expect(await relay(placeholder)).toMatchObject(MISMATCH);
  });

  test("binary messages to a bound host need the endpoint's consent, and are never rewritten", async () => {
    expect(await (await connect({})).relay("x", { kind: "binary" })).toMatchObject({
      error: "uninspected_credentials",
    });
    const { relay, placeholder } = await connect({ ...REWRITE, allow_uninspected_credentials: true });
    expect(await relay(placeholder, { kind: "binary" })).toBe(placeholder);
  });
});
