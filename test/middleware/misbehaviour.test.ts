import { status } from "@grpc/grpc-js";
import { describe, expect, test } from "vitest";
import type { Message } from "../../src/http/message.ts";
import type { ServiceScript, TestService, Turn, Wire } from "../support/service.ts";
import { chunked, gate, request, response, rig, write } from "./rig.ts";

const LIMIT = 1024;
const BIG = Buffer.alloc(LIMIT + 1, "x");
const PROTECTED = [write("transfer-encoding", "chunked")];

/** One way of being asked about content. `at` is the event that carries it; the rest are wrong answers to that. */
interface Lane {
  script: ServiceScript;
  at: string;
  outOfOrder?: Wire;
  oversized: Wire;
  wrongSequence?: Wire;
  /** The event to answer, and the answer. */
  protectedHeader?: [string, Wire];
}

const legacyResponse = (mode: "whole" | "stream"): Lane => ({
  script: { operations: ["response"], mode },
  at: "body",
  outOfOrder: { trailersResult: {} },
  oversized: { bodyResult: { sequence: 1, transform: { data: BIG } } },
  wrongSequence: { bodyResult: { sequence: 7, passThrough: {} } },
  protectedHeader: ["preflight", { preflightResult: { inspect: { bodyMode: 3, headerMutations: PROTECTED } } }],
});
const wholeHook = (operation: "request" | "response"): Lane => ({
  script: { generation: 2, operations: [operation] },
  at: "wholeBody",
  outOfOrder: { finish: {} },
  oversized: { wholeBodyResult: { replacement: BIG } },
  protectedHeader: ["wholeBody", { wholeBodyResult: { unchanged: {}, headerMutations: PROTECTED } }],
});
const duplexHook = (operation: "request" | "response"): Lane => ({
  script: { generation: 2, operations: [operation], mode: "stream" },
  at: "inputChunk",
  outOfOrder: { outputStart: {} },
  oversized: { outputChunk: { data: BIG } },
  protectedHeader: ["begin", { outputStart: { headerMutations: PROTECTED } }],
});
const webSocket = (operation: "websocket" | "websocket-return", generation: 1 | 2): Lane => ({
  script: { generation, operations: [operation] },
  at: "message",
  outOfOrder: { preflightDecision: { action: 1 } },
  oversized: { messageResult: { sequence: 1, decision: 1, text: BIG.toString() } },
  wrongSequence: { messageResult: { sequence: 7, decision: 1 } },
});

const LANES: Record<string, Lane> = {
  "generation 1 requests": {
    script: { operations: ["request"] },
    at: "request",
    outOfOrder: { decision: 0 },
    oversized: { decision: 1, hasBody: true, body: BIG },
    protectedHeader: ["request", { decision: 1, headerMutations: PROTECTED }],
  },
  "generation 1 whole responses": legacyResponse("whole"),
  "generation 1 streamed responses": legacyResponse("stream"),
  "generation 2 whole requests": wholeHook("request"),
  "generation 2 whole responses": wholeHook("response"),
  "generation 2 duplex requests": duplexHook("request"),
  "generation 2 duplex responses": duplexHook("response"),
  "client messages": webSocket("websocket", 1),
  "origin messages": webSocket("websocket-return", 2),
};

interface Fault {
  at: string;
  act(turn: Turn, service: TestService, decided: Promise<void>): Wire[] | Promise<Wire[]>;
  code: RegExp;
  slow?: boolean;
}

function faults({ at, outOfOrder, oversized, wrongSequence, protectedHeader }: Lane): [string, Fault][] {
  const stop = (how: (turn: Turn, service: TestService) => void) => (turn: Turn, service: TestService) => (
    how(turn, service),
    []
  );
  const table: Record<string, Fault | undefined> = {
    late: { at, act: (turn, _service, decided) => decided.then(() => turn.proper), code: /timeout/, slow: true },
    silent: { at, act: () => [], code: /timeout/, slow: true },
    "out of order": outOfOrder && { at, act: () => [outOfOrder], code: /^(unexpected|invalid_response_decision)/ },
    oversized: { at, act: () => [oversized], code: /over_capacity|chunk_invalid/ },
    "wrong in its sequence": wrongSequence && { at, act: () => [wrongSequence], code: /sequence_mismatch/ },
    "after a protected header": protectedHeader && {
      at: protectedHeader[0],
      act: () => [protectedHeader[1]],
      code: /protected_header/,
    },
    "hanging up": { at, act: stop((turn) => turn.hangUp()), code: /ended_early|external_service_error/ },
    "without the method": { at, act: stop((turn) => turn.hangUp(status.UNIMPLEMENTED)), code: /unimplemented/ },
    "killed mid-stream": { at, act: stop((_turn, service) => service.kill()), code: /external_service_error/ },
    dead: { at: "start", act: () => [], code: /external_service_error/ },
  };
  return Object.entries(table).filter((pair): pair is [string, Fault] => pair[1] !== undefined);
}

describe.each(Object.entries(LANES))("on %s", (_lane, lane) => {
  const operation = lane.script.operations![0]!;
  const cases = faults(lane).flatMap(([name, fault]) => [
    [name, "fail_closed", fault],
    [name, "fail_open", fault],
  ]) as [string, string, Fault][];

  test.each(cases)("a service that is %s, under %s", async (_name, onError, fault) => {
    let broken = false;
    const decided = gate();
    const answer = (turn: Turn) => {
      if (turn.kind === "describe" && fault.slow) turn.proper[0]!.bindings[0].requestTimeout = { nanos: 30e6 };
      if (broken) return [];
      broken = turn.kind === fault.at;
      return broken ? fault.act(turn, chain.service, decided.passed) : undefined;
    };
    const failOpen = onError === "fail_open";
    const chain: Awaited<ReturnType<typeof rig>> = await rig(
      [
        { ...lane.script, limit: LIMIT, failOpen, answer },
        { ...lane.script, ...(fault.slow && { mode: "whole" }), judge: (data) => data.toString().toUpperCase() },
      ],
      fault.slow && lane.at === "inputChunk" ? { middleware_idle_timeout_ms: 100 } : {},
    );
    if (fault.at === "start") chain.service.kill();

    let delivered;
    if (operation === "request" || operation === "response") {
      delivered = await chain.send((operation === "request" ? request : response)(chunked(["unseen ", "content"])));
    } else {
      const exchange = chain.exchange();
      const session = await chain.chain.webSocket(request(), exchange);
      const message: Message = { kind: "text", data: Buffer.from("unseen content") };
      const result =
        session.kind === "refusal"
          ? session
          : (session.start("") ?? (await (session.fromClient ?? session.fromOrigin)!(message)));
      delivered =
        result.kind === "refusal" ? { refusal: result, text: "" } : { refusal: undefined, text: String(result.data) };
      exchange.lifetime.end(delivered.refusal);
    }

    decided.open();

    if (failOpen) {
      expect([delivered.refusal, delivered.text]).toEqual([undefined, "UNSEEN CONTENT"]);
    } else {
      const error = operation === "response" ? "response_delivery_failed" : "middleware_failed";
      expect(delivered).toMatchObject({ text: "", refusal: { cause: "middleware_failure", error } });
    }
    const failures = chain.notes.filter((note) => note.kind === "stage" && note.outcome.startsWith("fail"));
    expect(failures).toMatchObject([{ entry: "e0", outcome: onError, code: expect.stringMatching(fault.code) }]);
    expect(JSON.stringify([chain.notes, delivered.refusal])).not.toContain("free text");
    await chain.expectNothingLeft();
  });
});
