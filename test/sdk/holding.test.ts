import { describe, expect, test } from "vitest";
import type { Response } from "../../src/http/message.ts";
import { defineMiddleware, testMiddleware } from "../../src/sdk/index.ts";
import { chunked, drain, gate, request, response, rig } from "../middleware/rig.ts";
import { overGrpc } from "./hosting.ts";

/** Always keeps the last byte back, and breaks on "!". */
const delayer = defineMiddleware({
  name: "delayer",
  onError() {},
  response() {
    let held = Buffer.alloc(0);
    return {
      stream(chunk, last) {
        if (chunk.includes("!")) throw new Error("broken");
        const bytes = Buffer.concat([held, chunk]);
        held = bytes.subarray(last ? bytes.length : -1);
        const output = bytes.subarray(0, bytes.length - held.length);
        return { replace: output.equals(chunk) ? undefined : output };
      },
    };
  },
});

describe("under fail_open, bytes that a handler holds back are never silently lost", () => {
  test.each([
    ["embedded", async () => delayer],
    ["served with hooks", () => overGrpc(delayer)],
    ["served as generation 1", () => overGrpc(delayer, { legacy: true })],
  ])("when it throws, %s", async (_name, host) => {
    const chain = await rig([{ use: await host(), failOpen: true }]);
    // The second chunk comes out as it went in, though a byte is still held.
    const { refusal, text } = await chain.send(response(chunked(["ab", "bb", "!"])));
    expect([refusal?.kind, text]).toEqual(["refusal", "abb"]);
  });

  test("when a generation 1 service is lost", async () => {
    const service = await overGrpc(delayer, { legacy: true });
    const { chain, exchange } = await rig([{ use: service, failOpen: true }]);
    const lost = gate();
    const flowing = (await chain.response(
      request(),
      response(chunked(["ab", lost.passed, "c"])),
      exchange(),
    )) as Response;
    expect(String(await flowing.body.read())).toBe("a");
    await service.close();
    lost.open();
    expect(await drain(flowing)).toMatchObject({ refusal: { error: "response_delivery_failed" }, text: "" });
  });

  test("by a generation 1 caller that cannot know of them, since the kit blocks instead of failing", async () => {
    const harness = await testMiddleware(await overGrpc(delayer, { legacy: true }));
    expect(await harness.response({ body: ["ab", "!"] })).toMatchObject({ outcome: "deny", code: "handler_failed" });
    expect(await harness.response({ body: ["!"] })).toMatchObject({ outcome: "fail" });
  });
});
