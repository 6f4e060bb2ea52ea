import type { Http2Session, Http2Stream, OutgoingHttpHeaders, SessionOptions } from "node:http2";
import { HeaderList, endToEnd } from "./headers.ts";
import { Inflow } from "./inflow.ts";
import { parserHeaderCount, type Limits } from "./limits.ts";
import type { Outlet } from "./pump.ts";
import type { Refusal } from "./refusal.ts";

// The default windows of 64 KiB would cap a transfer at that much per round trip.
const STREAM_WINDOW_BYTES = 1024 * 1024;
const CONNECTION_WINDOW_BYTES = 16 * 1024 * 1024;
// Node counts queued output against this and resets streams beyond it. Backpressure is the real bound.
const SESSION_MEMORY_MEGABYTES = 512;

export function sessionOptions(limits: Limits): SessionOptions {
  return {
    maxSessionMemory: SESSION_MEMORY_MEGABYTES,
    maxHeaderListPairs: parserHeaderCount(limits),
    // Node resets a stream past these sizes with no reply, so they lie above the limit that gets a proper one.
    maxSendHeaderBlockLength: 4 * limits.head_bytes,
    settings: {
      enablePush: false,
      initialWindowSize: STREAM_WINDOW_BYTES,
      maxConcurrentStreams: limits.streams_per_connection,
      maxHeaderListSize: 4 * limits.head_bytes,
    },
  };
}

export function widenWindow(session: Http2Session): void {
  session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
}

/** The body of an HTTP/2 request or response. */
export class Http2Inflow extends Inflow {
  #whole = false;
  #trailers = HeaderList.empty;

  constructor(stream: Http2Stream, broken: Refusal) {
    super(stream, broken);
    stream.once("trailers", (_headers: unknown, _flags: number, raw: string[]) => {
      this.#trailers = endToEnd(new HeaderList(raw), []);
    });
    // After a failed write the stream lives on, but Node discards what it holds instead of emitting it.
    stream.once("error", () => {
      if (!stream.destroyed && stream.readableLength > 0) this.fail(broken);
    });
    // A reset with code 0 and END_STREAM both end the stream without an error. The one difference that Node shows
    // is that after a reset the stream is already closed when the end is pushed.
    // It counts from the next tick, because Node hands over the trailers on that one.
    const finished = (): void =>
      process.nextTick(() => {
        this.#whole = true;
        // Node discards what is unread if the connection then fails. The window bounds how much that is.
        if (stream.readableLength > 0) this.readAhead();
      });
    if (!stream.closed && stream.state.remoteClose === 1) finished();
    const push = stream.push.bind(stream);
    stream.push = (chunk: Buffer | null): boolean => {
      if (chunk === null && !stream.closed) finished();
      return push(chunk);
    };
  }

  get whole(): boolean {
    return this.#whole;
  }

  trailers(): HeaderList {
    return this.#trailers;
  }
}

/** For a stream that was opened with `waitForTrailers`, or already ended by its head. */
export class Http2Outlet implements Outlet {
  readonly stream: Http2Stream;

  constructor(stream: Http2Stream) {
    this.stream = stream;
  }

  flush(): void {}

  end(last: Buffer | undefined, trailers: HeaderList): void {
    const { stream } = this;
    if (stream.writableEnded || stream.destroyed) return;
    stream.once("wantTrailers", () => {
      try {
        stream.sendTrailers(toFields(trailers));
      } catch (error) {
        stream.destroy(error as Error);
      }
    });
    stream.end(last);
  }
}

/** Node's form of a header block. It refuses repeats of many names, so those are joined (RFC 9110, section 5.3). */
export function toFields(headers: HeaderList): OutgoingHttpHeaders {
  const fields: OutgoingHttpHeaders = Object.create(null) as OutgoingHttpHeaders;
  for (const [name, value] of headers.entries()) {
    if (name === "http2-settings") continue;
    const earlier = fields[name] as string | string[] | undefined;
    if (earlier === undefined) fields[name] = value;
    else if (name === "set-cookie" || name === "cookie") fields[name] = [earlier, value].flat();
    else fields[name] = `${earlier as string}, ${value}`;
  }
  return fields;
}

/** The ordinary headers of a block, with cookie crumbs put back on one line (RFC 9113, section 8.2.3). */
export function fromFields(raw: readonly string[]): HeaderList {
  const headers = new HeaderList(raw).filter((name) => !name.startsWith(":"));
  const crumbs = headers.all("cookie");
  return crumbs.length > 1 ? headers.set("cookie", crumbs.join("; ")) : headers;
}

export function isGrpc(headers: HeaderList): boolean {
  return /^application\/grpc(?:$|\+)/.test(headers.mediaType ?? "");
}

/** The length to state for a body. HTTP/1.1 carries trailers only without one, so a body that may have some has none. */
export function statedLength(headers: HeaderList): number | undefined {
  const length = headers.get("content-length");
  return length === undefined || headers.has("trailer") || isGrpc(headers) ? undefined : Number(length);
}
