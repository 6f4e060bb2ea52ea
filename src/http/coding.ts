import type { Transform } from "node:stream";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { Body } from "./body.ts";
import type { HeaderList } from "./headers.ts";
import { limitHint, type Limits } from "./limits.ts";
import { refuse, Refused } from "./refusal.ts";

/** Headers that vouch for the exact bytes of a body, and so are wrong once those change. */
export const INTEGRITY_HEADERS: ReadonlySet<string> = new Set([
  "accept-ranges",
  "content-digest",
  "content-md5",
  "digest",
  "etag",
  "repr-digest",
  "signature",
  "signature-input",
  // Storage clients check these against the body.
  ...["crc32", "crc32c", "crc64nvme", "sha1", "sha256"].map((sum) => `x-amz-checksum-${sum}`),
  "x-amz-crc32",
  "x-goog-hash",
]);

type Decoder = Transform & zlib.Zlib;
type MakeDecoder = (firstByte: number) => Decoder;

const OUTPUT = { chunkSize: 64 * 1024 };
/** The largest window is 8 MiB (RFC 9659), where the library would allow 128. */
const ZSTD = { ...OUTPUT, params: { [zlib.constants.ZSTD_d_windowLogMax]: 23 } };
const MAX_CODINGS = 3;
const GRPC_PREFIX_BYTES = 5;

const DECODERS: ReadonlyMap<string, MakeDecoder> = new Map<string, MakeDecoder>([
  ["gzip", () => zlib.createGunzip(OUTPUT)],
  ["x-gzip", () => zlib.createGunzip(OUTPUT)],
  // Some servers leave out the zlib wrapper, whose first byte names method 8, and clients accept that.
  ["deflate", (first) => ((first & 0x0f) === 8 ? zlib.createInflate(OUTPUT) : zlib.createInflateRaw(OUTPUT))],
  ["br", () => zlib.createBrotliDecompress(OUTPUT)],
  ["zstd", () => zlib.createZstdDecompress(ZSTD)],
]);

/** gRPC compresses message by message, inside any content coding. */
const GRPC_CODINGS: ReadonlySet<string> = new Set(["grpc/gzip", "grpc/deflate"]);

/** In the order in which they were applied, without `identity`. */
export function contentCodings(headers: HeaderList): string[] {
  if (!headers.has("content-encoding") && !headers.has("grpc-encoding")) return [];
  const named = (header: string): string[] => headers.items(header).filter((item) => item && item !== "identity");
  return [...named("grpc-encoding").map((coding) => `grpc/${coding}`), ...named("content-encoding")];
}

export function canDecode(codings: readonly string[]): boolean {
  return codings.length <= MAX_CODINGS && codings.every((coding) => DECODERS.has(coding) || GRPC_CODINGS.has(coding));
}

/** The headers of a message whose body has been decoded. */
export function decodedHeaders(headers: HeaderList): HeaderList {
  return headers.filter((name) => !CODED_HEADERS.has(name) && !INTEGRITY_HEADERS.has(name));
}

const CODED_HEADERS: ReadonlySet<string> = new Set(["content-encoding", "content-length", "grpc-encoding"]);

/** Decodes as the body streams. Undefined for an unknown coding. A bomb or corruption throws `Refused` from `read`. */
export function decodeBody(body: Body, codings: readonly string[], limits: Limits): Body | undefined {
  if (codings.length === 0 || body.length === 0) return body;
  if (!canDecode(codings)) return undefined;

  // Every layer is measured against the bytes that arrived, or stacked codings would multiply the ratio.
  let received = 0;
  const checkSize = (decoded: number): void => {
    if (decoded > limits.decompression_free_bytes && decoded > received * limits.decompression_ratio) {
      throw tooLarge(limitHint(limits, "decompression_ratio"));
    }
  };
  const counted = body.through({
    push(chunk) {
      received += chunk.length;
      return chunk;
    },
    flush: () => Buffer.alloc(0),
    trailers: (trailers) => trailers.filter((name) => !INTEGRITY_HEADERS.has(name)),
  });
  return codings.reduceRight((coded, coding) => {
    const make = DECODERS.get(coding);
    const chunks = make ? inflate(coded, make, checkSize) : inflateGrpc(coded, limits, checkSize);
    return Body.generate(chunks, () => coded.cancel());
  }, counted);
}

async function* inflate(
  coded: Body,
  make: MakeDecoder,
  checkSize: (decoded: number) => void,
): AsyncGenerator<Buffer, HeaderList> {
  const first = await coded.read();
  if (first === null) return coded.trailers();
  const decoder = make(first[0] as number);
  let sourceError: unknown;
  let written = 0;

  const feed = async (): Promise<void> => {
    for (let chunk: Buffer | null = first; chunk !== null; chunk = await coded.read()) {
      written += chunk.length;
      await new Promise((resolve) => decoder.write(chunk, resolve));
      // zlib ignores whatever follows the end of its stream, and no stage would have seen those bytes.
      if (decoder.destroyed || decoder.bytesWritten < written) throw corrupt();
    }
    decoder.end();
  };
  const fed = feed().catch((error: unknown) => {
    sourceError ??= error;
    decoder.destroy();
  });

  let size = 0;
  try {
    for await (const chunk of decoder.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      checkSize((size += chunk.length));
      yield chunk;
    }
    await fed;
  } catch (error) {
    sourceError ??= error instanceof Refused ? error : corrupt();
  } finally {
    decoder.destroy();
  }
  if (sourceError) throw sourceError;
  return coded.trailers();
}

/** Rewrites each compressed gRPC message as an uncompressed one, which every peer accepts. */
async function* inflateGrpc(
  coded: Body,
  limits: Limits,
  checkSize: (decoded: number) => void,
): AsyncGenerator<Buffer, HeaderList> {
  const maxOutputLength = limits.decompression_free_bytes;
  const hint = limitHint(limits, "decompression_free_bytes");
  let pending: Buffer[] = [];
  let pendingBytes = 0;
  let wanted = GRPC_PREFIX_BYTES;
  let size = 0;
  for await (const chunk of coded) {
    pending.push(chunk);
    if ((pendingBytes += chunk.length) < wanted) continue;
    let bytes = Buffer.concat(pending);
    for (;;) {
      wanted = GRPC_PREFIX_BYTES + (bytes.length < GRPC_PREFIX_BYTES ? 0 : bytes.readUInt32BE(1));
      if (wanted > maxOutputLength) throw tooLarge(hint);
      if (bytes.length < wanted) break;
      let frame = bytes.subarray(0, wanted);
      bytes = bytes.subarray(wanted);
      if (frame[0] === 1) {
        const message = await unzip(frame.subarray(GRPC_PREFIX_BYTES), maxOutputLength).catch((error: unknown) =>
          Promise.reject(error instanceof RangeError ? tooLarge(hint) : corrupt()),
        );
        frame = Buffer.concat([Buffer.alloc(GRPC_PREFIX_BYTES), message]);
        frame.writeUInt32BE(message.length, 1);
      }
      checkSize((size += frame.length));
      yield frame;
    }
    pending = [bytes];
    pendingBytes = bytes.length;
  }
  if (pendingBytes > 0) throw corrupt();
  return coded.trailers();
}

/** Rejects bytes after the end of the coding, which zlib would ignore. */
async function unzip(coded: Buffer, maxOutputLength: number): Promise<Buffer> {
  const result: unknown = await promisify(zlib.unzip)(coded, { maxOutputLength, info: true });
  const { buffer, engine } = result as { buffer: Buffer; engine: zlib.Zlib };
  if (engine.bytesWritten < coded.length) throw corrupt();
  return buffer;
}

function tooLarge(hint: string): Refused {
  const detail = "a compressed body expands too far to be inspected";
  return new Refused(refuse({ cause: "limit", status: 502, error: "decompression_limit", detail, hint }));
}

function corrupt(): Refused {
  return new Refused(
    refuse({
      cause: "malformed",
      status: 502,
      error: "corrupt_content_coding",
      detail: "a body is not valid in the coding that its headers name",
      hint: "The sender must compress the body as its Content-Encoding says, or leave it uncompressed.",
    }),
  );
}
