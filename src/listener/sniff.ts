import { METHODS } from "node:http";
import type { Socket } from "node:net";

export type Spoken = "tls" | "http1" | "http2" | "other";

const TLS_HANDSHAKE = 0x16;
const HTTP2_PREFACE = "PRI * HTTP/2.0";
const HTTP1_STARTS = METHODS.map((method) => `${method} `);

/** What a tunnel's first bytes are, or undefined while they could still be HTTP. */
export function classify(bytes: Buffer): Spoken | undefined {
  if (bytes[0] === TLS_HANDSHAKE) return "tls";
  const start = bytes.toString("latin1", 0, 32);
  if (start.startsWith(HTTP2_PREFACE)) return "http2";
  if (HTTP1_STARTS.some((method) => start.startsWith(method))) return "http1";
  // There is no deadline after which a prefix counts as raw: a pause must not be a way round inspection.
  return [HTTP2_PREFACE, ...HTTP1_STARTS].some((known) => known.startsWith(start)) ? undefined : "other";
}

/**
 * Calls back once, with the bytes put back, or with undefined if the socket ends first.
 * Returns a function that gives up.
 */
export function peek<T>(
  socket: Socket,
  recognise: (bytes: Buffer) => T | undefined,
  done: (found: T | undefined) => void,
): () => void {
  let seen: Buffer | undefined;
  const stop = (): void => {
    socket.off("data", onData).off("end", onEnd).off("close", onEnd).pause();
    if (seen && socket.readable) socket.unshift(seen);
    seen = undefined;
  };
  const onData = (chunk: Buffer): void => {
    seen = seen ? Buffer.concat([seen, chunk]) : chunk;
    const found = recognise(seen);
    if (found === undefined) return;
    stop();
    done(found);
  };
  const onEnd = (): void => {
    stop();
    done(undefined);
  };
  socket.on("data", onData).on("end", onEnd).on("close", onEnd).resume();
  if (socket.readableEnded) process.nextTick(onEnd);
  return stop;
}
