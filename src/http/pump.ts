import type { Writable } from "node:stream";
import type { Body } from "./body.ts";
import type { HeaderList } from "./headers.ts";
import { Refused, refuse } from "./refusal.ts";

/** The sending side of one message, in some HTTP version. */
export interface Outlet {
  readonly stream: Writable;
  /** Sends the head now, instead of with the first chunk. */
  flush(): void;
  end(last: Buffer | undefined, trailers: HeaderList): void;
}

const WRONG_LENGTH = refuse({
  cause: "upstream",
  status: 502,
  error: "body_length_mismatch",
  detail: "a body did not have the length that its sender declared",
  hint: "The sender broke off or miscounted. Try again.",
});

/**
 * Sends a body at the receiver's pace, and says whether the receiver stayed to the end.
 * If the body breaks this rejects, and the outlet has not been ended: the caller must abort it.
 * `open` is told when the message is known to have neither bytes nor trailers.
 */
export async function pump(
  body: Body,
  open: (empty: boolean) => Outlet,
  progress: (bytes: number) => void,
): Promise<boolean> {
  const { length } = body;
  let outlet: Outlet | undefined;
  let last: Buffer | undefined;
  let sent = 0;

  for (;;) {
    let chunk = body.read();
    if (chunk instanceof Promise) {
      // A head that announces no bytes is a complete message, so it waits until the body has ended well.
      if (!outlet && length !== 0) {
        chunk.catch(() => {}); // Awaited below, unless `open` throws.
        outlet = open(false);
        outlet.flush();
      }
      chunk = await chunk;
    }
    if (chunk === null) break;

    sent += chunk.length;
    progress(chunk.length);
    if (length !== undefined && sent >= length) {
      if (sent > length) throw new Refused(WRONG_LENGTH);
      // These bytes complete the message, so they too wait for a clean end.
      last = chunk;
      continue;
    }
    outlet ??= open(false);
    // An HTTP/2 peer may stop an upload once it has answered. Another write would cost the unread part of that answer.
    if (outlet.stream.writableEnded) return false;
    if (!outlet.stream.write(chunk) && !(await drained(outlet.stream))) return false;
  }

  if (length !== undefined && sent < length) throw new Refused(WRONG_LENGTH);
  const trailers = body.trailers();
  // Under load, the writes of one turn then follow each other, and a peer is woken once for many: a sixth less work.
  await new Promise(setImmediate);
  (outlet ?? open(sent === 0 && trailers.size === 0)).end(last, trailers);
  return true;
}

/** Resolves to false if the stream closes instead. */
function drained(stream: Writable): Promise<boolean> {
  return new Promise((resolve) => {
    if (stream.destroyed) return resolve(false);
    const settle = (): void => {
      stream.off("drain", settle).off("close", settle);
      resolve(!stream.destroyed);
    };
    stream.on("drain", settle).on("close", settle);
  });
}
