import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { replaceTerm } from "../support/service.ts";
import { chunked, request, rig, type Slot } from "./rig.ts";

const CHECKSUM = "x-amz-checksum-crc32:AAAAAA==\r\n";
const SIGNATURE = `;chunk-signature=${"0f".repeat(32)}`;

function framed(pieces: (string | Buffer)[], extension = ""): string {
  const texts = pieces.map((piece) => Buffer.from(piece).toString("latin1"));
  const chunks = texts.map((text) => `${text.length.toString(16)}${extension}\r\n${text}\r\n`);
  return `${chunks.join("")}0${extension}\r\n${CHECKSUM}\r\n`;
}

/** Sent a byte at a time. */
function upload(wire: string, length: number, coding = "aws-chunked") {
  const headers = ["Content-Encoding", coding, "X-Amz-Decoded-Content-Length", `${length}`];
  const bytes = [...Buffer.from(wire, "latin1")].map((byte) => Buffer.of(byte));
  return request(chunked(bytes, [], wire.length), { headers });
}

describe.each<[string, Slot]>([
  ["a generation 1 stage", {}],
  ["a whole-body hook", { generation: 2 }],
  ["a duplex hook", { generation: 2, mode: "stream" }],
  ["the secret detector", { use: "sallyport/secrets" }],
])("through %s", (_name, way) => {
  test.each(["", SIGNATURE])("an unchanged upload goes on byte for byte (%j)", async (extension) => {
    const chain = await rig([way]);
    const wire = framed(["hel", "lo"], extension);
    expect(await chain.send(upload(wire, 5))).toMatchObject({
      text: wire,
      length: wire.length,
      headers: { "content-encoding": "aws-chunked", "x-amz-decoded-content-length": "5" },
    });
    await chain.expectNothingLeft();
  });

  test("a compressed object stays compressed", async () => {
    const object = gzipSync("hello");
    const wire = framed([object]);
    const { bytes, headers } = await (await rig([way])).send(upload(wire, object.length, "gzip,aws-chunked"));
    expect([bytes.toString("latin1"), headers?.["content-encoding"]]).toEqual([wire, "gzip,aws-chunked"]);
  });
});

test("a stage sees the object without its framing, and may change bytes but not their number", async () => {
  const redacting = (replacement: string) =>
    rig([{ judge: replaceTerm, config: { term: "tulip", with: replacement } }]);
  const send = async (chain) => (await chain).send(upload(framed(["a tu", "lip"]), 7));
  const same = await redacting("*****");
  expect((await send(same)).text).toBe(framed(["a **", "***"]));
  expect(same.service.seen("request")).toMatchObject([{ body: Buffer.from("a tulip"), headers: [] }]);

  for (const replacement of ["[X]", "[REDACTED]"]) {
    const { refusal, text } = await send(redacting(replacement));
    expect([refusal?.error, text.includes(CHECKSUM)]).toEqual(["middleware_failed", false]);
  }
});

test.each([
  ["text in a chunk's header", framed(["hello"], ";note=tulip")],
  ["a trailer that is no checksum", framed(["hello"]).replace(CHECKSUM, "x-note:tulip\r\n")],
  ["endless trailers", framed(["hello"]).replace(CHECKSUM, CHECKSUM.repeat(9))],
  ["bytes after its end", `${framed(["hello"])}tulip`],
  ["more than it declares", framed(["hello", "tulip"])],
  ["less than it declares", framed(["hell"])],
  ["no end", "5\r\nhello\r\n"],
  ["a line without end", "0".repeat(1000)],
])("an upload with %s is refused, even under fail_open", async (_name, wire) => {
  const chain = await rig([{ failOpen: true }]);
  expect(await chain.send(upload(wire, 5))).toMatchObject({ refusal: { status: 400 }, text: "" });
  await chain.expectNothingLeft();
});
