import { randomBytes } from "node:crypto";
import { brotliCompressSync, gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { Body } from "../../src/http/body.ts";
import { HeaderList } from "../../src/http/headers.ts";
import type { Request } from "../../src/http/message.ts";
import { refuse } from "../../src/http/refusal.ts";
import type { Middleware, Stage } from "../../src/middleware/stage.ts";
import { fromStruct } from "../../src/middleware/wire/values.ts";
import { replaceTerm, type ServiceScript, type Wire } from "../support/service.ts";
import { amend, chunked, drain, gate, NEVER, remove, request, rig, write } from "./rig.ts";

const lines = (headers: Wire[]) => headers.map(({ name, value }) => `${name}: ${value}`);
const PLACEHOLDER = "openshell:resolve:env:TOKEN";
const GZIP = { headers: ["Content-Encoding", "gzip"] };
const redacting = { judge: replaceTerm, config: { term: "secret", deny: "forbidden" } };

const WAYS: [string, ServiceScript][] = [
  ["generation 1", {}],
  ["a whole-body hook", { generation: 2 }],
  ["a duplex hook", { generation: 2, mode: "stream" }],
];

describe("a stage is given", () => {
  test("the context, target, config, body and the headers that it may see", async () => {
    const chain = await rig([{ config: { level: 3 } }]);
    const exchange = chain.exchange();
    exchange.trace.caller = { kind: "program", pid: 7, executable: "/usr/bin/curl", ancestors: ["/bin/sh"] };
    const hidden = ["Authorization", "a", "Cookie", "c", "X-Amz-Date", "d", "X-OpenShell-Credential-Id", "e"];
    const headers = ["X-B", "1", ...hidden, "X-A", Buffer.from("é").toString("latin1"), "X-B", PLACEHOLDER];
    expect((await chain.send(request("hello", { url: "/a%20b?q=1&r", headers }), exchange)).raw).toEqual(headers);

    const [seen] = chain.service.seen("request");
    expect(seen).toMatchObject({
      phase: 1,
      middlewareName: "s0",
      body: Buffer.from("hello"),
      context: {
        requestId: exchange.trace.id,
        sandboxId: "box",
        originatingProcess: { binary: "/usr/bin/curl", pid: 7, ancestors: ["/bin/sh"] },
      },
      target: { scheme: "https", host: "api.example", port: 443, method: "POST", path: "/a%20b", query: "q=1&r" },
    });
    expect(fromStruct(seen!.config)).toEqual({ level: 3 });
    expect(lines(seen!.headers)).toEqual(["x-b: 1", "x-a: é", `x-b: ${PLACEHOLDER}`]);
  });

  test("as much of the calling process as fits", async () => {
    const chain = await rig([{}]);
    for (const executable of ["/bin/a", "/a".repeat(3000)]) {
      const exchange = chain.exchange();
      exchange.trace.caller = {
        kind: "program",
        pid: 7,
        executable,
        ancestors: ["1", "2", "3"].map((n) => n.repeat(1500)),
      };
      await chain.send(request(), exchange);
    }
    const processes = chain.service.seen("request").map(({ context }) => context.originatingProcess);
    expect(processes.map((process) => process?.ancestors.map((path: string) => path[0]))).toEqual([
      ["1", "2"],
      undefined,
    ]);
  });

  test.each([
    ["request_header_count_over_capacity", { headers: Array.from({ length: 129 }, () => ["x", "y"]).flat() }],
    ["request_header_bytes_over_capacity", { headers: ["x", "y".repeat(65_536)] }],
    ["request_target_over_capacity", { url: `/?${"q".repeat(33_000)}` }],
  ])("nothing, rather than a part, on %s", async (code, parts) => {
    const chain = await rig([{}]);
    expect((await chain.send(request("x", parts))).refusal?.reason).toBe(`middleware_failed: ${code}`);
    expect(chain.service.seen("request")).toEqual([]);
  });

  test("no head that is not UTF-8, and fail_open does not let one through", async () => {
    const chain = await rig([{ failOpen: true }]);
    expect((await chain.send(request("x", { headers: ["x", "\xff"] }))).refusal?.status).toBe(403);
  });
});

describe.each(WAYS)("through %s", (_name, way) => {
  test("each stage sees the changes of those before it", async () => {
    const chain = await rig([
      { ...way, judge: replaceTerm, config: { term: "one", with: "two!" } },
      { ...way, operations: ["response"] },
      { ...way, judge: replaceTerm, config: { term: "two", with: "three" } },
    ]);
    expect((await chain.send(request(chunked(["a one", " b"])))).text).toBe("a three! b");
    expect(
      chain.notes
        .filter((note) => note.kind === "stage" && note.transformed)
        .map((note) => note.kind === "stage" && note.entry),
    ).toEqual(["e0", "e2"]);
    await chain.expectNothingLeft();
  });

  test("a denial stops the chain, even under fail_open", async () => {
    const later = vi.fn(() => undefined);
    const chain = await rig([{ ...way, ...redacting, failOpen: true }, { judge: later }]);
    expect((await chain.send(request("forbidden"))).refusal).toMatchObject({
      status: 403,
      error: "middleware_denied",
      detail: "Request rejected by configured middleware",
      policy: "api",
      reason: "middleware_denied:e0:not_allowed",
      fields: { layer: "l7", middleware: "e0", reason_code: "not_allowed" },
    });
    expect(later).not.toHaveBeenCalled();
    await chain.expectNothingLeft();
  });

  test("a request without a body is judged, and still has none", async () => {
    const chain = await rig([way]);
    expect(((await chain.chain.request(request(), chain.exchange())) as Request).body).toBe(Body.none);
    expect(chain.outcomes()).toContain("e0 allow");
  });

  test("a compressed body is shown decoded, and goes on decoded only if it was changed", async () => {
    const chain = await rig([{ ...way, ...redacting }]);
    const changed = await chain.send(request(brotliCompressSync("a secret"), { headers: ["Content-Encoding", "br"] }));
    expect([changed.text, changed.length, changed.headers]).toEqual(["a [X]", 5, {}]);
    const original = gzipSync("nothing to see", { level: 1 });
    expect(await chain.send(request(original, GZIP))).toMatchObject({
      bytes: original,
      length: original.length,
      raw: GZIP.headers,
    });
    expect(chain.service.transcript()).toContain("nothing to see");
    expect(chain.service.transcript()).not.toContain("content-encoding");
  });

  test.each([
    ["an unknown coding", Buffer.from("x"), "compress", /body_undecodable/],
    ["a corrupt coding", gzipSync("some text").subarray(0, -6), "gzip", /corrupt_content_coding/],
    ["a bomb", gzipSync(gzipSync(Buffer.alloc(30_000_000))), "gzip, gzip", /over_capacity|decompression_limit/],
  ])("%s is refused", async (_what, bytes, coding, code) => {
    const chain = await rig([{ ...way, record: false }]);
    const { refusal } = await chain.send(request(bytes, { headers: ["Content-Encoding", coding] }));
    expect(refusal).toMatchObject({ status: 403, reason: expect.stringMatching(code) });
    await chain.expectNothingLeft();
  });

  test("body-aware policy judges every change before the next stage sees it", async () => {
    const later = vi.fn(() => undefined);
    const chain = await rig([{ ...way, ...redacting, failOpen: true }, { judge: later }]);
    const no = refuse({ cause: "rule", status: 403, error: "policy_denied", detail: "no such tool", hint: "" });
    const judge = vi.fn((_bytes: Buffer) => no);
    const recheck = { limit: 100, tooLarge: () => no, judge };
    expect((await chain.send(request("a secret"), chain.exchange({ recheck }))).refusal).toMatchObject({
      cause: "rule",
      error: "middleware_failed",
    });
    expect([judge.mock.calls.map(String), later.mock.calls]).toEqual([["a [X]"], []]);
    expect((await chain.send(request("unchanged"), chain.exchange({ recheck }))).text).toBe("unchanged");
  });

  test("a client that leaves ends the stage", async () => {
    const chain = await rig([way]);
    const exchange = chain.exchange();
    const left = refuse({ cause: "disconnect", status: 499, error: "left", detail: "", hint: "" });
    const broken = gate();
    const read = () => broken.passed.then(() => Promise.reject(new Error("aborted")));
    const sending = chain.chain
      .request(request(new Body({ read, trailers: () => HeaderList.empty, cancel() {} })), exchange)
      .then(drain);
    await expect.poll(() => chain.service.seen("begin").length).toBe(way.generation === 2 ? 1 : 0);
    exchange.lifetime.end(left);
    broken.open();
    await sending.catch(() => {});
    await chain.expectNothingLeft();
    expect(chain.service.seen("sessionEnd")).toMatchObject(way.generation === 2 ? [{ reason: 2 }] : []);
    expect(chain.outcomes().join()).not.toContain("fail");
  });
});

describe("a whole body", () => {
  test("gets a stated length, and is replaced only when the result says so", async () => {
    const chain = await rig([{ answer: amend("request", { body: Buffer.from("ignored") }) }]);
    expect(await chain.send(request(chunked(["a", "b"]), { headers: ["Trailer", "x"] }))).toMatchObject({
      text: "ab",
      length: 2,
      raw: [],
    });
    chain.service.script.answer = amend("request", { hasBody: true });
    expect(await chain.send(request("gone"))).toMatchObject({ text: "", length: 0 });
  });

  test("over a stage's limit is refused unread, or under fail_open goes on to the other stages", async () => {
    const strict = await rig([{ limit: 4 }]);
    expect((await strict.send(request("1234"))).text).toBe("1234");
    const { refusal } = await strict.send(request(chunked([NEVER], [], 5)));
    expect(refusal).toMatchObject({
      reason: "middleware_failed: request_body_over_capacity",
      hint: expect.stringContaining("max_payload_bytes"),
    });
    expect(refusal!.fields).toEqual({ layer: "l7" });

    const lenient = await rig([{ limit: 4, failOpen: true }, redacting]);
    expect((await lenient.send(request(chunked(["a s", "ecr", "et"])))).text).toBe("a [X]");
    expect(lenient.outcomes()).toEqual(["e0 fail_open request_body_over_capacity", "e1 allow"]);
  });

  test("of 4 MiB passes both ways, and one that compressing made larger still fits", async () => {
    const limit = 4 * 1024 * 1024;
    const [sent, replacement] = [randomBytes(limit), randomBytes(limit)];
    const chain = await rig([{ limit, record: false, judge: (data) => (data.equals(sent) ? replacement : undefined) }]);
    expect((await chain.send(request(sent))).bytes.equals(replacement)).toBe(true);
    expect((await chain.send(request(gzipSync(sent, { level: 0 }), GZIP))).bytes.equals(replacement)).toBe(true);
  });

  test("that a stage compressed is decoded for the next", async () => {
    const answer = amend("request", { headerMutations: [write("content-encoding", "gzip")] });
    const chain = await rig([{ judge: (data) => gzipSync(data), answer }, {}]);
    for (const sent of [
      request("text"),
      request(brotliCompressSync("text"), { headers: ["content-encoding", "br"] }),
    ]) {
      const { bytes, raw } = await chain.send(sent);
      expect([String(gunzipSync(bytes)), raw]).toEqual(["text", ["content-encoding", "gzip"]]);
    }
    expect(chain.services[1]!.seen("request").map(({ body }) => String(body))).toEqual(["text", "text"]);
  });

  test("with trailers cannot be shown to generation 1", async () => {
    const chain = await rig([{}]);
    expect((await chain.send(request(chunked(["a"], ["x", "y"])))).refusal?.reason).toContain(
      "request_trailers_unsupported",
    );
  });

  test("that stalls gets 408", async () => {
    const chain = await rig([{ failOpen: true }], { middleware_idle_timeout_ms: 20 });
    expect((await chain.send(request(chunked(["a", NEVER])))).refusal).toMatchObject({
      status: 408,
      error: "request_timeout",
    });
    await chain.expectNothingLeft();
  });

  test("is not waited for when a gRPC call turns out to be a stream", async () => {
    const chain = await rig([{ ...redacting, failOpen: true }]);
    const grpc = { headers: ["content-type", "application/grpc"] };
    expect((await chain.send(request(chunked(["a secret"]), grpc))).text).toBe("a [X]");
    const replied = gate();
    const open = await chain.chain.request(request(chunked(["one ", replied.passed, "two"]), grpc), chain.exchange());
    replied.open();
    expect((await drain(open)).text).toBe("one two");
    expect(chain.outcomes()).toEqual(["e0 allow", "e0 fail_open body_open_ended"]);
  });
});

describe("header mutations", () => {
  test("apply in order", async () => {
    const headerMutations = [
      write("X-Append", "2", 1),
      write("x-over", "é"),
      write("x-skip", "no", 3),
      write("x-new", "n", 3),
      remove("X-Gone"),
      remove("absent"),
    ];
    const chain = await rig([{ answer: amend("request", { headerMutations }) }]);
    const headers = ["X-Over", "1", "X-Append", "1", "X-Over", "2", "X-Skip", "1", "X-Gone", "1", "X-Gone", "2"];
    expect((await chain.send(request("", { headers }))).raw).toEqual([
      "X-Append",
      "1",
      "X-Skip",
      "1",
      "x-append",
      "2",
      "x-over",
      "\xc3\xa9",
      "x-new",
      "n",
    ]);
  });

  test("that are invalid fail the stage, and none of its result is used", async () => {
    const chain = await rig([{ ...redacting, failOpen: true }]);
    const cases: [string, Wire[]][] = [
      ["count_over_capacity", Array.from({ length: 64 }, () => remove("x"))],
      ["empty", [{}]],
      ["invalid_name", [write("a b", "")]],
      ["invalid_name", [remove("\u212a")]],
      ...[
        "Authorization",
        "cookie",
        "host",
        "content-length",
        "te",
        "upgrade",
        "x-amz-a",
        "x-openshell-credential",
      ].map((name): [string, Wire[]] => ["protected_header", [remove(name)]]),
      ["hop_by_hop_header", [write("x-hop", "1")]],
      ["unsafe_value", [write("x", "a\r\nb: c")]],
      ["unsafe_value", [write("x", "\x7f")]],
      ["credential_placeholder", [write("x", encodeURIComponent(PLACEHOLDER))]],
      ["credential_placeholder", [write("x", `Basic ${btoa(`me:${PLACEHOLDER}`)}`)]],
      ["bytes_over_capacity", [write("x", "y".repeat(32_768))]],
      ["invalid_existing_action", [write("x", "y", 9)]],
      ["missing_existing_action", [write("x", "y", 0)]],
    ];
    for (const [, mutations] of cases) {
      chain.service.script.answer = amend("request", {
        headerMutations: [write("x-fine", "1"), ...mutations],
        findings: [{ count: 1 }],
      });
      expect(await chain.send(request("a secret", { connection: ["x-hop"] }))).toMatchObject({
        text: "a secret",
        raw: [],
      });
    }
    expect(chain.outcomes()).toEqual(cases.map(([code]) => `e0 fail_open header_mutation_${code}`));
    expect(chain.notes).toHaveLength(cases.length);
  });
});

describe("diagnostics", () => {
  const faulty: [string, Wire][] = [
    ["response_reason_over_capacity", { reason: "é".repeat(2049) }],
    ["response_reason_code_invalid", { reasonCode: "Not A Code" }],
    ["response_findings_over_capacity", { findings: Array.from({ length: 33 }, () => ({})) }],
    ["response_finding_over_capacity", { findings: [{ label: "x".repeat(4096) }] }],
    [
      "response_metadata_count_over_capacity",
      { metadata: Object.fromEntries(Array.from({ length: 65 }, (_, n) => [n, ""])) },
    ],
    ["response_metadata_bytes_over_capacity", { metadata: { key: "x".repeat(32_766) } }],
  ];

  test.each(faulty)("with %s fail an approval, and leave a denial a denial", async (code, fields) => {
    const chain = await rig([{ ...redacting, failOpen: true, answer: amend("request", fields) }]);
    expect((await chain.send(request("a secret"))).text).toBe("a secret");
    const { refusal } = await chain.send(request("forbidden"));
    expect(chain.outcomes()).toEqual([`e0 fail_open ${code}`, expect.stringMatching(/^e0 deny/)]);
    expect(JSON.stringify(refusal)).not.toContain("Not A Code");
  });

  test("reach the log only as identifiers", async () => {
    const findings = [
      { type: "pii.email", label: "email", count: 2, severity: "high", confidence: "high" },
      { type: "found SECRET", label: "it was SECRET", count: 1, severity: "SECRET", confidence: "SECRET" },
    ];
    const chain = await rig([
      { answer: amend("request", { findings, reason: "SECRET", metadata: { SECRET: "SECRET" } }) },
    ]);
    await chain.send(request("body"));
    expect(chain.notes).toMatchObject([
      {
        kind: "stage",
        entry: "e0",
        middleware: "s0",
        operation: "request",
        transformed: false,
        units: 1,
        inputBytes: 4,
      },
      { kind: "finding", type: "pii.email", label: "email", count: 2, severity: "high", confidence: undefined },
      { kind: "finding", type: "s0.finding", label: "External middleware finding", count: 1, severity: "medium" },
    ]);
    expect(JSON.stringify(chain.notes)).not.toContain("SECRET");
  });
});

function inProcess(stage: Stage, dialect: Middleware["dialect"] = "native"): { use: Middleware } {
  return { use: { dialect, bindings: { request: { limit: 1000, timeoutMs: 20_000 } }, configure: () => () => stage } };
}

describe("capacity", () => {
  test("requests wait for a work slot, past the queue get 503, and do not hold up another sandbox", async () => {
    const busy = gate();
    const chain = await rig(
      [{ ...inProcess({ open: () => ({ action: "whole" }), unit: () => ({ action: "allow" }) }), failOpen: true }],
      {
        middleware_evaluations: 1,
        middleware_waiting: 1,
      },
    );
    const admitted = [chain.send(request(chunked([busy.passed, "first"]))), chain.send(request("second"))];
    expect((await chain.send(request("third"))).refusal).toMatchObject({
      status: 503,
      error: "middleware_failed",
      hint: expect.stringContaining("middleware_evaluations"),
    });
    expect((await chain.send(request("other"), chain.exchange({}, "other"))).text).toBe("other");
    busy.open();
    expect((await Promise.all(admitted)).map(({ text }) => text)).toEqual(["first", "second"]);
    await chain.expectNothingLeft();
  });

  test("held bytes are bounded", async () => {
    const chain = await rig([{ failOpen: true }], { middleware_held_bytes: 5 });
    expect((await chain.send(request("12345"))).text).toBe("12345");
    expect((await chain.send(request("123456"))).refusal).toMatchObject({
      status: 503,
      hint: expect.stringContaining("middleware_held_bytes"),
    });
    await chain.expectNothingLeft();
  });

  test("the stages of a chain share one deadline", async () => {
    const chain = await rig([{ ...inProcess({ open: () => NEVER }), failOpen: true }, {}], {
      middleware_chain_timeout_ms: 20,
    });
    await chain.send(request());
    expect(chain.outcomes()).toEqual([
      "e0 fail_open middleware_chain_timeout",
      "e1 fail_closed middleware_chain_timeout",
    ]);
  });
});

describe("code in the proxy's process", () => {
  test("that throws has failed, and its message goes nowhere", async () => {
    const chain = await rig([
      inProcess({ open: () => Promise.reject(new Error("SECRET")), end: () => JSON.parse("") }),
    ]);
    const { refusal } = await chain.send(request());
    expect(refusal?.reason).toBe("middleware_failed: middleware_error");
    expect(JSON.stringify([refusal, chain.notes])).not.toContain("SECRET");
  });

  test.each([
    ["native", "/masked"],
    ["hooks", "/notes"],
  ] as const)("as a %s stage leaves the path at %s", async (dialect, path) => {
    const chain = await rig([
      inProcess({ open: () => ({ action: "head", target: { path: "/masked", query: undefined } }) }, dialect),
    ]);
    const exchange = chain.exchange();
    exchange.trace.path = "/notes";
    expect([((await chain.chain.request(request(), exchange)) as Request).target.path, exchange.trace.path]).toEqual([
      path,
      path,
    ]);
  });

  test("cannot fail open while it holds bytes back", async () => {
    const unit: Stage["unit"] = ({ sequence }) =>
      sequence === 1 ? { action: "allow", data: Buffer.alloc(0), holding: true } : JSON.parse("");
    const chain = await rig([{ ...inProcess({ open: () => ({ action: "stream" }), unit }), failOpen: true }]);
    expect(await chain.send(request(chunked(["a", "b"])))).toMatchObject({
      text: "",
      refusal: { error: "middleware_failed" },
    });
  });

  test("that promised to keep the length is held to it, and the last bytes wait for its last word", async () => {
    let answer: Stage["unit"] = () => ({ action: "allow" });
    const chain = await rig([
      inProcess({ open: () => ({ action: "stream", sameLength: true }), unit: (unit) => answer!(unit) }),
    ]);
    const send = () => chain.send(request(chunked(["ab", "cd"], [], 4)));
    expect(await send()).toMatchObject({ text: "abcd", length: 4 });
    answer = ({ last }) => ({ action: last ? "deny" : "allow" });
    expect(await send()).toMatchObject({ text: "ab", refusal: { error: "middleware_denied" } });
    answer = () => ({ action: "allow", data: Buffer.from("x") });
    expect((await send()).refusal?.reason).toContain("output_length_mismatch");
  });
});

describe("openshell/regex", () => {
  test("redacts keys from a body and reports how many", async () => {
    const chain = await rig([{ use: "openshell/regex" }]);
    expect((await chain.send(request("é sk-0123456789abcde, SK-0123456789abcdef"))).text).toBe(
      "é sk-0123456789abcde, SK-0123456789abcdef",
    );
    expect((await chain.send(request("é task-0123456789abcdef sk-0123456789_abcdef-XYZ."))).text).toBe(
      "é ta[REDACTED] [REDACTED].",
    );
    expect(chain.notes).toMatchObject([
      { transformed: false },
      { transformed: true },
      {
        kind: "finding",
        type: "regex.openai",
        label: "openai regex match",
        count: 2,
        severity: "medium",
        confidence: "medium",
      },
    ]);
  });

  test("fails on a body that is not UTF-8, or is over 256 KiB", async () => {
    const chain = await rig([{ use: "openshell/regex" }]);
    for (const body of [Buffer.from([0xff]), "x".repeat(262_145), `sk-${"x".repeat(262_141)}`])
      await chain.send(request(body));
    expect(chain.outcomes()).toEqual([
      "e0 fail_closed body_not_utf8",
      "e0 fail_closed request_body_over_capacity",
      "e0 allow",
    ]);
  });
});

test("traffic that cannot be read is refused unless every entry fails open", async () => {
  const lenient = await rig([{ use: "openshell/regex", failOpen: true }]);
  expect(lenient.chain.opaque(lenient.exchange().trace, "tls_skip")).toBeUndefined();
  expect(lenient.notes).toMatchObject([{ kind: "coverage", operation: "tunnel", state: "tls_skip" }]);
  const strict = await rig([{ use: "openshell/regex", failOpen: true }, { use: "openshell/regex" }]);
  expect(strict.chain.opaque(strict.exchange().trace, "raw_tcp")?.hint).toContain("network_middlewares.e1");
});
