import { ServerResponse, createServer, type IncomingMessage, type Server } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { parseAuthority, type Authority } from "../http/authority.ts";
import { Body } from "../http/body.ts";
import { HeaderList } from "../http/headers.ts";
import { Http1Inflow } from "../http/http1.ts";
import { parserHeaderCount, type Limits } from "../http/limits.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { CLIENT_LEFT } from "../pipeline/refusals.ts";
import type { Clients } from "./clients.ts";
import type { Connection } from "./connection.ts";
import { BAD_HOST, isWebSocketHandshake, readRequest } from "./head.ts";
import { Http1Responder, sendRefusal } from "./http1-responder.ts";
import { malformed, overLimit, unparsable } from "./refusals.ts";
import { requestBody } from "./request-body.ts";

/** A client that means only to half-close does so as soon as its request is out. A later FIN is a client leaving. */
const HALF_CLOSE_WINDOW_MS = 500;
/** How long a response may stay silent after such a later FIN. Only a write can show that the client has gone. */
const LEAVING_GRACE_MS = 1000;
/** Pipelined requests that await their turn may hold as much as this many of the largest heads. */
const WAITING_HEADS = 4;

const OTHER_VERSION = malformed("only HTTP/1.0 and HTTP/1.1 are spoken here");
const NESTED_CONNECT = malformed("CONNECT is not allowed inside a tunnel");
const OUT_OF_TURN = malformed("CONNECT or an upgrade was sent before the previous response had ended");

export interface Http1Options {
  readonly pipeline: Pipeline;
  readonly clients: Clients;
  readonly limits: Limits;
  readonly onConnect: (connection: Connection, authority: Authority) => void;
}

interface Served {
  readonly connection: Connection;
  /** Its parser can no longer be relied on, so the latest request is its last. */
  spent: boolean;
  /** Requests that came after that, which Node queues all the same. */
  ignored: number;
  /** What the pipelined requests that await their turn hold. */
  waitingBytes: number;
  /** The latest request, to which a parse error belongs while its body is unfinished. */
  last?: { readonly incoming: IncomingMessage; readonly outgoing: ServerResponse; readonly exchange: Exchange };
}

/** Serves HTTP/1 on connections, both those straight from a client and those inside a tunnel. */
export class Http1Server {
  readonly #options: Http1Options;
  readonly #server: Server;
  readonly #served = new WeakMap<Duplex, Served>();
  /** Requests whose offer of an upgrade was not taken up. */
  readonly #declined = new WeakSet<IncomingMessage>();

  constructor(options: Http1Options) {
    this.#options = options;
    // This server never listens, and all of its own timeouts and replies are off: ours are explained and audited.
    const server = createServer({
      shouldUpgradeCallback: (incoming) => this.#takesUpgrade(incoming),
      maxHeaderSize: options.limits.head_bytes + 1,
      insecureHTTPParser: false,
      requireHostHeader: false,
      keepAliveTimeout: 0,
    });
    server.maxHeadersCount = parserHeaderCount(options.limits);
    this.#server = Object.assign(server, { httpAllowHalfOpen: true })
      .on("request", (incoming, outgoing) => this.#request(incoming, outgoing, false))
      .on("checkExpectation", (incoming, outgoing) => this.#request(incoming, outgoing, false))
      .on("checkContinue", (incoming, outgoing) => this.#request(incoming, outgoing, true))
      .on("upgrade", (incoming, socket, early) => this.#upgrade(incoming, socket, early))
      .on("connect", (incoming, socket, early) => this.#connect(incoming, socket, early))
      .on("clientError", (error, socket) => this.#clientError(error, socket));
  }

  serve(connection: Connection): void {
    const { stream } = connection;
    if (!this.#served.has(stream)) stream.once("end", () => this.#halfClosed(stream));
    this.#served.set(stream, { connection, spent: false, ignored: 0, waitingBytes: 0 });
    connection.speaksHttp1 = true;
    connection.onLate = (refusal) => this.#refuseHead(connection, refusal);
    // A client may open a tunnel well before it has anything to send.
    connection.wait(connection.tunnel && stream.readableLength === 0 ? "idle" : "head");
    this.#server.emit("connection", stream);
    stream.resume();
  }

  #request(incoming: IncomingMessage, outgoing: ServerResponse, expectsContinue: boolean, upgrades = false): void {
    const { pipeline, limits } = this.#options;
    const served = this.#served.get(incoming.socket) as Served;
    const { connection } = served;
    // Whatever follows a refusal is never looked at, and Node would queue it without bound.
    if (connection.waiting === "closing") return connection.stream.destroySoon();
    if (served.spent) {
      if (++served.ignored > WAITING_HEADS) connection.destroy();
      return;
    }

    const headers = new HeaderList(incoming.rawHeaders);
    const declared = headers.get("content-length");
    const length = declared === undefined ? undefined : Number(declared);
    const hasBody = !upgrades && (declared !== undefined || headers.has("transfer-encoding"));
    const inflow = hasBody ? new Http1Inflow(incoming, length, CLIENT_LEFT) : undefined;
    const invite = expectsContinue ? (): void => outgoing.writeContinue() : undefined;

    // After an upgrade offer that is not taken up, Node drops whatever else came in the same read.
    if (this.#declined.has(incoming)) [served.spent, outgoing.shouldKeepAlive] = [true, false];

    const stranger = connection.tunnel ? undefined : this.#authenticate(connection, headers);
    const exchange = connection.begin(upgrades ? "websocket" : "request", inflow);
    const { trace, lifetime } = exchange;
    const responder = new Http1Responder(connection, outgoing, trace);
    served.last = { incoming, outgoing, exchange };
    lifetime.onEnd((refusal) => {
      if (inflow && !inflow.drained) inflow.fail(refusal ?? CLIENT_LEFT);
      if (refusal) responder.refuse(refusal);
    });

    const { httpVersion: version, method = "", url: target = "" } = incoming;
    if (version !== "1.1" && version !== "1.0") return lifetime.end(OTHER_VERSION);
    const body = inflow ? requestBody(inflow, length, limits, invite) : Body.none;
    const raw = { method, target, version, headers, hosts: headers.all("host"), body } as const;
    const request = readRequest(raw, connection.tunnel, trace, limits);
    if (stranger) return lifetime.end(stranger);
    if (request.kind === "refusal") return lifetime.end(request);

    if (outgoing.socket) return pipeline.forward(exchange, request, responder);
    // Node starts pipelined requests side by side. Here each waits its turn, so none outruns an earlier refusal.
    const size = headers.raw.reduce((sum, text) => sum + text.length, target.length + (length ?? 0));
    const held = Math.min(size, limits.head_bytes);
    served.waitingBytes += held;
    outgoing.once("socket", () => {
      served.waitingBytes -= held;
      if (!lifetime.ended) pipeline.forward(exchange, request, responder);
    });
    const tooMany = connection.exchanges.size > limits.streams_per_connection;
    if (tooMany || served.waitingBytes > WAITING_HEADS * limits.head_bytes) {
      const detail = "too many requests are waiting on this connection";
      const limit = tooMany ? "streams_per_connection" : "head_bytes";
      connection.endAll(overLimit(429, "too_many_requests", detail, limits, limit));
    }
  }

  /** Only a WebSocket handshake may take the socket from its parser. It has no body, so Node hands over the socket itself. */
  #takesUpgrade(incoming: IncomingMessage): boolean {
    const headers = new HeaderList(incoming.rawHeaders);
    // A head with too many lines stays with the parser to be refused, in case a line that frames a body was dropped.
    const withinLimit = headers.size <= this.#options.limits.header_count;
    if (withinLimit && isWebSocketHandshake(incoming.method ?? "", headers)) return true;
    this.#declined.add(incoming);
    return false;
  }

  #upgrade(incoming: IncomingMessage, socket: Duplex, early: Buffer): void {
    const connection = this.#takeOver(socket, early);
    if (!connection) return;
    // Should the origin refuse, its answer goes back as HTTP and the connection closes: its parser is gone.
    const outgoing = new ServerResponse(incoming);
    outgoing.shouldKeepAlive = false;
    outgoing.assignSocket(connection.stream);
    outgoing.once("finish", () => connection.close());
    socket.on("drain", () => outgoing.socket && outgoing.emit("drain"));
    this.#request(incoming, outgoing, false, true);
  }

  #connect(incoming: IncomingMessage, socket: Duplex, early: Buffer): void {
    const connection = this.#takeOver(socket, early);
    if (!connection) return;
    const authority = parseAuthority(incoming.url ?? "");
    const refusal = connection.tunnel
      ? NESTED_CONNECT
      : this.#authenticate(connection, new HeaderList(incoming.rawHeaders));
    if (!refusal && authority) return this.#options.onConnect(connection, authority);

    const { trace, lifetime } = connection.begin("connect");
    trace.method = "CONNECT";
    trace.authority = connection.tunnel?.authority ?? authority;
    // git sends its first CONNECT without a token, and expects to try again on the same connection.
    const mayRetry = refusal?.status === 407 && connection.challenges++ < 2;
    lifetime.end(refusal ?? BAD_HOST);
    sendRefusal(connection, refusal ?? BAD_HOST, trace, mayRetry);
    if (mayRetry) this.serve(connection);
  }

  /** Node has let go of the socket. Returns its connection, if it is free for something other than HTTP. */
  #takeOver(socket: Duplex, early: Buffer): Connection | undefined {
    const { connection, last, spent } = this.#served.get(socket) as Served;
    connection.speaksHttp1 = false;
    if (connection.waiting === "closing" || spent) return void socket.resume();
    if (last && !last.outgoing.writableFinished) {
      connection.begin("request").lifetime.end(OUT_OF_TURN);
      connection.destroy();
      return undefined;
    }
    if (early.length > 0) socket.unshift(early);
    return connection;
  }

  #authenticate(connection: Connection, headers: HeaderList): Refusal | undefined {
    if (connection.trusted) return undefined;
    const { client } = connection;
    const sandboxId = this.#options.clients.authenticate(client.address, headers.get("proxy-authorization"));
    if (typeof sandboxId !== "string") return sandboxId;
    if (sandboxId !== client.sandboxId) connection.client = { ...client, sandboxId };
    return undefined;
  }

  #clientError({ code = "" }: NodeJS.ErrnoException, socket: Duplex): void {
    const { connection, last } = this.#served.get(socket) as Served;
    if (!code.startsWith("HPE_")) return connection.destroy();
    if (connection.waiting === "closing") return;

    const refusal = code === "HPE_INVALID_EOF_STATE" ? CLIENT_LEFT : unparsable(code, this.#options.limits);
    if (last && !last.incoming.complete) {
      if (last.exchange.lifetime.ended) connection.drain();
      else last.exchange.lifetime.end(refusal);
    } else if (connection.exchanges.size === 0) {
      this.#refuseHead(connection, refusal);
    } else {
      // The requests before the bad one are answered first.
      connection.afterLast ??= () => setImmediate(() => this.#refuseHead(connection, refusal));
    }
  }

  #refuseHead(connection: Connection, refusal: Refusal): void {
    if (connection.waiting === "closing") return;
    if (connection.stream.bytesRead === 0) return connection.drain();
    connection.afterLast = undefined;
    const { trace, lifetime } = connection.begin("request");
    trace.scheme = connection.tunnel?.scheme;
    trace.authority = connection.tunnel?.authority;
    lifetime.end(refusal);
    sendRefusal(connection, refusal, trace);
  }

  #halfClosed(stream: Socket): void {
    const { connection, last } = this.#served.get(stream) as Served;
    if (!last || connection.relaying) return;
    // Neither an unfinished request nor a WebSocket that is still to open can do without the client's side.
    if (!last.incoming.complete || !connection.speaksHttp1) return last.exchange.lifetime.end(CLIENT_LEFT);
    const deliberate = !last.outgoing.headersSent && Date.now() - last.exchange.trace.startedAt < HALF_CLOSE_WINDOW_MS;
    const patience = this.#options.limits.half_close_timeout_ms;
    connection.halfClosedGraceMs = deliberate ? patience : Math.min(patience, LEAVING_GRACE_MS);
  }
}
