import { Body, type BodySource, type Collected, type Soon } from "../../http/body.ts";
import { decodeBody } from "../../http/coding.ts";
import { Refused } from "../../http/refusal.ts";
import { StageFailure } from "../stage.ts";
import { overCapacity, uploadStalled } from "./refusals.ts";
import type { StageRun } from "./run.ts";

/**
 * A unary gRPC call and a two-way stream have the same head. The first ends at once; the second may be waiting for a
 * reply that cannot come while it is held. A pause this long tells them apart.
 */
const GRPC_PAUSE_MS = 2000;

const TIMED_OUT = Symbol("timed out");

/** `body` always yields every byte, so the message can go on if the stage is bypassed. */
export type Gathered = Collected | { kind: "late"; code: string; body: Body };

/** `Body.collect`, within the time and the memory that middleware is allowed. */
export async function gather(body: Body, limit: number, run: StageRun, grpc = false): Promise<Gathered> {
  if (body.length !== undefined && body.length > limit) return { kind: "over", body };
  const { limits, fromClient } = run.scope;
  const pauseMs = grpc ? GRPC_PAUSE_MS : fromClient ? limits.middleware_idle_timeout_ms : Infinity;
  const chunks: Buffer[] = [];
  let size = 0;
  let deadline: number | undefined;

  for (;;) {
    const reading = body.read();
    let chunk: Buffer | null;
    if (reading instanceof Promise) {
      const now = performance.now();
      const leftMs = (deadline ??= now + limits.middleware_body_timeout_ms) - now;
      const read = await within(reading, Math.min(leftMs, pauseMs));
      if (read === TIMED_OUT) {
        if (pauseMs < leftMs && !grpc) throw new Refused(uploadStalled(limits));
        const code = pauseMs < leftMs ? "body_open_ended" : "whole_body_accumulation_timeout";
        return { kind: "late", code, body: resumed(reading, body).after(chunks, body.length) };
      }
      chunk = read;
    } else {
      chunk = reading;
    }
    if (chunk === null) break;
    chunks.push(chunk);
    if ((size += chunk.length) > limit) return { kind: "over", body: body.after(chunks, body.length) };
    if (!run.hold(chunk.length))
      throw new Refused(overCapacity(run.link.operation, "middleware_held_bytes", run.scope));
  }
  const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks, size);
  const trailers = body.trailers();
  return { kind: "whole", bytes, trailers, body: body === Body.none ? body : Body.of(bytes, trailers) };
}

function within<T>(promise: Promise<T>, milliseconds: number): Promise<T | typeof TIMED_OUT> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, milliseconds, TIMED_OUT);
    promise.then(resolve, reject).then(() => clearTimeout(timer), reject);
  });
}

/** The rest of a body, starting with a read that is already under way. */
export function resumed(reading: Soon<Buffer | null>, body: Body): Body {
  let first: Soon<Buffer | null> | undefined = reading;
  return new Body({
    read() {
      const next = first === undefined ? body.read() : first;
      first = undefined;
      return next;
    },
    trailers: () => body.trailers(),
    cancel: () => body.cancel(),
  });
}

/** A body that throws `translate(error)` where the source throws `error`. */
export function translating(
  source: BodySource,
  length: number | undefined,
  translate: (error: unknown) => unknown,
): Body {
  const read = async (): Promise<Buffer | null> => {
    try {
      return await source.read();
    } catch (error) {
      throw translate(error);
    }
  };
  return new Body({ read, trailers: () => source.trailers(), cancel: () => source.cancel() }, length);
}

const DECODING_ERRORS = ["corrupt_content_coding", "decompression_limit"];

/** The body as a stage reads it. What cannot be decoded is the failure of the stage that asked for it. */
export function decoded(body: Body, codings: readonly string[], run: StageRun): Body {
  const plain = decodeBody(body, codings, run.scope.limits);
  if (!plain) throw new StageFailure("body_undecodable");
  return translating(plain, plain.length, (error) =>
    error instanceof Refused && DECODING_ERRORS.includes(error.refusal.error)
      ? new StageFailure(error.refusal.error)
      : error,
  );
}
