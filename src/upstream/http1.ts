import { ClientRequest, type Agent, type IncomingMessage, type InformationEvent } from "node:http";
import type { Socket } from "node:net";
import { formatAuthority } from "../http/authority.ts";
import { Body } from "../http/body.ts";
import { HeaderList, endToEnd } from "../http/headers.ts";
import { Http1Inflow, Http1Outlet, pushUnframed } from "../http/http1.ts";
import { limitHint, type Limits } from "../http/limits.ts";
import type { Request, Response } from "../http/message.ts";
import { Refused } from "../http/refusal.ts";
import { formatTarget } from "../http/target.ts";
import { upload, type Call, type Connection, type Switched } from "./connection.ts";
import { NoAnswer, TRUNCATED, brokeOff, codeOf } from "./failure.ts";
import { refusedByParent, type ParentProxy } from "./parent.ts";

/** Node would send these as chunked if no length were stated. */
const BODYLESS_BY_DEFAULT: ReadonlySet<string> = new Set(["GET", "HEAD", "DELETE", "OPTIONS", "TRACE"]);

/** An idle connection is left this long before the time at which its origin says it will close it. */
const KEEP_ALIVE_MARGIN_MS = 1000;

export class Http1Connection implements Connection {
  used = false;
  idleSince: number | undefined;
  readonly #socket: Socket;
  readonly #limits: Limits;
  readonly #agent: Agent;
  readonly #parent: ParentProxy | undefined;
  #bytesWhenIdle = 0;
  #keepAliveMs = Infinity;

  /** With `parent`, the socket leads to that proxy and not to the origin. */
  constructor(socket: Socket, limits: Limits, onIdle: (connection: Http1Connection) => void, parent?: ParentProxy) {
    this.#parent = parent;
    this.#socket = socket;
    this.#limits = limits;
    // All that node:http asks of an agent. Its own pools by name, and these must be pooled by checked address.
    const addRequest = (request: ClientRequest): void => request.onSocket(socket);
    this.#agent = { keepAlive: true, protocol: "http:", addRequest } as unknown as Agent;
    socket.on("free", () => {
      this.used = true;
      this.idleSince = Date.now();
      this.#bytesWhenIdle = socket.bytesRead;
      onIdle(this);
    });
  }

  get closed(): boolean {
    return !this.#socket.writable || !this.#socket.readable;
  }

  /** Takes an idle connection, unless its origin has spoken out of turn or is about to close it. */
  claim(): boolean {
    const idleMs = Date.now() - (this.idleSince ?? 0);
    this.idleSince = undefined;
    if (!this.closed && this.#socket.bytesRead === this.#bytesWhenIdle && idleMs < this.#keepAliveMs) return true;
    this.close();
    return false;
  }

  close(): void {
    this.#socket.destroy();
  }

  send(request: Request, call: Call): Promise<Response | Switched> {
    return new Promise((resolve, reject) => {
      const parent = this.#parent;
      const lines = requestLines(request);
      if (parent?.authorization) lines.push("Proxy-Authorization", parent.authorization);
      const outgoing = new ClientRequest({
        agent: this.#agent,
        method: request.method,
        path: (parent ? `http://${formatAuthority(request.authority, "http")}` : "") + formatTarget(request.target),
        headers: lines,
        maxHeaderSize: this.#limits.head_bytes + 1,
        insecureHTTPParser: false,
      });
      outgoing.maxHeadersCount = 0;
      let inflow: Http1Inflow | undefined;
      let started = false;
      let bodyless = false;
      let switched = false;
      const invalid = (code: string): void => {
        reject(new Refused(brokeOff(request.authority, { code })));
        this.close();
      };

      outgoing.on("response", (incoming) => {
        const headers = new HeaderList(incoming.rawHeaders);
        const status = incoming.statusCode ?? 0;
        const codings = headers.items("transfer-encoding");
        if (parent && status === 407) return reject(new Refused(refusedByParent(status, request.authority)));
        if (status < 200) return invalid("UNEXPECTED_STATUS");
        // Node undoes only `chunked`, so any other coding would reach the client unannounced and uninspected.
        if (codings.some((coding) => coding !== "chunked")) return invalid("UNSUPPORTED_TRANSFER_CODING");
        if (!this.used) this.#keepAliveMs = keepAliveMs(headers);

        const declared = headers.get("content-length");
        const length = declared === undefined ? undefined : Number(declared);
        inflow = new Http1Inflow(incoming, length, TRUNCATED);
        bodyless = request.method === "HEAD" || status === 204 || status === 304;
        if (bodyless) incoming.resume();
        resolve(responseOf(incoming, headers, bodyless ? Body.none : new Body(inflow, length)));
      });
      outgoing.on("information", (interim) => {
        if (interim.statusCode !== 100) call.inform(responseOf(interim, new HeaderList(interim.rawHeaders), Body.none));
      });
      if (request.upgrade === "websocket") {
        outgoing.on("upgrade", (incoming, socket, early) => {
          const headers = new HeaderList(incoming.rawHeaders);
          if (headers.get("upgrade")?.toLowerCase() !== "websocket") return invalid("UNEXPECTED_UPGRADE");
          if (early.length > 0) socket.unshift(early);
          switched = true;
          resolve({ kind: "switched", response: responseOf(incoming, headers, Body.none), socket });
        });
      }
      outgoing.on("error", (error) => {
        // After a reset, Node goes on to report a body that runs until the close as complete.
        if (inflow) return inflow.whole ? undefined : inflow.fail(TRUNCATED);
        const refusal = brokeOff(request.authority, error);
        if (!started) return reject(new NoAnswer(refusal, true));
        if (codeOf(error) === "HPE_HEADER_OVERFLOW")
          return reject(new Refused({ ...refusal, hint: limitHint(this.#limits, "head_bytes") }));
        const silent = this.#socket.bytesRead === this.#bytesWhenIdle && !codeOf(error).startsWith("HPE_");
        reject(silent ? new NoAnswer(refusal, false) : new Refused(refusal));
      });
      // A 101 that nobody asked for closes the connection with no other event.
      outgoing.on("close", () => {
        if (!inflow) reject(new Refused(brokeOff(request.authority, { code: "CLOSED" })));
      });
      call.lifetime.onEnd((refusal) => {
        // A relay that has started closes its own sockets, with the right frames.
        if (switched && call.trace.status === 101) return;
        if (!refusal && outgoing.writableEnded && (bodyless || inflow?.drained)) return;
        inflow?.cancel();
        outgoing.destroy();
        this.close();
      });

      // Until Node has accepted the socket, the body stays unread, so that another connection can take the request.
      outgoing.on("socket", () => {
        started = true;
        upload(request, new Http1Outlet(outgoing), call);
      });
    });
  }
}

/** The framing is always stated here: left to itself, Node sends some bodies with none. */
function requestLines({ authority, scheme, method, headers, body, upgrade }: Request): string[] {
  const lines = ["Host", formatAuthority(authority, scheme)];
  pushUnframed(lines, headers, body.length === undefined);
  if (body.length === undefined) lines.push("Transfer-Encoding", "chunked");
  else if (body !== Body.none || !BODYLESS_BY_DEFAULT.has(method)) lines.push("Content-Length", String(body.length));
  if (upgrade === "websocket") lines.push("Connection", "Upgrade", "Upgrade", "websocket");
  return lines;
}

function responseOf(head: IncomingMessage | InformationEvent, headers: HeaderList, body: Body): Response {
  const connection = headers.items("connection");
  return {
    kind: "response",
    status: head.statusCode ?? 0,
    statusText: head.statusMessage ?? "",
    headers: endToEnd(headers, connection),
    connection,
    version: head.httpVersionMinor === 0 ? "1.0" : "1.1",
    body,
  };
}

function keepAliveMs(headers: HeaderList): number {
  const seconds = /\btimeout=(\d+)/.exec(headers.get("keep-alive") ?? "")?.[1];
  return seconds === undefined ? Infinity : Number(seconds) * 1000 - KEEP_ALIVE_MARGIN_MS;
}
