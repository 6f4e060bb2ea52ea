// Just enough HTTP/1.1 for the load and the origin. With node:http they would cost more than the proxies they measure.
import type { Socket } from "node:net";
import type { Payload } from "./payloads.ts";

const LINE_END = Buffer.from("\r\n");
const HEAD_END = Buffer.from("\r\n\r\n");

export type Send = (socket: Socket) => void;

/** A message that is built once and sent many times. `lines` are the start line and the headers. */
export function prebuild(lines: string[], { block, size, type }: Payload): Send {
  const head = [...lines, `Content-Type: ${type}`, `Content-Length: ${size}`, "", ""].join("\r\n");
  const first = Buffer.concat([Buffer.from(head), block]);
  if (block.length === size) return (socket) => void socket.write(first);

  return (socket) => {
    let left = size - block.length;
    const next = (error?: Error | null) => {
      if (error || left <= 0) return;
      const piece = block.subarray(0, left);
      left -= piece.length;
      socket.write(piece, next);
    };
    socket.write(first, next);
  };
}

interface MessageHandler {
  head(text: string): void;
  body(bytes: Buffer): void;
  end(): void;
}

/** Splits a byte stream into messages that have a stated length, chunks or no body. */
export class MessageReader {
  readonly #handler: MessageHandler;
  #state: "head" | "size" | "data" | "gap" | "trailer" = "head";
  #chunked = false;
  #left = 0;
  #held: Buffer | undefined;

  constructor(handler: MessageHandler) {
    this.#handler = handler;
  }

  push(chunk: Buffer): void {
    const bytes = this.#held ? Buffer.concat([this.#held, chunk]) : chunk;
    this.#held = undefined;
    for (let start = 0; start < bytes.length;) {
      if (this.#state === "data") {
        const data = bytes.subarray(start, start + this.#left);
        start += data.length;
        this.#data(data);
        continue;
      }
      const delimiter = this.#state === "head" ? HEAD_END : LINE_END;
      const end = bytes.indexOf(delimiter, start);
      if (end === -1) {
        this.#held = bytes.subarray(start);
        return;
      }
      this.#text(bytes.toString("latin1", start, end));
      start = end + delimiter.length;
    }
  }

  #data(bytes: Buffer): void {
    this.#left -= bytes.length;
    this.#handler.body(bytes);
    if (this.#left > 0) return;
    if (this.#chunked) this.#state = "gap";
    else this.#end();
  }

  #text(text: string): void {
    if (this.#state === "head") {
      this.#head(text);
    } else if (this.#state === "size") {
      this.#left = Number.parseInt(text, 16);
      this.#state = this.#left > 0 ? "data" : "trailer";
    } else if (this.#state === "gap") {
      this.#state = "size";
    } else if (text === "") {
      this.#end();
    }
  }

  #head(text: string): void {
    this.#handler.head(text);
    const length = /\ncontent-length: *(\d+)/i.exec(text);
    this.#left = Number(length?.[1] ?? 0);
    this.#chunked = !length && /\ntransfer-encoding: *chunked/i.test(text);
    if (this.#chunked) this.#state = "size";
    else if (this.#left > 0) this.#state = "data";
    else this.#end();
  }

  #end(): void {
    this.#state = "head";
    this.#handler.end();
  }
}
