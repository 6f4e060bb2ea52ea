import { setImmediate as turn } from "node:timers/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Middleware, Output, Stage } from "../../src/middleware/stage.ts";
import { chunked, request, response, rig } from "./rig.ts";

const plans = fc.record({
  dialect: fc.constantFrom("legacy", "hooks", "native"),
  mode: fc.constantFrom("head", "whole", "stream", "duplex"),
  limit: fc.constantFrom(1, 3, 100),
  failOpen: fc.boolean(),
  /** The call at which it throws, if it gets that far. */
  failsAt: fc.integer({ min: 1, max: 25 }),
  slow: fc.boolean(),
});
type Plan = typeof plans extends fc.Arbitrary<infer T> ? T : never;

/** Gives back copies of what it gets, until it fails. */
function copier({ dialect, mode, limit, failsAt, slow }: Plan): Middleware {
  function create(): Stage {
    let calls = 0;
    const step = async <T>(value: T) => {
      if (slow) await turn();
      if (++calls >= failsAt) throw new Error("planned");
      return value;
    };
    const outputs: Output[] = [{ action: "start" }];
    let wake = () => {};
    return {
      open: () => step({ action: mode }),
      unit: ({ data }) => step({ action: "allow", data: Buffer.from(data) }),
      write({ data, last }) {
        outputs.push(last ? { action: "finish" } : { action: "data", data });
        wake();
        return slow ? turn() : undefined;
      },
      async read() {
        while (outputs.length === 0) await new Promise<void>((resolve) => (wake = resolve));
        return step(outputs.shift()!);
      },
    };
  }
  const binding = { limit, timeoutMs: 20_000 };
  return { dialect, bindings: { request: binding, response: binding }, configure: () => create };
}

test("whatever the stages and their failures, a message arrives exactly as sent or visibly broken", async () => {
  const message = fc.record({
    pieces: fc.array(fc.string({ minLength: 1, maxLength: 6 }), { maxLength: 5 }),
    kind: fc.constantFrom(request, response),
    stated: fc.boolean(),
    coded: fc.boolean(),
    paced: fc.boolean(),
  });
  const outcomes = new Set<string>();
  const property = fc.property(fc.array(plans, { minLength: 1, maxLength: 4 }), message, async (stages, sent) => {
    const chain = await rig(stages.map((plan) => ({ use: copier(plan), failOpen: plan.failOpen })));
    const text = sent.pieces.join("");
    const pieces = sent.coded ? [gzipSync(text).subarray(0, 12), gzipSync(text).subarray(12)] : sent.pieces;
    const length = sent.stated ? pieces.reduce((sum, piece) => sum + piece.length, 0) : undefined;
    const body = chunked(sent.paced ? pieces.flatMap((piece) => [turn(), piece]) : pieces, [], length);
    const got = await chain.send(sent.kind(body, { headers: sent.coded ? ["content-encoding", "gzip"] : [] }));

    if (got.refusal) {
      expect(chain.outcomes().join()).toContain("fail_closed");
      if (got.length !== undefined) expect(got.bytes.length).toBeLessThan(got.length);
    } else {
      expect(chain.outcomes().join()).not.toContain("fail_closed");
      expect(String(got.headers!["content-encoding"] ? gunzipSync(got.bytes) : got.bytes)).toBe(text);
      expect(got.length ?? got.bytes.length).toBe(got.bytes.length);
    }
    outcomes.add(got.refusal ? "refused" : chain.outcomes().join().includes("fail_open") ? "bypassed" : "clean");
    await chain.expectNothingLeft();
  });
  await fc.assert(property, { seed: 7, numRuns: 400 });
  expect(outcomes.size).toBe(3);
});
