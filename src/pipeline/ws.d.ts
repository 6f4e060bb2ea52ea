// `ws` exports these two classes, and its published types leave them out.
import "ws";

declare module "ws" {
  import { Writable, type Duplex } from "node:stream";

  export class Receiver extends Writable {
    /** 0 between frames. */
    readonly _state: number;
    readonly _bufferedBytes: number;
    /** 0 unless a fragmented message is unfinished. */
    readonly _fragmented: number;
    constructor(options: { isServer: boolean; maxPayload: number; maxFragments: number; maxBufferedChunks: number });
  }

  export class Sender {
    constructor(socket: Duplex);
    send(data: Buffer, options: { binary: boolean; fin: true; mask: boolean }): void;
    ping(data: Buffer, mask: boolean): void;
    pong(data: Buffer, mask: boolean): void;
    close(code: number | undefined, reason: Buffer | undefined, mask: boolean): void;
  }
}
