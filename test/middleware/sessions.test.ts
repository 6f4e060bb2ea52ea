import { expect, test } from "vitest";
import type { MessageFilter } from "../../src/http/message.ts";
import { type Cause, refuse } from "../../src/http/refusal.ts";
import type { Session } from "../../src/middleware/chain.ts";
import { replaceTerm, type ServiceScript, type Wire } from "../support/service.ts";
import { amend, gate, request, rig, type Slot } from "./rig.ts";

const outbound: ServiceScript = { operations: ["websocket"] };
const both: ServiceScript = { operations: ["websocket", "websocket-return"] };
const redacting = { judge: replaceTerm, config: { term: "secret", deny: "forbidden" } };

async function open(slots: Slot[], limits = {}, headers: string[] = []) {
  const chain = await rig(slots, limits);
  const exchange = chain.exchange();
  const opened = await chain.chain.webSocket(request(undefined, { url: "/live?token=1", headers }), exchange);
  return { ...chain, context: exchange, opened, session: opened as Session };
}

/** A string is a text message, and so is the result. */
async function pass(filter: MessageFilter | undefined, content: string | Buffer) {
  const result = await filter!({ kind: typeof content === "string" ? "text" : "binary", data: Buffer.from(content) });
  return result.kind === "refusal" ? result : result.kind === "text" ? result.data.toString() : result.data;
}

test("each direction has a stream of its own, in one session", async () => {
  const { session, service, context, expectNothingLeft } = await open([{ ...both, ...redacting }], {}, [
    "Sec-WebSocket-Protocol",
    "Chat, v2",
  ]);
  const common = {
    sessionId: context.trace.id,
    requestedSubprotocols: ["Chat", "v2"],
    target: { scheme: "wss", method: "GET", path: "/live", query: "" },
  };
  expect(service.seen("preflight").toSorted((a, b) => a.phase - b.phase)).toMatchObject([
    { ...common, phase: 1 },
    { ...common, phase: 2 },
  ]);
  expect(session.start("v2")).toBeUndefined();
  expect(await pass(session.fromClient, "é secret out")).toBe("é [X] out");
  expect(await pass(session.fromOrigin, "secret in")).toBe("[X] in");
  expect(await pass(session.fromOrigin, "\ufeff")).toBe("\ufeff");
  expect(service.seen("sessionStart")).toMatchObject([{ selectedSubprotocol: "v2" }, { selectedSubprotocol: "v2" }]);
  context.lifetime.end();
  await expectNothingLeft();
  expect(service.seen("sessionEnd")).toMatchObject([{ reason: 1 }, { reason: 1 }]);
});

test("stages run in order, an empty replacement counts, and a denial stops the message", async () => {
  const { session, services } = await open([
    { ...outbound, ...redacting },
    { use: "openshell/regex" },
    { ...outbound, judge: (data) => (data.includes("[X] [REDACTED]") ? "" : undefined) },
  ]);
  session.start("");
  expect(await pass(session.fromClient, "secret sk-0123456789abcdef")).toBe("");
  expect(await pass(session.fromClient, "forbidden")).toMatchObject({ cause: "middleware_denial" });
  expect(services[1]!.seen("message")).toHaveLength(1);
});

test("binary messages go only to a service that asks for them, and the gap is logged", async () => {
  const { session, services, context, notes } = await open([
    { ...outbound },
    { ...outbound, ...redacting, binary: true },
  ]);
  session.start("");
  for (let count = 0; count < 3; count++)
    expect(await pass(session.fromClient, Buffer.from("\0secret"))).toEqual(Buffer.from("\0[X]"));
  await pass(session.fromClient, "text");
  context.lifetime.end();
  expect(services.map((service) => service.seen("message").map(({ sequence }) => Number(sequence)))).toEqual([
    [4],
    [1, 2, 3, 4],
  ]);
  expect(notes.filter((note) => note.kind === "coverage")).toMatchObject([
    { entry: "e0", operation: "websocket-return", state: "binding_not_selected" },
    { entry: "e1", operation: "websocket-return", state: "binding_not_selected" },
    { entry: "e0", state: "unsupported_message_type", units: 1, inputBytes: 7 },
    { entry: "e0", state: "unsupported_message_type", units: 2, inputBytes: 14 },
  ]);
});

test("a stage that skips leaves nothing to filter", async () => {
  const { session, service, expectNothingLeft } = await open([{ ...both, mode: "skip" }]);
  expect([session.fromClient, session.fromOrigin]).toEqual([undefined, undefined]);
  await expectNothingLeft();
  expect(service.seen("sessionEnd")).toMatchObject([{ reason: 10 }, { reason: 10 }]);
});

test("preflights run at once, and the first denial outranks an earlier failure", async () => {
  const lastAsked = gate();
  const deciding = (action: number): ServiceScript => ({ ...outbound, answer: amend("preflight", { action }) });
  const { opened } = await open([
    deciding(9),
    {
      ...outbound,
      answer: ({ kind }) =>
        kind === "preflight" ? lastAsked.passed.then(() => [{ preflightDecision: { action: 3 } }]) : undefined,
    },
    { ...outbound, answer: amend("preflight", (result) => (lastAsked.open(), (result.action = 3))) },
  ]);
  expect(opened).toMatchObject({ status: 403, error: "middleware_denied", fields: { middleware: "e1" } });
});

test("a preflight has a second at most, whatever the registration says", async () => {
  const { opened } = await open([{ ...outbound, answer: ({ kind }) => (kind === "preflight" ? [] : undefined) }]);
  expect(opened).toMatchObject({ status: 403, reason: "middleware_failed: middleware_timeout" });
});

test("an oversized message bypasses a fail_open stage once; a broken stage is bypassed for good", async () => {
  const { session, service, outcomes } = await open([{ ...outbound, ...redacting, limit: 6, failOpen: true }]);
  session.start("");
  expect([await pass(session.fromClient, "secret!"), await pass(session.fromClient, "secret")]).toEqual([
    "secret!",
    "[X]",
  ]);
  service.script.answer = amend("message", (result: Wire) =>
    Object.assign(result, { text: null, binary: Buffer.from("x") }),
  );
  expect(await pass(session.fromClient, "secret")).toBe("secret");
  expect(await pass(session.fromClient, "secret")).toBe("secret");
  expect(service.seen("message")).toHaveLength(2);
  expect(outcomes().filter((outcome) => outcome.includes("fail"))).toEqual([
    "e0 fail_open request_message_over_capacity",
    "e0 fail_open replacement_type_mismatch",
  ]);
});

test.each([
  [7, undefined],
  [4_194_305, 1009],
])("under fail_closed a message of %i bytes is refused", async (size, closeCode) => {
  const { session } = await open([{ ...outbound, limit: 6 }]);
  session.start("");
  const refusal = await pass(session.fromClient, "x".repeat(size));
  expect([(refusal as Wire).cause, (refusal as Wire).closeCode]).toEqual(["middleware_failure", closeCode]);
});

test("subprotocols and open streams are bounded", async () => {
  const many = await open([outbound], {}, ["Sec-WebSocket-Protocol", "a,".repeat(33)]);
  expect(many.opened).toMatchObject({ status: 502 });
  expect((await open([outbound])).session.start("x".repeat(257))?.reason).toContain(
    "selected_subprotocol_over_capacity",
  );
  expect((await open([both], { middleware_streams: 1 })).opened).toMatchObject({
    hint: expect.stringContaining("middleware_streams"),
  });
});

test("a stage is told why the session ended, and passes nothing afterwards", async () => {
  const chain = await rig([{ ...outbound, failOpen: true }]);
  const ends: [Cause | undefined, boolean, number][] = [
    ["disconnect", true, 2],
    ["reload", true, 3],
    ["middleware_denial", true, 4],
    ["malformed", true, 6],
    ["upstream", false, 8],
    [undefined, false, 8],
    ["rule", true, 9],
    ["upstream", true, 11],
  ];
  for (const [cause, started] of ends) {
    const exchange = chain.exchange();
    const session = (await chain.chain.webSocket(request(), exchange)) as Session;
    if (started) session.start("");
    exchange.lifetime.end(cause && refuse({ cause, status: 500, error: "", detail: "", hint: "" }));
    expect(await pass(session.fromClient, "late")).toMatchObject({ kind: "refusal" });
    await chain.expectNothingLeft();
  }
  expect(chain.service.seen("sessionEnd").map(({ reason }) => reason)).toEqual(ends.map(([, , reason]) => reason));
});
