import { createHash, generateKeyPairSync } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { status } from "@grpc/grpc-js";
import { createLocalJWKSet, decodeJwt, type JSONWebKeySet, jwtVerify } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CertificateAuthority } from "../../src/certificates/authority.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { gatewayJwtSchema, registrationSchema } from "../../src/middleware/registration.ts";
import { checkBuiltIns, withoutServiceText } from "../../src/middleware/registry.ts";
import { TokenSigner } from "../../src/middleware/signer.ts";
import { CAPABILITY } from "../../src/middleware/wire/protocol.ts";
import { fromStruct } from "../../src/middleware/wire/values.ts";
import { StateFolder } from "../../src/state/folder.ts";
import { tempDir } from "../support/files.ts";
import { type ServiceScript, startService, type Wire } from "../support/service.ts";
import { amend, entry, openRegistry, request, rig } from "./rig.ts";

const refusedWith = (text: string | RegExp) => ({ problems: [{ message: expect.stringMatching(text) }] });

describe("a registration", () => {
  const table = { name: "acme/guard", grpc_endpoint: "https://guard.example:50051", max_payload_bytes: 10 };

  test("has defaults, and reads the older name of its limit", () => {
    expect(
      registrationSchema.parse({ ...table, max_payload_bytes: undefined, max_body_bytes: 7, audience: "" }),
    ).toEqual({
      ...table,
      max_payload_bytes: 7,
      timeout: 500,
      audience: "urn:openshell:extension:middleware:acme/guard",
      allow_insecure_transport: false,
      binding_policy: "dynamic",
      bindings: [],
    });
  });

  test.each([
    ["10ms", 10],
    [" 30s ", 30_000],
    ["", 500],
  ])("reads the timeout %j", (timeout, milliseconds) => {
    expect(registrationSchema.parse({ ...table, timeout }).timeout).toBe(milliseconds);
  });

  const REQUESTS = "http_request_pre_credentials";
  test.each<Wire>([
    ...["", "a b", "openshell/mine", "x".repeat(129)].map((name) => ({ name })),
    ...["unix:///run/guard", "guard.example:1", "https://guard.example/path", "http://guard.example"].map(
      (grpc_endpoint) => ({ grpc_endpoint }),
    ),
    ...["1.5s", "1m", "500", 500, "9ms", "31s"].map((timeout) => ({ timeout })),
    { max_payload_bytes: 4_194_305 },
    { max_payload_bytes: undefined },
    { audience: " padded" },
    { grpc_endpoint: "http://guard.example", allow_insecure_transport: true, tls_ca_cert_path: "ca.pem" },
    { bindings: [REQUESTS] },
    { binding_policy: "exact" },
    { binding_policy: "exact", bindings: [REQUESTS, REQUESTS] },
    { retries: 3 },
  ])("is refused with %j", (change) => {
    expect(registrationSchema.safeParse({ ...table, ...change }).success).toBe(false);
  });
});

describe("start-up", () => {
  test("introduces the proxy, reads the manifest once, and warns of what is left open", async () => {
    const chain = await rig([{}]);
    await chain.send(request());
    expect(chain.service.seen("describe")).toHaveLength(1);
    expect(chain.service.seen("describe")[0]!.gateway).toMatchObject({
      protocolVersion: { major: 1, minor: 0 },
      implementationVersion: "1.2.3",
      supportedCapabilities: [
        CAPABILITY.contract,
        CAPABILITY.httpHooks,
        CAPABILITY.webSocketReturn,
        CAPABILITY.webSocketBinary,
      ],
      requiredCapabilities: [CAPABILITY.contract],
    });
    expect(chain.service.steps.map((step) => step.token)).toEqual([undefined, undefined, undefined]);
    expect(chain.notices).toMatchObject([
      { kind: "warning", message: expect.stringMatching(/s0 has allow_insecure_transport/) },
      { kind: "warning", message: expect.stringMatching(/binding_policy/) },
      { kind: "service", name: "s0", up: true },
    ]);
  });

  test.each<[string, (manifest: Wire) => unknown, RegExp, Wire?]>([
    ["of generation 0", (m) => delete m.extension, /generation 0/],
    ["without a version", (m) => delete m.extension.protocolVersion, /version is missing/],
    ["of another major version", (m) => (m.extension.protocolVersion.major = 2), /version is 2/],
    ["without a name", (m) => (m.extension.implementationName = " "), /implementation name/],
    ["without the contract", (m) => (m.extension.supportedCapabilities = []), /does not support/],
    ["that needs more", (m) => (m.extension.requiredCapabilities = ["openshell.a.b"]), /requires openshell.a.b/],
    ["with a malformed capability", (m) => m.extension.supportedCapabilities.push("Acme.x"), /malformed/],
    ["with a repeated capability", (m) => m.extension.supportedCapabilities.push(CAPABILITY.contract), /repeats/],
    [
      "of unclear generation",
      (m) => (m.extension.supportedCapabilities = [CAPABILITY.contract, CAPABILITY.httpHooks]),
      /without requiring/,
    ],
    ["without bindings", (m) => (m.bindings = []), /no bindings/],
    ["that binds twice", (m) => m.bindings.push(m.bindings[0]), /twice/],
    ["that binds requests on return", (m) => (m.bindings[0].phase = 2), /unknown/],
    ["that takes less than is registered", (m) => (m.bindings[0].maxPayloadBytes = 9), /must be from 1 to 9/],
    ["that takes nothing", (m) => (m.bindings[0].maxPayloadBytes = 0), /and is 0/],
    ["that takes too much", (m) => (m.bindings[0].maxPayloadBytes = 4_194_305), /and is 4194305/],
    ["registered with 0", () => {}, /max_payload_bytes is 0/, { max_payload_bytes: 0 }],
    ["with too short a timeout", (m) => (m.bindings[0].requestTimeout = { nanos: 9e6 }), /10 ms to 30 s/],
    [
      "that lacks a listed binding",
      () => {},
      /does not bind/,
      { binding_policy: "allowlist", bindings: ["http_response_pre_return"] },
    ],
    [
      "that binds more than is listed",
      () => {},
      /not among/,
      { binding_policy: "exact", bindings: ["http_response_pre_return"] },
    ],
  ])("refuses a service %s", async (_name, change, message, table) => {
    const service = await startService({ answer: amend("describe", (manifest) => void change(manifest)) });
    await expect(openRegistry([service.table("guard", table)])).rejects.toMatchObject(refusedWith(message));
  });

  test("accepts a later minor version, unknown optional capabilities, and an allowlist that leaves a binding out", async () => {
    const answer = amend("describe", ({ extension }) => {
      extension.protocolVersion = { major: 1, minor: 9 };
      extension.supportedCapabilities = [CAPABILITY.contract, "openshell.future.thing"];
    });
    const table = { binding_policy: "allowlist", bindings: ["http_response_pre_return"] };
    const chain = await rig([{ operations: ["request", "response"], answer, table }]);
    expect((await chain.send(request("body"))).text).toBe("body");
    expect(chain.service.seen("request")).toEqual([]);
  });

  test("reports every service that is dead or silent, and a name that is used twice", async () => {
    const [dead, silent] = await Promise.all([startService(), startService({ answer: () => [] })]);
    dead.kill();
    const tables = [dead.table("dead"), silent.table("silent", { timeout: "50ms" })];
    await expect(openRegistry(tables, { limits: { middleware_connect_timeout_ms: 1000 } })).rejects.toMatchObject({
      problems: [
        { message: expect.stringMatching(/service dead at http.*ECONNREFUSED/) },
        { message: expect.stringMatching(/service silent .*timeout of 50 ms/) },
      ],
    });
    await expect(openRegistry([dead.table("a"), dead.table("a")])).rejects.toMatchObject(
      refusedWith("a is used twice"),
    );
  });

  test("the channel recovers by itself after a restart", async () => {
    const chain = await rig([{}]);
    chain.service.kill();
    await expect.poll(() => chain.registry.status()).toMatchObject([{ name: "s0", up: false }]);
    expect((await chain.send(request())).refusal?.status).toBe(403);
    await chain.service.restart();
    await expect.poll(() => chain.registry.status()).toMatchObject([{ up: true }]);
    expect((await chain.send(request("again"))).text).toBe("again");
    expect(chain.notices.filter((notice) => notice.kind === "service").map(({ up }) => up)).toEqual([
      true,
      false,
      true,
    ]);
  });
});

describe("a policy's entries", () => {
  async function compile(script: ServiceScript, config: Wire = {}, name = "guard") {
    const service = await startService(script);
    const { registry } = await openRegistry([service.table("guard")]);
    return { service, registry, ...(await registry.compile([entry("dlp", name, { config })])) };
  }

  test("are each validated by their service", async () => {
    const config = { terms: ["a", 1, true, null], nested: { é: "ü" } };
    const { service, problems } = await compile({}, config);
    expect(problems).toEqual([]);
    expect(service.seen("validateConfig").map((seen) => [seen.middlewareName, fromStruct(seen.config)])).toEqual([
      ["guard", config],
    ]);
  });

  test("are refused at their place, with the service's reason made safe", async () => {
    const reason = `bad: \x1b[2J"terms"\n${"x".repeat(500)}`;
    const { chains, problems } = await compile({ answer: amend("validateConfig", { valid: false, reason }) });
    expect(chains).toBeUndefined();
    const message = `network_middlewares.dlp: guard did not accept the config: ${"bad: 2Jterms".padEnd(160, "x")}`;
    expect(problems).toEqual([{ severity: "error", file: "policy.yaml", line: 3, column: 5, message }]);
    expect(withoutServiceText(problems[0]!).message).toBe("network_middlewares.dlp: guard did not accept the config");
  });

  test("are refused on a gRPC error, an unknown name or an oversized config", async () => {
    const answer: ServiceScript["answer"] = (turn) =>
      turn.kind === "validateConfig" ? (turn.hangUp(status.INTERNAL), []) : undefined;
    expect(await compile({ answer })).toMatchObject(refusedWith("ValidateConfig failed with INTERNAL"));
    expect(await compile({}, {}, "constructor")).toMatchObject(refusedWith("neither built in nor registered.*guard"));
    expect(await compile({}, { big: "x".repeat(65_536) })).toMatchObject(refusedWith("over 64 KiB"));
  });

  test("are validated again only if they changed, so a dead service does not block a reload", async () => {
    const { service, registry, chains } = await compile({}, { a: 1 });
    service.kill();
    const moved = await registry.compile([entry("dlp", "guard", { config: { a: 1 }, order: 9 })], chains);
    expect(moved.chains!.select("a.example")!.fingerprint).toBe(chains!.select("a.example")!.fingerprint);
    const loosened = await registry.compile([entry("dlp", "guard", { config: { a: 1 }, failOpen: true })], chains);
    expect(loosened.chains!.select("a.example")!.fingerprint).not.toBe(chains!.select("a.example")!.fingerprint);
    expect((await registry.compile([entry("dlp", "guard", { config: { a: 2 } })], chains)).chains).toBeUndefined();
  });

  test("make a chain only for the hosts that they select", async () => {
    const { registry } = await openRegistry([]);
    const { chains } = await registry.compile([
      entry("some", "openshell/regex", { selects: (host) => host === "a.example" }),
      entry("more", "openshell/regex", { selects: (host) => host.endsWith(".example") }),
    ]);
    const keys = (host: string) => chains!.select(host)?.entries.map(({ key }) => key);
    expect(["a.example", "b.example", "other"].map(keys)).toEqual([["some", "more"], ["more"], undefined]);
    expect(chains!.select("a.example")!.needsCaller).toBe(false);
  });

  test("are checked offline where they name a built-in", async () => {
    const problems = await checkBuiltIns([
      entry("fine", "openshell/regex", { config: { mode: "redact" } }),
      entry("remote", "guard"),
      entry("mode", "openshell/regex", { config: { mode: "deny" } }),
      entry("typo", "openshell/regexp"),
    ]);
    expect(problems.map(({ message }) => message.split(":")[0])).toEqual([
      "network_middlewares.mode",
      "network_middlewares.typo",
    ]);
  });
});

describe("over TLS", () => {
  async function secured(script: ServiceScript = {}, host = "localhost") {
    const ca = await CertificateAuthority.open(await StateFolder.open(tempDir()), DEFAULT_LIMITS);
    const tls = ca.issue(host);
    const dir = tempDir({ "ca.pem": ca.pem, "with-key.pem": ca.pem + tls.key, "empty.pem": "" });
    return { dir, script: { ...script, tls }, table: { tls_ca_cert_path: join(dir, "ca.pem") } };
  }

  test("set-up calls carry the gateway token, a second Describe and traffic that of their sandbox", async () => {
    const { script, table } = await secured({ answer: amend("describe", { expectedAudience: "urn:guard" }) });
    const chain = await rig([{ ...script, table: { ...table, audience: "urn:guard" } }]);
    for (const sandbox of ["box", "box", "other"]) await chain.send(request(), chain.exchange({}, sandbox));

    const keys = createLocalJWKSet(chain.signer.jwks() as JSONWebKeySet);
    const issuer = "openshell-gateway:openshell";
    const options = { audience: "urn:guard", issuer, typ: "openshell-ext+jwt", algorithms: ["EdDSA"] };
    const claims = await Promise.all(
      chain.service.steps.map(async ({ token }) => (await jwtVerify(token!, keys, options)).payload),
    );
    const common = {
      iss: issuer,
      aud: "urn:guard",
      iat: expect.any(Number),
      exp: expect.any(Number),
      jti: expect.any(String),
    };
    const gateway = { ...common, caller_kind: "gateway", sub: issuer };
    const supervisor = (id: string) => ({
      ...common,
      caller_kind: "supervisor",
      sub: `spiffe://openshell/sandbox/${id}`,
      sandbox_id: id,
    });
    expect(claims).toEqual([
      gateway,
      supervisor("box"),
      gateway,
      supervisor("box"),
      supervisor("box"),
      supervisor("other"),
    ]);
    expect(new Set(claims.map(({ jti }) => jti)).size).toBe(3);
    expect(chain.service.seen("request").map(({ context }) => context.sandboxId)).toEqual(["box", "box", "other"]);
  });

  test("a service that refuses Describe with a sandbox's token is warned of, and still used", async () => {
    const { script, table } = await secured({
      answer: (turn) =>
        turn.kind === "describe" && decodeJwt(turn.token!).sandbox_id
          ? (turn.hangUp(status.PERMISSION_DENIED), [])
          : undefined,
    });
    const chain = await rig([{ ...script, table }]);
    expect(chain.notices[0]).toMatchObject({ kind: "warning", message: expect.stringContaining("s0 failed Describe") });
    expect((await chain.send(request("a"))).text).toBe("a");
  });

  test("allow_insecure_transport sends no token even so, and skips the audience check", async () => {
    const { script, table } = await secured({ answer: amend("describe", { expectedAudience: "urn:other" }) });
    const chain = await rig([{ ...script, table: { ...table, allow_insecure_transport: true } }]);
    expect(chain.service.steps.map(({ token }) => token)).toEqual([undefined, undefined]);
  });

  test("the system's roots vouch for a service at an address, if its certificate names that address", async () => {
    async function open(certified: string) {
      const { script, table } = await secured({}, certified);
      const service = await startService(script);
      return openRegistry(
        [service.table("guard", { grpc_endpoint: service.endpoint.replace("localhost", "127.0.0.1") })],
        {
          limits: { middleware_connect_timeout_ms: 1000 },
          systemRoots: () => readFile(table.tls_ca_cert_path, "utf8"),
        },
      );
    }
    expect((await open("127.0.0.1")).registry.status()).toHaveLength(1);
    await expect(open("localhost")).rejects.toMatchObject(refusedWith(/altnames/i));
  });

  test("NODE_TLS_REJECT_UNAUTHORIZED does not make a service trusted", async () => {
    vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
    onTestFinished(() => void vi.unstubAllEnvs());
    const service = await startService((await secured()).script);
    const opening = openRegistry([service.table("guard")], { limits: { middleware_connect_timeout_ms: 1000 } });
    await expect(opening).rejects.toMatchObject(refusedWith(/certificate/));
  });

  test("an untrusted or misnamed certificate, a bad CA file and a wrong audience stop start-up", async () => {
    const { script, table, dir } = await secured({ answer: amend("describe", { expectedAudience: "urn:other" }) });
    const service = await startService(script);
    const open = (extra: Wire, on = service) =>
      openRegistry([on.table("guard", extra)], { limits: { middleware_connect_timeout_ms: 1000 } });
    await expect(open({})).rejects.toMatchObject(refusedWith(/certificate/));
    await expect(open(table)).rejects.toMatchObject(refusedWith(/expects the audience "urn:other"/));
    await expect(open({ ...table, audience: "openshell-gateway:openshell" })).rejects.toMatchObject(
      refusedWith(/differ from the issuer/),
    );
    for (const file of ["with-key.pem", "empty.pem"]) {
      await expect(open({ tls_ca_cert_path: join(dir, file) })).rejects.toMatchObject(
        refusedWith(/certificates and nothing else/),
      );
    }
    const misnamed = await secured({}, "other.example");
    await expect(open(misnamed.table, await startService(misnamed.script))).rejects.toMatchObject(
      refusedWith(/altnames/i),
    );
  });
});

describe("the signer", () => {
  function gateway(more: Wire = {}, pair = generateKeyPairSync("ed25519"), publicKey = pair.publicKey) {
    const dir = tempDir({
      key: pair.privateKey.export({ type: "pkcs8", format: "pem" }),
      public: publicKey.export({ type: "spki", format: "pem" }),
      kid: "\ufeffkey-1\r\n",
    });
    const paths = {
      signing_key_path: join(dir, "key"),
      public_key_path: join(dir, "public"),
      kid_path: join(dir, "kid"),
    };
    return TokenSigner.open({
      gatewayJwt: gatewayJwtSchema.parse({ ...paths, ...more }),
      ownKey: () => Promise.reject(new Error("unused")),
    });
  }

  test("publishes a gateway's key and says where to find it", async () => {
    const signer = await gateway({ gateway_id: "prod" });
    const x = expect.stringMatching(/^[\w-]{43}$/);
    expect(signer.jwks()).toEqual({
      keys: [{ kty: "OKP", crv: "Ed25519", alg: "EdDSA", use: "sig", kid: "key-1", x }],
    });
    expect(signer.discovery("http://admin.example")).toMatchObject({
      issuer: "openshell-gateway:prod",
      jwks_uri: "http://admin.example/.well-known/jwks.json",
    });
  });

  test("names its own key by a hash of it", async () => {
    const { privateKey, publicKey } = generateKeyPairSync("ed25519");
    const ownKey = async () => privateKey.export({ type: "pkcs8", format: "pem" }).toString();
    const kid = createHash("sha256")
      .update(publicKey.export({ type: "spki", format: "der" }))
      .digest("hex")
      .slice(0, 32);
    expect((await TokenSigner.open({ gatewayJwt: undefined, ownKey })).jwks()).toMatchObject({ keys: [{ kid }] });
  });

  test("refuses keys that do not belong together, or are of another kind", async () => {
    await expect(gateway({}, undefined, generateKeyPairSync("ed25519").publicKey)).rejects.toMatchObject(
      refusedWith("not the public key"),
    );
    await expect(gateway({}, generateKeyPairSync("ec", { namedCurve: "P-256" }))).rejects.toMatchObject(
      refusedWith("Ed25519"),
    );
    expect(() => gateway({ ttl_secs: 0 })).toThrow(/above 0/);
  });

  test.each([
    [undefined, 900],
    [100, 100],
    [9999, 3600],
  ])("with ttl_secs %s, replaces a token at 80%% of %i s", async (ttl_secs, life) => {
    const tokens = (await gateway({ ttl_secs })).tokens("urn:guard");
    vi.useFakeTimers({ toFake: ["Date"], now: 1e12 });
    onTestFinished(() => void vi.useRealTimers());
    const first = await tokens("box");
    expect(decodeJwt(first)).toMatchObject({ iat: 1e9, exp: 1e9 + life });
    vi.setSystemTime(1e12 + life * 790);
    expect(await tokens("box")).toBe(first);
    vi.setSystemTime(1e12 + life * 810);
    expect(decodeJwt(await tokens("box")).exp).toBe(1e9 + life * 1.81);
  });
});
