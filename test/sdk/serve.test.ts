import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import { join } from "node:path";
import { Client, credentials, Metadata, status } from "@grpc/grpc-js";
import { SignJWT } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { METHODS } from "../../src/middleware/wire/methods.ts";
import { CAPABILITY } from "../../src/middleware/wire/protocol.ts";
import { defineMiddleware, serve } from "../../src/sdk/index.ts";
import { tempDir, writeFiles } from "../support/files.ts";
import { listen } from "../support/origin.ts";
import { served } from "./hosting.ts";

const { contract, httpHooks, webSocketReturn, webSocketBinary } = CAPABILITY;
const handlers = { request() {}, response: () => ({ stream() {} }), clientMessage() {}, serverMessage() {} };
const everything = defineMiddleware({ name: "kit", binary: true, ...handlers });

/** A caller that can say anything. Each call gives its results, or its status if that is not OK. */
async function caller(middleware = everything, options = {}) {
  const service = await served(middleware, options);
  const client = new Client(`127.0.0.1:${service.port}`, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  onTestFinished(() => client.close());
  const call = (name, events, token?) => {
    const { path, requestSerialize, responseDeserialize } = METHODS[name];
    const metadata = new Metadata();
    if (token) metadata.set("authorization", `Bearer ${token}`);
    const rpc = client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize, metadata);
    for (const event of events) rpc.write(event);
    return rpc
      .end()
      .toArray()
      .catch((error) => `${status[error.code]}: ${error.details}`);
  };
  return { call, lines: service.lines };
}

const offering = (...capabilities) => ({
  gateway: { protocolVersion: { major: 1 }, supportedCapabilities: capabilities, requiredCapabilities: [contract] },
});

test.each([
  ["OpenShell 0.1.0", [contract], [contract], 3],
  ["OpenShell 0.1.9", [contract, httpHooks], [contract, httpHooks], 3],
  ["Sallyport", [contract, httpHooks, webSocketReturn, webSocketBinary], [contract, httpHooks], 4],
])("the manifest for %s uses only what it offers", async (_name, offered, required, bindings) => {
  const { call, lines } = await caller();
  const [manifest] = await call("describe", [offering(...offered)]);
  expect(manifest.extension).toMatchObject({ supportedCapabilities: offered, requiredCapabilities: required });
  expect(manifest.bindings.map(({ operation, phase }) => `${operation}/${phase}`)).toEqual(
    ["1/1", "3/2", "2/1", "2/2"].slice(0, bindings),
  );
  expect(lines.some((line) => line.includes("will pass unseen"))).toBe(bindings === 3);
});

test.each([
  ["says nothing of itself", {}],
  ["speaks version 2", { gateway: { ...offering(contract).gateway, protocolVersion: { major: 2 } } }],
  ["lacks the contract", offering()],
  [
    "requires something unknown",
    { gateway: { ...offering(contract).gateway, requiredCapabilities: ["openshell.a.b"] } },
  ],
])("a caller that %s is refused", async (_name, request) => {
  expect(await (await caller()).call("describe", [request])).toMatch(/^FAILED_PRECONDITION/);
});

const socket = [{ preflight: { phase: 1 } }, { sessionStart: {} }];
test.each([
  ["webSocket", [{ message: { sequence: 1, text: "a" } }]],
  ["webSocket", [socket[0], { message: { sequence: 1, text: "a" } }]],
  ["webSocket", [...socket, { message: { sequence: 2, text: "a" } }, { message: { sequence: 2, text: "a" } }]],
  ["webSocket", [...socket, { message: { sequence: 1 } }]],
  ["response", [{ preflight: { permittedBodyModes: [1, 3] } }, { body: { sequence: 2, data: Buffer.from("a") } }]],
  ["response", [{ preflight: { permittedBodyModes: [1, 3] } }, { trailers: {} }]],
  [
    "responseHook",
    [{ preflight: { response: {}, permittedBodyModes: [2], limits: { maxChunkBytes: 9 } } }, { inputEnd: {} }],
  ],
  ["requestHook", [{}]],
])("events out of order end a %s call with an error: %j", async (name, events) => {
  expect(await (await caller()).call(name, events)).toMatch(/^INVALID_ARGUMENT/);
});

test("a session that the caller ends is closed cleanly", async () => {
  const results = await (await caller()).call("webSocket", [...socket, { sessionEnd: { reason: 1 } }]);
  expect(results).toMatchObject([{ preflightDecision: { action: 1 } }]);
});

test("a handler's error is reported to the author, and its text is not sent", async () => {
  const onError = vi.fn();
  const { call } = await caller(
    defineMiddleware({ name: "kit", request: () => Promise.reject(new Error("payload")), onError }),
  );
  expect(await call("request", [{}])).toBe("INTERNAL: the handler failed");
  expect(onError).toHaveBeenCalledWith(new Error("payload"));
  expect(await call("response", [{ preflight: {} }])).toMatch(/^UNIMPLEMENTED/);
});

test("a config is checked once, however many calls carry it", async () => {
  const config = vi.fn();
  const { call } = await caller(defineMiddleware({ name: "kit", config, request() {} }));
  for (const name of ["validateConfig", "request", "request"]) await call(name, [{}]);
  expect(config).toHaveBeenCalledOnce();
});

test("listening beyond loopback needs TLS and tokens", async () => {
  await expect(serve(everything, { listen: "service.example:50051" })).rejects.toThrow(/set tls and tokens/);
});

describe("tokens", () => {
  const keys = generateKeyPairSync("ed25519");
  const jwks = (pair) => JSON.stringify({ keys: [{ ...pair.publicKey.export({ format: "jwk" }), kid: "1" }] });
  const traffic = { context: { sandboxId: "box" } };
  const now = () => Math.floor(Date.now() / 1000);
  const sign = (claims = {}, { typ = "openshell-ext+jwt", pair = keys } = {}) =>
    new SignJWT({
      iss: "gateway",
      aud: "guard",
      exp: now() + 600,
      caller_kind: "supervisor",
      sandbox_id: "box",
      ...claims,
    })
      .setProtectedHeader({ alg: "EdDSA", typ, kid: "1" })
      .sign(pair.privateKey);
  const guarded = async () => {
    const dir = tempDir({ "jwks.json": `\ufeff${jwks(keys)}` });
    return {
      dir,
      ...(await caller(everything, { tokens: { jwks: join(dir, "jwks.json"), audience: "guard", issuer: "gateway" } })),
    };
  };

  test("a supervisor may send traffic, and the gateway may describe", async () => {
    const { call } = await guarded();
    expect(await call("request", [traffic], await sign())).toMatchObject([{ decision: 1 }]);
    const gateway = await sign({ caller_kind: "gateway", sandbox_id: undefined });
    expect(await call("describe", [offering(contract)], gateway)).toMatchObject([{ expectedAudience: "guard" }]);
  });

  test.each([
    ["has another audience", () => sign({ aud: "other" }), /^UNAUTHENTICATED/],
    ["has another issuer", () => sign({ iss: "other" }), /^UNAUTHENTICATED/],
    ["has expired", () => sign({ exp: now() - 1 }), /^UNAUTHENTICATED/],
    ["never expires", () => sign({ exp: undefined }), /^UNAUTHENTICATED/],
    ["is of another type", () => sign({}, { typ: "JWT" }), /^UNAUTHENTICATED/],
    ["has another signer", () => sign({}, { pair: generateKeyPairSync("ed25519") }), /^UNAUTHENTICATED/],
    ["is the gateway's", () => sign({ caller_kind: "gateway" }), /^PERMISSION_DENIED/],
    ["is another sandbox's", () => sign({ sandbox_id: "other" }), /^PERMISSION_DENIED/],
  ])("traffic is refused if its token %s", async (_name, token, refusal) => {
    const { call } = await guarded();
    expect(await call("request", [traffic], await token())).toMatch(refusal);
    expect(await call("webSocket", [{ preflight: traffic }], await token())).toMatch(refusal);
  });

  test.each(Object.keys(METHODS))("%s is refused without one", async (name) => {
    expect(await (await guarded()).call(name, [{}])).toMatch(/^UNAUTHENTICATED/);
  });

  test("one that was accepted is refused once it has expired", async () => {
    const { call } = await guarded();
    const token = await sign();
    expect(await call("request", [traffic], token)).toHaveLength(1);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 601_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await call("request", [traffic], token)).toMatch(/^UNAUTHENTICATED/);
  });

  test("a new key is used without a restart", async () => {
    const { call, dir } = await guarded();
    const pair = generateKeyPairSync("ed25519");
    writeFiles(dir, { "jwks.json": jwks(pair) });
    expect(await call("request", [traffic], await sign({}, { pair }))).toMatchObject([{ decision: 1 }]);
  });

  test("the keys can come from a URL", async () => {
    const { port } = await listen(createServer((_request, response) => response.end(jwks(keys))));
    const { call } = await caller(everything, {
      tokens: { jwks: `http://127.0.0.1:${port}/jwks.json`, audience: "guard" },
    });
    expect(await call("request", [traffic], await sign())).toMatchObject([{ decision: 1 }]);
  });

  test("a missing key file stops the start", async () => {
    await expect(served(everything, { tokens: { jwks: join(tempDir(), "none"), audience: "guard" } })).rejects.toThrow(
      /JWKS/,
    );
  });
});
