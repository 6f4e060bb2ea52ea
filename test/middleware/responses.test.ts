import { brotliCompressSync, gzipSync } from "node:zlib";
import { status } from "@grpc/grpc-js";
import { describe, expect, test } from "vitest";
import { HeaderList } from "../../src/http/headers.ts";
import type { Response } from "../../src/http/message.ts";
import { refuse, Refused } from "../../src/http/refusal.ts";
import { replaceTerm, type ServiceScript, type Wire } from "../support/service.ts";
import { amend, chunked, drain, gate, NEVER, remove, request, response, rig, write } from "./rig.ts";

const redacting = { judge: replaceTerm, config: { term: "secret", deny: "forbidden" } };
const whole: ServiceScript = { operations: ["response"] };
const streaming: ServiceScript = { operations: ["response"], mode: "stream" };
const units = (seen: Wire[]) =>
  seen.map(({ sequence, data, endOfStream }) => [Number(sequence), String(data), endOfStream]);
const kinds = (steps: { kind: string }[]) => steps.slice(2).map(({ kind }) => kind);

describe.each<[string, ServiceScript]>([
  ["a whole-body stage", whole],
  ["a streaming stage", streaming],
  ["a whole-body hook", { ...whole, generation: 2 }],
  ["a duplex hook", { ...streaming, generation: 2 }],
])("through %s", (_name, way) => {
  test.each([
    ["plain", Buffer.from("a secret"), []],
    ["gzip", gzipSync("a secret"), ["Content-Encoding", "gzip", "ETag", '"1"', "Content-Length", "28"]],
    ["brotli", brotliCompressSync("a secret"), ["Content-Encoding", "br"]],
  ])("a %s response is inspected, no-transform or not", async (_coding, bytes, headers) => {
    const chain = await rig([{ ...way, ...redacting }]);
    const delivered = await chain.send(response(bytes, { headers: [...headers, "Cache-Control", "no-transform"] }));
    expect(delivered).toMatchObject({
      text: "a [X]",
      raw: ["Cache-Control", "no-transform"],
      length: way.mode && headers.length === 0 ? undefined : 5,
    });
    await chain.expectNothingLeft();
    expect(chain.service.seen("sessionEnd")).toMatchObject([{ reason: 1 }]);
  });

  test("a compressed response of a stated length keeps its bytes if it is not changed", async () => {
    const bytes = gzipSync("harmless");
    const delivered = await (await rig([way])).send(response(bytes, { headers: ["Content-Encoding", "gzip"] }));
    expect(delivered).toMatchObject({ bytes, length: bytes.length, headers: { "content-encoding": "gzip" } });
  });

  test.each([
    ["body_partial", { status: 206 }],
    ["body_partial", { headers: ["Content-Range", "bytes 0-1/9"] }],
    ["body_partial", { headers: ["Content-Type", "multipart/byteranges; boundary=x"] }],
    ["body_undecodable", { headers: ["Content-Encoding", "compress"] }],
  ])("%s fails a stage that asks for it, and is logged for one that does not", async (code, parts) => {
    const chain = await rig([way]);
    const { refusal, headers } = await chain.send(response("se", parts));
    expect([refusal?.status, refusal?.reason, headers]).toEqual([502, `middleware_failed: ${code}`, undefined]);
    chain.service.script.mode = "skip";
    expect((await chain.send(response("se", parts))).text).toBe("se");
    expect(chain.notes.at(-1)).toMatchObject({ kind: "coverage", operation: "response", state: code });
  });

  test("a corrupt coding never ends cleanly", async () => {
    const chain = await rig([way]);
    const { refusal } = await chain.send(
      response(gzipSync("text").subarray(0, -4), { headers: ["Content-Encoding", "gzip"] }),
    );
    expect(refusal).toMatchObject({
      error: "response_delivery_failed",
      reason: "middleware_failed: corrupt_content_coding",
    });
    await chain.expectNothingLeft();
  });

  test("a denial delivers none of what was denied, and ends the other stages", async () => {
    const chain = await rig([{ ...way, ...redacting }, streaming]);
    const delivered = await chain.send(response(chunked(["forbidden"])));
    expect(delivered.refusal).toMatchObject({
      status: 403,
      error: "middleware_denied",
      detail: "Response blocked by configured middleware",
      fields: { layer: "http_response_pre_return", middleware: "e0", reason_code: "not_allowed" },
    });
    expect([delivered.text, delivered.headers !== undefined]).toEqual(["", way.mode === "stream"]);
    await chain.expectNothingLeft();
    for (const end of chain.services.flatMap((service) => service.seen("sessionEnd"))) expect(end.reason).toBe(4);
  });

  test("an origin that breaks off is not the stage's failure", async () => {
    const chain = await rig([{ ...way, failOpen: true }]);
    const broken = refuse({ cause: "upstream", status: 502, error: "broke_off", detail: "", hint: "" });
    const breaking = Promise.reject(new Refused(broken));
    breaking.catch(() => {});
    expect((await chain.send(response(chunked(["half", breaking])))).refusal).toBe(broken);
    await chain.expectNothingLeft();
    expect(chain.outcomes().join()).not.toContain("fail");
    expect(chain.service.seen("sessionEnd")).toMatchObject([{ reason: 11 }]);
  });

  test("trailers can be changed and removed, but not added", async () => {
    const at = way.generation !== 2 ? "trailers" : way.mode ? "inputEnd" : "wholeBody";
    const chain = await rig([{ ...way, answer: amend(at, { trailerMutations: [write("a", "new"), remove("b")] }) }]);
    const send = () => chain.send(response(chunked(["body"], ["A", "1", "B", "2", "C", "3"])));
    expect(await send()).toMatchObject({ text: "body", length: undefined, trailers: ["C", "3", "a", "new"] });
    chain.service.script.answer = amend(at, { trailerMutations: [write("d", "new")] });
    expect((await send()).refusal?.reason).toBe("middleware_failed: trailer_mutation_absent_name");
  });
});

describe("a generation 1 preflight", () => {
  test("shows the head without credentials, which are delivered untouched", async () => {
    const chain = await rig([{ ...whole, limit: 99 }]);
    const headers = ["Set-Cookie", "s", "WWW-Authenticate", "w", "Content-Length", "2", "ETag", "e"];
    expect(
      (await chain.send(response("ok", { status: 201, headers }), undefined, request(undefined, { url: "/p?q" }))).raw,
    ).toEqual(headers);
    const [seen] = chain.service.seen("preflight");
    expect(seen).toMatchObject({
      statusCode: 201,
      middlewareName: "s0",
      target: { method: "GET", path: "/p", query: "q" },
    });
    expect([Number(seen!.maxPayloadBytes), seen!.headers.map(({ name }: Wire) => name)]).toEqual([
      99,
      ["content-length", "etag"],
    ]);
  });

  test("offers the modes that the response allows", async () => {
    const chain = await rig([{ ...whole, mode: "skip", limit: 4 }]);
    const type = (value: string) => response(chunked([]), { headers: ["Content-Type", value] });
    const responses = [
      response("1234"),
      response("12345"),
      type("Text/Event-Stream; x=y"),
      type("application/grpc+proto"),
      response(),
      response("", { status: 304 }),
    ];
    for (const each of responses) await chain.send(each);
    await chain.send(response(undefined, { status: 103 }));
    expect(chain.service.seen("preflight").map((seen) => seen.permittedBodyModes)).toEqual([
      [1, 2, 3],
      [1, 3],
      [1, 3],
      [1, 3],
      [1],
      [1],
    ]);
    await expect
      .poll(() => chain.service.seen("sessionEnd").map(({ reason }) => reason))
      .toEqual(responses.map(() => 10));
  });

  test.each<[string, Wire]>([
    ["unexpected_response_result", {}],
    ["invalid_response_body_mode", { inspect: {} }],
    ["response_body_mode_not_permitted", { inspect: { bodyMode: 2 } }],
    ...[write("set-cookie", "a"), write("etag", "a"), remove("content-encoding"), remove("content-length")].map(
      (mutation): [string, Wire] => [
        "header_mutation_protected_header",
        { inspect: { bodyMode: 1, headerMutations: [mutation] } },
      ],
    ),
  ])("fails with %s", async (code, preflightResult) => {
    const chain = await rig([
      { ...whole, limit: 1, answer: ({ kind }) => (kind === "preflight" ? [{ preflightResult }] : undefined) },
    ]);
    const { refusal } = await chain.send(response("12"));
    expect(refusal).toMatchObject({
      status: 502,
      reason: `middleware_failed: ${code}`,
      detail: expect.stringContaining("may have completed"),
    });
  });

  test("that wants only headers keeps the framing, and every stage has its preflight before any has the body", async () => {
    const order: string[] = [];
    const headerMutations = [write("x-seen", "1"), remove("etag")];
    const chain = await rig([
      { ...whole, answer: ({ kind }) => void order.push(`first ${kind}`) },
      { ...whole, answer: amend("preflight", { inspect: { bodyMode: 1, headerMutations } }) },
      { ...whole, answer: ({ kind }) => void order.push(`last ${kind}`) },
    ]);
    expect(await chain.send(response("body", { headers: ["ETag", "e"] }))).toMatchObject({
      raw: ["x-seen", "1"],
      length: 4,
    });
    expect(order.filter((step) => /preflight|body/.test(step))).toEqual([
      "first preflight",
      "last preflight",
      "first body",
      "last body",
    ]);
    expect(chain.services[2]!.seen("preflight")[0]!.headers).toMatchObject([{ name: "x-seen" }]);
    await expect.poll(() => kinds(chain.services[1]!.steps)).toEqual(["preflight", "sessionEnd"]);
  });

  test("is not sent for a head that is not UTF-8", async () => {
    const chain = await rig([whole]);
    expect((await chain.send(response("", { headers: ["x", "\xff"] }))).refusal?.reason).toContain(
      "response_input_unrepresentable",
    );
  });
});

describe("a whole-body stage", () => {
  test("gets one final unit and then the trailers, even when both are empty", async () => {
    const chain = await rig([whole]);
    await chain.send(response(""));
    expect(units(chain.service.seen("body"))).toEqual([[1, "", true]]);
    await expect.poll(() => kinds(chain.service.steps)).toEqual(["preflight", "body", "trailers", "sessionEnd"]);
  });

  test("costs a response its validators only by changing it, and leaves one that it did not change compressed", async () => {
    const chain = await rig([{ ...whole, ...redacting }]);
    const headers = ["ETag", "e", "Accept-Ranges", "bytes"];
    expect(await chain.send(response(chunked(["secret"], ["Digest", "d", "X", "1"]), { headers }))).toMatchObject({
      raw: [],
      trailers: ["X", "1"],
    });
    const [bytes, coded] = [gzipSync("fine"), [...headers, "Content-Encoding", "gzip"]];
    expect(await chain.send(response(bytes, { headers: coded }))).toMatchObject({ raw: coded, bytes });
  });

  test("fails on a body that outgrows its limit or takes too long, and under fail_open loses none of it", async () => {
    const chain = await rig([{ ...whole, limit: 4, failOpen: true }], { middleware_body_timeout_ms: 50 });
    expect((await chain.send(response(chunked(["123", "456", "789"])))).text).toBe("123456789");
    const late = gate();
    const slow = await chain.chain.response(
      request(),
      response(chunked(["1", late.passed, "2", "3"])),
      chain.exchange(),
    );
    late.open();
    expect((await drain(slow)).text).toBe("123");
    expect(chain.outcomes()).toEqual([
      "e0 fail_open whole_body_over_capacity",
      "e0 fail_open whole_body_accumulation_timeout",
    ]);
  });

  test("does not deliver a trailer with a protected name", async () => {
    const chain = await rig([{ ...whole, failOpen: true }]);
    expect((await chain.send(response(chunked(["a"], ["Set-Cookie", "s"])))).refusal?.status).toBe(502);
    expect((await chain.send(response("a", { headers: ["Trailer", "Content-Length"] }))).refusal?.status).toBe(502);
  });
});

describe("a streaming stage", () => {
  test("gets units cut to its limit and numbered from 1, and unchanged ones are totalled", async () => {
    const chain = await rig([
      { ...streaming, judge: (data) => ({ grow: "1234567", drop: "" })[data.toString()] },
      { ...streaming, limit: 3 },
    ]);
    const delivered = await chain.send(response(chunked(["a", "b", "grow", "drop", "c"]), { headers: ["ETag", "e"] }));
    expect(delivered).toMatchObject({ text: "ab1234567c", length: undefined, raw: [] });
    const expected = ["a", "b", "123", "456", "7", "c", ""].map((data, index) => [index + 1, data, data === ""]);
    expect(units(chain.services[1]!.seen("body"))).toEqual(expected);
    const totals = chain.notes.flatMap((note) =>
      note.kind === "stage" && note.entry === "e0" ? [[note.units, note.inputBytes, note.transformed]] : [],
    );
    expect(totals).toEqual([
      [0, 0, false],
      [2, 2, false],
      [1, 4, true],
      [1, 4, true],
      [2, 1, false],
    ]);
  });

  test("never gets more than 64 KiB at once", async () => {
    const chain = await rig([streaming]);
    expect((await chain.send(response(Buffer.alloc(70_000)))).bytes).toHaveLength(70_000);
    expect(chain.service.seen("body").map(({ data, endOfStream }) => [data.length, endOfStream])).toEqual([
      [65_536, false],
      [4464, true],
    ]);
  });

  test("can leave the rest alone, and then gets no trailers", async () => {
    const skipRemaining = { transform: { data: Buffer.from("X") } };
    const chain = await rig([{ ...streaming, limit: 2, answer: amend("body", { passThrough: null, skipRemaining }) }]);
    expect(await chain.send(response(chunked(["abcd", "ef"], ["T", "1"])))).toMatchObject({
      text: "Xcdef",
      trailers: ["T", "1"],
    });
    await expect.poll(() => kinds(chain.service.steps)).toEqual(["preflight", "body", "sessionEnd"]);
  });

  test.each<[string, Wire]>([
    ["invalid_response_body_decision", {}],
    ["invalid_response_body_skip_remaining_action", { skipRemaining: {} }],
    ["response_body_replacement_missing", { transform: {} }],
  ])("fails with %s", async (code, action) => {
    const chain = await rig([{ ...streaming, answer: amend("body", { passThrough: null, ...action }) }]);
    expect((await chain.send(response("a"))).refusal?.reason).toBe(`middleware_failed: ${code}`);
  });

  test("that fails open midway is dropped, and the rest goes on unchanged", async () => {
    const answer: ServiceScript["answer"] = (turn) =>
      Number(turn.event.sequence) === 2 ? (turn.hangUp(status.INTERNAL), []) : undefined;
    const chain = await rig([
      { ...streaming, limit: 2, failOpen: true, answer, judge: (data) => data.toString().toUpperCase() },
    ]);
    expect((await chain.send(response(chunked(["abcdef", "gh"])))).text).toBe("ABcdefgh");
  });

  test("fails when the budget of open streams is used up, and a client that leaves frees it", async () => {
    const chain = await rig([streaming], { middleware_streams: 1 });
    const first = chain.exchange();
    const open = (await chain.chain.response(request(), response(chunked(["event", NEVER])), first)) as Response;
    expect(String(await open.body.read())).toBe("event");
    expect((await chain.send(response("a"))).refusal?.hint).toContain("middleware_streams");
    first.lifetime.end(refuse({ cause: "reload", status: 403, error: "", detail: "", hint: "" }));
    await chain.expectNothingLeft();
    expect(
      chain.service
        .seen("sessionEnd")
        .map(({ reason }) => reason)
        .toSorted((a, b) => a - b),
    ).toEqual([3, 5]);
  });
});

test("the origin is asked only for codings that the stages can read", async () => {
  const ask = async (script: ServiceScript, ...raw: string[]) =>
    (await rig([script])).chain.askUpstream(new HeaderList(raw)).raw;
  const offer = ["Accept-Encoding", "gzip;q=0.5, compress, *, BR"];
  expect(await ask({}, ...offer)).toEqual(offer);
  expect(await ask(whole, ...offer)).toEqual(["Accept-Encoding", "gzip;q=0.5, br"]);
  expect(await ask(whole, "Accept-Encoding", "dcb")).toEqual(["Accept-Encoding", "identity"]);
  expect(await ask(whole)).toEqual([]);
  expect(await ask({ ...whole, generation: 2 }, ...offer)).toEqual(["Accept-Encoding", "identity"]);
});
