import { randomBytes } from "node:crypto";
import zlib from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Body } from "../../src/http/body.ts";
import { contentCodings, decodeBody, decodedHeaders } from "../../src/http/coding.ts";
import { HeaderList } from "../../src/http/headers.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";

function inPieces(bytes: Buffer, size: number) {
  const pieces = [];
  for (let at = 0; at < bytes.length; at += size) pieces.push(bytes.subarray(at, at + size));
  return Body.none.after(pieces);
}

async function decode(body: Body, ...codings: string[]) {
  const chunks = [];
  for await (const chunk of decodeBody(body, codings, DEFAULT_LIMITS)!) chunks.push(chunk);
  return Buffer.concat(chunks);
}

function grpcFrame(flag: number, message: Buffer) {
  const frame = Buffer.concat([Buffer.from([flag, 0, 0, 0, 0]), message]);
  frame.writeUInt32BE(message.length, 1);
  return frame;
}

const CODERS = [
  ["gzip", zlib.gzipSync],
  ["deflate", zlib.deflateSync],
  ["deflate", zlib.deflateRawSync],
  ["br", (bytes: Buffer) => zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } })],
  ["zstd", zlib.zstdCompressSync],
] as [string, (bytes: Buffer) => Buffer][];
const corrupt = { refusal: { error: "corrupt_content_coding" } };

test.each(CODERS)("%s decodes however the bytes are cut", async (coding, encode) => {
  const property = fc.property(
    fc.uint8Array({ maxLength: 300 }),
    fc.integer({ min: 1, max: 99 }),
    async (data, size) => {
      const plain = Buffer.from(data);
      expect(await decode(inPieces(encode(plain), size), coding)).toEqual(plain);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
  const large = randomBytes(1_000_000);
  expect((await decode(inPieces(encode(large), 300_000), coding)).equals(large)).toBe(true);
});

test.each(CODERS)("%s that is cut short, or followed by other bytes, is corrupt", async (coding, encode) => {
  const coded = encode(Buffer.from("some text ".repeat(50)));
  await expect(decode(Body.of(coded.subarray(0, -3)), coding)).rejects.toMatchObject(corrupt);
  const extended = Buffer.concat([coded, Buffer.from("\0hidden")]);
  for (const size of [1, coded.length, extended.length]) {
    await expect(decode(inPieces(extended, size), coding)).rejects.toMatchObject(corrupt);
  }
});

test("all members of a gzip body are decoded", async () => {
  const first = zlib.gzipSync("one ");
  for (const size of [1, first.length, 1000]) {
    const coded = inPieces(Buffer.concat([first, zlib.gzipSync("two")]), size);
    expect(String(await decode(coded, "gzip"))).toBe("one two");
  }
});

test("stacked codings are undone last to first, and share one ratio", async () => {
  expect(String(await decode(Body.of(zlib.brotliCompressSync(zlib.gzipSync("text"))), "gzip", "br"))).toBe("text");
  const bomb = zlib.gzipSync(zlib.gzipSync(Buffer.alloc(20_000_000)));
  await expect(decode(Body.of(bomb), "gzip", "gzip")).rejects.toMatchObject({
    refusal: { error: "decompression_limit", hint: expect.stringContaining("decompression_ratio") },
  });
});

test("a flushed piece is given out before the next arrives", async () => {
  const pieces = [zlib.gzipSync("data: one\n\n", { finishFlush: zlib.constants.Z_SYNC_FLUSH })];
  const source = {
    read: () => pieces.pop() ?? new Promise<null>(() => {}),
    trailers: () => HeaderList.empty,
    cancel() {},
  };
  expect(String(await decodeBody(new Body(source), ["gzip"], DEFAULT_LIMITS)!.read())).toBe("data: one\n\n");
});

test("a source that breaks after a complete coding still breaks the decoded body", async () => {
  const pieces = [zlib.gzipSync("text")];
  const read = () => pieces.pop() ?? Promise.reject(new Error("reset"));
  await expect(decode(new Body({ read, trailers: () => HeaderList.empty, cancel() {} }), "gzip")).rejects.toThrow(
    "reset",
  );
});

test("compressed gRPC messages become uncompressed ones", async () => {
  const [one, two] = [Buffer.from("one"), Buffer.from("two")];
  const coded = Buffer.concat([grpcFrame(1, zlib.gzipSync(one)), grpcFrame(0, two)]);
  const codings = contentCodings(new HeaderList(["grpc-encoding", "gzip"]));
  for (const size of [1, 7, 1000]) {
    expect(await decode(inPieces(coded, size), ...codings)).toEqual(
      Buffer.concat([grpcFrame(0, one), grpcFrame(0, two)]),
    );
  }
  await expect(decode(Body.of(coded.subarray(0, -1)), ...codings)).rejects.toMatchObject(corrupt);
  const padded = grpcFrame(1, Buffer.concat([zlib.deflateSync(one), two]));
  await expect(decode(Body.of(padded), ...codings)).rejects.toMatchObject(corrupt);
  const bomb = grpcFrame(1, zlib.gzipSync(Buffer.alloc(9_000_000)));
  await expect(decode(Body.of(bomb), ...codings)).rejects.toMatchObject({ refusal: { error: "decompression_limit" } });
});

test("an unknown coding, or too many, cannot be decoded", () => {
  const body = Body.of(Buffer.from("x"));
  expect(decodeBody(body, ["compress"], DEFAULT_LIMITS)).toBeUndefined();
  expect(decodeBody(body, ["gzip", "gzip", "gzip", "gzip"], DEFAULT_LIMITS)).toBeUndefined();
});

test("headers name the codings, and lose them with the length and validators", () => {
  const headers = new HeaderList([
    "Content-Encoding",
    "identity, GZIP",
    "Content-Encoding",
    "br",
    "ETag",
    "x",
    "Content-Length",
    "3",
    "Age",
    "1",
  ]);
  expect(contentCodings(headers)).toEqual(["gzip", "br"]);
  expect(decodedHeaders(headers).raw).toEqual(["Age", "1"]);
});
