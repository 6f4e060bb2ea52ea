import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { Body } from "../../src/http/body.ts";
import { HeaderList } from "../../src/http/headers.ts";
import { pump } from "../../src/http/pump.ts";

const TRAILERS = new HeaderList(["x-sum", "1"]);

function streamed(chunks: (string | Error)[], length?: number) {
  async function* generate() {
    for (const chunk of chunks) {
      if (chunk instanceof Error) throw chunk;
      yield Buffer.from(chunk);
    }
    return TRAILERS;
  }
  return Body.generate(generate(), () => {}, length);
}

describe("collecting", () => {
  test("a body at the limit is whole, with its trailers", async () => {
    const collected = await streamed(["ab", "", "c"]).collect(3);
    expect(collected).toMatchObject({ kind: "whole", bytes: Buffer.from("abc"), trailers: TRAILERS });
  });

  test("a body past the limit loses nothing", async () => {
    const { kind, body } = await streamed(["ab", "cd", "ef"]).collect(3);
    expect([kind, String(await buffer(body)), body.trailers()]).toEqual(["over", "abcdef", TRAILERS]);
  });
});

test("a body that broke does not end cleanly when it is read again", async () => {
  const body = streamed([new Error("cut")]);
  await expect(body.read()).rejects.toThrow("cut");
  await expect(body.read()).rejects.toThrow();
});

describe("pumping", () => {
  async function send(body: Body) {
    const stream = new PassThrough();
    let ended = false;
    let opened = false;
    const outlet = { stream, flush() {}, end: (last) => void ((ended = true), stream.end(last)) };
    const failed = await pump(
      body,
      () => ((opened = true), outlet),
      () => {},
    ).then(
      () => false,
      () => true,
    );
    return { failed, opened, ended, sent: String(stream.read(stream.readableLength) ?? "") };
  }

  test.each([
    ["a whole body", streamed(["ab", "c"], 3), { failed: false, ended: true, sent: "abc" }],
    ["a short body", streamed(["ab"], 3), { failed: true, ended: false }],
    ["a long body", streamed(["ab", "c", "d"], 3), { failed: true, ended: false, sent: "ab" }],
    ["a body refused after its last byte", streamed(["ab", "c", new Error("no")], 3), { failed: true, sent: "ab" }],
    ["an empty body that is refused", streamed([new Error("no")], 0), { failed: true, opened: false }],
  ])("%s", async (_, body, outcome) => {
    expect(await send(body)).toMatchObject(outcome);
  });
});
