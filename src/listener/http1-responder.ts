import type { ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Body } from "../http/body.ts";
import type { HeaderList } from "../http/headers.ts";
import { Http1Outlet, formatHead, pushUnframed } from "../http/http1.ts";
import type { Response } from "../http/message.ts";
import type { Outlet } from "../http/pump.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";
import { breakOff } from "../pipeline/byte-relay.ts";
import type { Responder } from "../pipeline/exchange.ts";
import type { Connection } from "./connection.ts";
import { REQUEST_ID_HEADER, replyTo } from "./reply.ts";

const PRINTABLE = /^[\t -~\x80-\xff]+$/;

export class Http1Responder implements Responder {
  readonly #connection: Connection;
  readonly #outgoing: ServerResponse;
  readonly #trace: Trace;

  constructor(connection: Connection, outgoing: ServerResponse, trace: Trace) {
    this.#connection = connection;
    this.#outgoing = outgoing;
    this.#trace = trace;
    outgoing.sendDate = false;
  }

  inform({ status, headers }: Response): void {
    if (this.#outgoing.req.httpVersionMinor === 0) return;
    this.#connection.stream.write(formatHead(status, "Informational", headers));
  }

  respond({ status, statusText, headers, body }: Response): Outlet {
    const outgoing = this.#outgoing;
    const chunked = body.length === undefined && outgoing.req.httpVersionMinor === 1;
    const lines: string[] = [];
    pushUnframed(lines, headers, chunked);
    lines.push(REQUEST_ID_HEADER, this.#trace.id);

    const length = body === Body.none ? headers.get("content-length") : body.length;
    if (chunked) lines.push("Transfer-Encoding", "chunked");
    else if (length !== undefined) lines.push("Content-Length", String(length));
    if (this.#connection.draining) outgoing.shouldKeepAlive = false;
    // Node would otherwise send chunks to an HTTP/1.0 client that had said `TE: chunked`.
    outgoing.useChunkedEncodingByDefault &&= outgoing.req.httpVersionMinor === 1;

    if (PRINTABLE.test(statusText)) outgoing.statusMessage = statusText;
    return new Http1Outlet(outgoing.writeHead(status, lines));
  }

  switchProtocols(headers: HeaderList): Socket {
    const { stream } = this.#connection;
    this.#connection.relaying = true;
    this.#outgoing.detachSocket(stream);
    const lines = headers.without("content-length").append("Connection", "Upgrade").append("Upgrade", "websocket");
    stream.write(formatHead(101, "Switching Protocols", lines));
    return stream;
  }

  refuse(refusal: Refusal): void {
    const connection = this.#connection;
    const outgoing = this.#outgoing;
    // A relay closes its own sockets.
    if (connection.relaying || outgoing.writableEnded) return;
    if (outgoing.headersSent) return this.#cutOff();
    const reply = (): void => sendRefusal(connection, refusal, this.#trace);
    // A pipelined request waits for the answers to those before it.
    if (outgoing.socket) reply();
    else outgoing.once("socket", reply);
  }

  /** The client must be able to tell that the response is not whole. */
  #cutOff(): void {
    const connection = this.#connection;
    connection.wait("closing");
    // Node holds this turn's chunks back, and the head with them. A client that gets no byte may repeat its request.
    if (this.#outgoing.writableCorked) this.#outgoing.uncork();
    // Without a length or chunks, any orderly close would pass for the end of the body.
    if (this.#outgoing.req.httpVersionMinor === 0) breakOff(connection.socket);
    else connection.stream.destroySoon();
  }
}

/** Answers on the bare connection and closes it, or after a 407 to CONNECT leaves it open for another try. */
export function sendRefusal(connection: Connection, refusal: Refusal, trace: Trace, keepOpen = false): void {
  const { stream } = connection;
  if (!stream.writable) return;
  const { status, statusText, headers, body } = replyTo(refusal, trace);
  const head = formatHead(status, statusText, headers.append("Connection", keepOpen ? "keep-alive" : "close"));
  stream.write(trace.method === "HEAD" ? head : Buffer.concat([head, body]));
  if (!keepOpen) connection.close();
}
