import { status } from "@grpc/grpc-js";
import { describe, expect, test } from "vitest";
import { Body } from "../../src/http/body.ts";
import { HeaderList } from "../../src/http/headers.ts";
import type { Request } from "../../src/http/message.ts";
import { refuse } from "../../src/http/refusal.ts";
import { replaceTerm, type ServiceScript, type Wire } from "../support/service.ts";
import { amend, chunked, drain, gate, NEVER, remove, request, response, rig, write } from "./rig.ts";

const hook: ServiceScript = { generation: 2, operations: ["request", "response"] };
const duplex: ServiceScript = { ...hook, mode: "stream" };
const names = (headers: Wire[]) => headers.map(({ name }) => name);
const chunk = (text: string) => ({ outputChunk: { data: Buffer.from(text) } });
const start = (outputBodyBytes?: number) => ({ outputStart: { outputBodyBytes } });
const FINISH = { finish: {} };

/** A duplex service that sends exactly these results after each kind of event, and nothing else. */
function scripted(results: Record<string, Wire[]>): ServiceScript {
  return { ...duplex, answer: ({ kind }) => (/^(begin|input)/.test(kind) ? (results[kind] ?? []) : undefined) };
}

describe("a preflight", () => {
  function offer({ permittedBodyModes, unavailableBodyModes, limits, declaredBodyBytes }: Wire) {
    return [
      permittedBodyModes.join(),
      unavailableBodyModes.map(({ mode, reason }: Wire) => `${mode} for ${reason}`).join(),
      Number(limits.maxChunkBytes),
      Number(limits.maxWholeBodyBytes),
      limits.idleTimeout && Number(limits.idleTimeout.seconds),
      declaredBodyBytes && Number(declaredBodyBytes),
    ];
  }

  test("lists each mode as permitted or unavailable, with the limits and the declared length", async () => {
    const chain = await rig([{ ...hook, mode: "skip", limit: 4 }]);
    const type = (value: string) => ({ headers: ["Content-Type", value] });
    for (const message of [
      request(),
      request("12345"),
      request(chunked([]), type("application/grpc")),
      response(),
      response(chunked([]), type("text/event-stream")),
      response("1", { version: "1.0" }),
    ]) {
      await chain.send(message);
    }
    expect(chain.service.seen("preflight").map(offer)).toEqual([
      ["1,2", "", 4, 4, 30, 0],
      ["2", "1 for 5", 4, 0, 30, 5],
      ["2", "1 for 6", 4, 0, 30, null],
      ["", "1 for 1,2 for 1", 0, 0, null, 0],
      ["2", "1 for 6", 4, 0, 30, null],
      ["1", "2 for 7", 4, 4, null, 1],
    ]);
    expect(chain.service.seen("preflight").map(({ phase }) => phase)).toEqual([1, 1, 1, 2, 2, 2]);
    await expect.poll(() => chain.service.seen("sessionEnd").map(({ reason }) => reason)).toEqual(Array(6).fill(10));
  });

  test("offers a heads-only service nothing, and lets it change headers", async () => {
    const chain = await rig([
      { ...hook, limit: 0, answer: amend("preflight", { headerMutations: [write("x", "1")] }) },
    ]);
    const delivered = await chain.send(response("not gzip", { headers: ["Content-Encoding", "gzip"] }));
    expect(delivered).toMatchObject({ text: "not gzip", raw: ["Content-Encoding", "gzip", "x", "1"] });
    expect(chain.service.seen("preflight").map(offer)).toEqual([["", "", 0, 0, null, 8]]);
    expect(chain.chain.askUpstream(HeaderList.empty).raw).toEqual([]);
  });

  test("hides every value of a header that holds a placeholder, also from response stages", async () => {
    const chain = await rig([hook]);
    const asked = request("", {
      headers: ["X-Key", "plain", "X-Key", "openshell:resolve:env:KEY", "Cookie", "c", "Accept", "*/*"],
    });
    await chain.send(asked);
    await chain.send(response("ok"), undefined, asked);
    const [outbound, inbound] = chain.service.seen("preflight");
    expect([names(outbound!.request.headers), names(inbound!.response.requestHeaders)]).toEqual([
      ["accept"],
      ["accept"],
    ]);

    for (const mutation of [remove("x-key"), write("content-encoding", "gzip")]) {
      chain.service.script.answer = amend("preflight", { headerMutations: [mutation] });
      const { refusal } = await chain.send(asked);
      expect(refusal?.fields).toEqual({
        layer: "l7",
        middleware: "e0",
        failure_code: "header_mutation_protected_header",
      });
    }
  });

  test("comes once the stage before has settled its headers and its length", async () => {
    const early = amend("preflight", { headerMutations: [write("x-early", "1")] });
    const late = amend("wholeBody", { headerMutations: [write("etag", "new")] });
    const answer: ServiceScript["answer"] = (turn) => early(turn) ?? late(turn);
    const chain = await rig([
      { ...hook, judge: () => "longer", answer },
      { ...hook, mode: "skip" },
      { operations: ["response"] },
    ]);
    const delivered = await chain.send(
      response("old", { headers: ["Content-Length", "3", "ETag", "old", "Digest", "d"] }),
    );
    expect(delivered.refusal).toBeUndefined();
    expect(delivered).toMatchObject({ text: "longer", length: 6, raw: ["Digest", "d", "x-early", "1", "etag", "new"] });
    expect(names(chain.service.seen("begin")[0]!.headers)).toEqual(["content-length", "etag", "digest", "x-early"]);
    const [second] = chain.services[1]!.seen("preflight");
    expect([Number(second!.declaredBodyBytes), second!.response.headers.at(-1).value]).toEqual([6, "6"]);
    expect(String(chain.services[2]!.seen("body")[0]!.data)).toBe("longer");
  });
});

test("a whole body is bounded by the limit that the stage chose", async () => {
  const chain = await rig([hook]);
  const codes = [];
  for (const [maxBodyBytes, replacement] of [
    [4, "1234"],
    [3, "1"],
    [4, "12345"],
    [0, "1"],
    [262_145, "1"],
  ] as const) {
    chain.service.script.answer = amend("preflight", { inspect: { wholeBody: { maxBodyBytes } } });
    chain.service.script.judge = () => replacement;
    codes.push((await chain.send(request("body"))).refusal?.fields?.failure_code);
  }
  expect(codes).toEqual([
    undefined,
    "body_over_limit",
    "body_over_limit",
    "middleware_lifecycle_violation",
    "middleware_lifecycle_violation",
  ]);
});

test.each([
  [status.DEADLINE_EXCEEDED, "middleware_timeout"],
  [status.UNIMPLEMENTED, "middleware_lifecycle_violation"],
  [status.PERMISSION_DENIED, "middleware_unavailable"],
])("gRPC status %i is reported as %s", async (code, name) => {
  const chain = await rig([
    { ...hook, answer: (turn) => (turn.kind === "preflight" ? (turn.hangUp(code), []) : undefined) },
  ]);
  expect((await chain.send(request())).refusal?.fields?.failure_code).toBe(name);
});

describe("a duplex stage", () => {
  test("passes a two-way gRPC stream message by message, and a long pause is not held against anyone", async () => {
    const chain = await rig([{ ...duplex, judge: replaceTerm, config: { term: "secret" } }], {
      middleware_idle_timeout_ms: 600,
    });
    const [opened, replied] = [gate(), gate()];
    const body = chunked([opened.passed, "one secret", replied.passed, "two"]);
    const open = (await chain.chain.request(
      request(body, { headers: ["content-type", "application/grpc"] }),
      chain.exchange(),
    )) as Request;
    opened.open();
    expect(String(await open.body.read())).toBe("one [X]");
    setTimeout(replied.open, 900);
    expect((await drain(open)).text).toBe("two");
  });

  test("may take all of its input before it gives anything, and state the length", async () => {
    const chain = await rig([{ ...scripted({ inputEnd: [start(3), chunk("n"), chunk("ew"), FINISH] }), limit: 2 }]);
    expect(await chain.send(request("12345"))).toMatchObject({ text: "new", length: 3 });
    expect(chain.service.seen("inputChunk").map(({ data }) => String(data))).toEqual(["12", "34", "5"]);
    expect(chain.notes.at(-1)).toMatchObject({ outcome: "allow", transformed: true, inputBytes: 5 });
  });

  test("that gives back what it got has changed nothing", async () => {
    const chain = await rig([duplex]);
    expect(await chain.send(response("same", { headers: ["ETag", "e"] }))).toMatchObject({
      text: "same",
      raw: ["ETag", "e"],
    });
    expect(chain.notes.at(-1)).toMatchObject({ outcome: "allow", transformed: false });
  });

  test("can still deny while the last byte, or with no bytes the head, is held back", async () => {
    const chain = await rig([scripted({ inputEnd: [start(3), chunk("abc"), { deny: {} }] })]);
    expect(await chain.send(request("x"))).toMatchObject({ text: "ab", refusal: { error: "middleware_denied" } });
    Object.assign(chain.service.script, scripted({ inputEnd: [start(0), { deny: {} }] }));
    expect((await chain.send(request("x"))).headers).toBeUndefined();
  });

  test.each<[string, Record<string, Wire[]>]>([
    ["gives output before it starts", { inputEnd: [chunk("a")] }],
    ["finishes without starting", { inputEnd: [FINISH] }],
    ["gives an empty chunk", { inputEnd: [start(), chunk(""), FINISH] }],
    ["gives less than it stated", { inputEnd: [start(2), chunk("a"), FINISH] }],
    ["gives more than it stated", { inputEnd: [start(1), chunk("a"), chunk("b"), FINISH] }],
    ["states an impossible length", { inputEnd: [start(2 ** 60)] }],
    ["gives an empty result", { inputEnd: [{}] }],
  ])("that %s has broken the protocol", async (_name, results) => {
    const chain = await rig([scripted(results)]);
    expect((await chain.send(request("x"))).refusal?.fields?.failure_code).toBe("middleware_lifecycle_violation");
    await chain.expectNothingLeft();
  });

  test("cannot finish before its input has", async () => {
    const chain = await rig([scripted({ begin: [start(), FINISH] })]);
    expect((await chain.send(request(chunked([NEVER])))).refusal?.fields?.failure_code).toBe(
      "middleware_lifecycle_violation",
    );
  });

  test("that denies and hangs up in mid-upload has denied", async () => {
    const answer: ServiceScript["answer"] = (turn) =>
      turn.kind === "inputChunk" ? (turn.send({ deny: {} }), turn.hangUp(), []) : undefined;
    const chain = await rig([{ ...duplex, failOpen: true, answer, record: false }]);
    expect((await chain.send(request(Buffer.alloc(8_000_000)))).refusal?.error).toBe("middleware_denied");
  });

  test("that takes no input has stalled, and only a bounded amount is read for it", async () => {
    let read = 0;
    const endless = new Body({
      read: () => ((read += 65_536), Buffer.alloc(65_536)),
      trailers: () => HeaderList.empty,
      cancel() {},
    });
    const chain = await rig([{ ...duplex, answer: ({ kind }) => (kind === "begin" ? NEVER : undefined) }], {
      middleware_idle_timeout_ms: 200,
    });
    expect((await chain.send(request(endless))).refusal?.fields?.failure_code).toBe("stream_idle_timeout");
    expect(read).toBeLessThan(16_000_000);
    await chain.expectNothingLeft();
  });

  test("that has not started makes a stalled upload a 408", async () => {
    const chain = await rig([scripted({})], { middleware_idle_timeout_ms: 300 });
    expect((await chain.send(request(chunked([NEVER])))).refusal?.status).toBe(408);
  });

  test("cannot fail open once it has given output, or taken more than can be kept", async () => {
    const chain = await rig([{ ...scripted({ inputEnd: [start(), chunk("a"), {}] }), limit: 4, failOpen: true }]);
    expect(await chain.send(request("1234"))).toMatchObject({ text: "a", refusal: { error: "middleware_failed" } });
    Object.assign(chain.service.script, scripted({ inputEnd: [{}] }));
    expect(await chain.send(request("1234"))).toMatchObject({ text: "1234", length: 4 });
    expect(await chain.send(request("12345"))).toMatchObject({ text: "", refusal: { error: "middleware_failed" } });
    await chain.expectNothingLeft();
  });

  test("is told how much output will be held for body-aware policy, and fails past that", async () => {
    const flood = Array.from({ length: 65 }, () => chunk("x".repeat(65_536)));
    const chain = await rig([scripted({ inputEnd: [start(), ...flood, FINISH] })]);
    const no = refuse({ cause: "rule", status: 403, error: "", detail: "", hint: "" });
    const { refusal } = await chain.send(
      request("x"),
      chain.exchange({ recheck: { limit: 10, tooLarge: () => no, judge: () => undefined } }),
    );
    expect(refusal?.fields?.failure_code).toBe("body_over_limit");
    expect(Number(chain.service.seen("preflight")[0]!.limits.maxOutputBodyBytes)).toBe(4_194_304);
  });
});
