import { createRequire } from "node:module";
import type { Duplex, Writable } from "node:stream";

// `ws` exports its frame reader and writer, but its published types leave them out.

export interface Receiver extends Writable {
  /** 0 between frames. */
  readonly _state: number;
  readonly _bufferedBytes: number;
  /** 0 unless a fragmented message is unfinished. */
  readonly _fragmented: number;
}

export interface Sender {
  send(data: Buffer, options: { binary: boolean; fin: true; mask: boolean }): void;
  ping(data: Buffer, mask: boolean): void;
  pong(data: Buffer, mask: boolean): void;
  close(code: number | undefined, reason: Buffer | undefined, mask: boolean): void;
}

export interface Frames {
  Receiver: new (options: {
    isServer: boolean;
    maxPayload: number;
    maxFragments: number;
    maxBufferedChunks: number;
  }) => Receiver;
  Sender: new (socket: Duplex) => Sender;
}

const require = createRequire(import.meta.url);
// Found now, since Node reports a package.json that it has no descriptor for as a damaged one.
const WS = require.resolve("ws");

/** Loaded on first use. */
export function frames(): Frames {
  return require(WS) as Frames;
}
