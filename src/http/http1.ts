import type { IncomingMessage, OutgoingMessage } from "node:http";
import { HeaderList, endToEnd } from "./headers.ts";
import { Inflow } from "./inflow.ts";
import type { Outlet } from "./pump.ts";
import type { Refusal } from "./refusal.ts";

const NOTHING = Buffer.alloc(0);

/** The body of an HTTP/1 request or response. */
export class Http1Inflow extends Inflow {
  readonly #message: IncomingMessage;
  readonly #length: number | undefined;

  constructor(message: IncomingMessage, length: number | undefined, broken: Refusal) {
    super(message, broken);
    this.#message = message;
    this.#length = length;
  }

  get whole(): boolean {
    return this.#message.complete || this.received === this.#length;
  }

  trailers(): HeaderList {
    return this.#length === undefined ? endToEnd(new HeaderList(this.#message.rawTrailers), []) : HeaderList.empty;
  }
}

export class Http1Outlet implements Outlet {
  readonly stream: OutgoingMessage;

  constructor(message: OutgoingMessage) {
    this.stream = message;
  }

  flush(): void {
    // `flushHeaders` would encode the head as UTF-8 and so change every byte above 0x7f.
    this.stream.write(NOTHING);
  }

  end(last: Buffer | undefined, trailers: HeaderList): void {
    if (trailers.size > 0) this.stream.addTrailers(trailers.entries());
    this.stream.end(last);
  }
}

/** Adds `headers` to a flat list, less the lines that only the body's real framing may decide. */
export function pushUnframed(lines: string[], headers: HeaderList, chunked: boolean): void {
  const { names, raw } = headers;
  for (let line = 0; line < names.length; line++) {
    const name = names[line];
    if (name === "content-length" || (name === "trailer" && !chunked)) continue;
    lines.push(raw[2 * line] as string, raw[2 * line + 1] as string);
  }
}

/** A head for the few replies that are written straight to a socket. The parts must have passed a parser. */
export function formatHead(status: number, statusText: string, headers: HeaderList): Buffer {
  const lines = headers.raw.map((part, at) => (at % 2 === 0 ? `${part}: ` : `${part}\r\n`));
  return Buffer.from(`HTTP/1.1 ${status} ${statusText}\r\n${lines.join("")}\r\n`, "latin1");
}
