import { once } from "node:events";
import { connect, constants, type ClientHttp2Session, type OutgoingHttpHeaders } from "node:http2";
import type { Socket } from "node:net";
import { formatAuthority } from "../http/authority.ts";
import { Body } from "../http/body.ts";
import { endToEnd, type HeaderList } from "../http/headers.ts";
import {
  Http2Inflow,
  Http2Outlet,
  fromFields,
  isGrpc,
  sessionOptions,
  statedLength,
  toFields,
  widenWindow,
} from "../http/http2.ts";
import type { Limits } from "../http/limits.ts";
import type { Request, Response } from "../http/message.ts";
import { formatTarget } from "../http/target.ts";
import { upload, type Call, type Connection } from "./connection.ts";
import { NoAnswer, TRUNCATED, brokeOff } from "./failure.ts";

type Fields = { readonly ":status"?: number };

export class Http2Connection implements Connection {
  used = false;
  idleSince: number | undefined = Date.now();
  readonly #session: ClientHttp2Session;
  #streams = 0;

  private constructor(session: ClientHttp2Session) {
    this.#session = session;
  }

  /** Resolves once the origin has sent its settings, which shows that it speaks HTTP/2. */
  static async open(socket: Socket, limits: Limits): Promise<Http2Connection> {
    // The URL is never used: the socket is given, and each request states its own authority.
    const session = connect("http://origin.invalid", { ...sessionOptions(limits), createConnection: () => socket });
    session.on("error", () => {}).once("connect", () => session.destroyed || widenWindow(session));
    const gone = new AbortController();
    const timer = setTimeout(() => gone.abort(), limits.connect_timeout_ms);
    socket.once("end", () => socket.destroy()).once("close", () => gone.abort());
    try {
      await once(session, "remoteSettings", { signal: gone.signal });
      return new Http2Connection(session);
    } catch (error) {
      session.destroy();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  get closed(): boolean {
    return this.#session.destroyed;
  }

  /** Reserves a stream, if the origin allows one more. It is given back when the next `send` is over. */
  claim(): boolean {
    const session = this.#session;
    if (session.closed || session.destroyed) return false;
    if (this.#streams >= Math.max(1, session.remoteSettings.maxConcurrentStreams ?? Infinity)) return false;
    this.#streams++;
    this.idleSince = undefined;
    return true;
  }

  close(): void {
    this.#session.destroy();
  }

  send(request: Request, call: Call): Promise<Response> {
    return new Promise((resolve, reject) => {
      // Aborting resets the stream with CANCEL, and never ends its body as if it were whole.
      const cancel = new AbortController();
      let inflow: Http2Inflow | undefined;
      let finished = (): boolean => false;
      call.lifetime.onEnd((refusal) => {
        if (--this.#streams === 0) this.idleSince = Date.now();
        // Origins close a connection on which many streams are reset, needlessly or not.
        if (!refusal && finished()) return;
        inflow?.cancel();
        cancel.abort();
      });

      const endStream = request.body === Body.none;
      const options = { endStream, waitForTrailers: !endStream, signal: cancel.signal };
      const stream = this.#session.request(requestFields(request), options);
      const source = (inflow = new Http2Inflow(stream, TRUNCATED));
      let answered = false;

      stream.on("response", (fields: Fields, flags: number, raw: string[]) => {
        answered = this.used = true;
        const headers = fromFields(raw);
        const status = fields[":status"] ?? 0;
        const ended = (flags & constants.NGHTTP2_FLAG_END_STREAM) !== 0;
        const bodyless = request.method === "HEAD" || status === 204 || status === 304;
        if (ended || bodyless) stream.resume();
        finished = () => stream.writableEnded && (ended || source.drained);
        const body = bodyless ? Body.none : ended ? Body.of(Buffer.alloc(0)) : new Body(source, statedLength(headers));
        resolve(responseOf(status, headers, body));
      });
      stream.on("headers", (fields: Fields, _flags: number, raw: string[]) => {
        const status = fields[":status"] ?? 0;
        if (status > 101) call.inform(responseOf(status, fromFields(raw), Body.none));
      });
      const unanswered = (error: unknown): void => {
        if (answered) return;
        const unprocessed = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
        reject(new NoAnswer(brokeOff(request.authority, error), unprocessed));
      };
      stream.on("error", unanswered).on("close", () => unanswered({ code: "STREAM_RESET" }));
      stream.on("end", () => unanswered({ code: "STREAM_RESET" }));

      if (!endStream) upload(request, new Http2Outlet(stream), call);
    });
  }
}

function requestFields({ authority, scheme, method, target, headers, body }: Request): OutgoingHttpHeaders {
  const fields = toFields(headers);
  fields[":method"] = method;
  fields[":scheme"] = scheme;
  fields[":authority"] = formatAuthority(authority, scheme);
  fields[":path"] = formatTarget(target);
  if (body !== Body.none && body.length !== undefined) fields["content-length"] = body.length;
  // Hop-by-hop, but gRPC servers take its absence to mean that trailers would be lost.
  if (isGrpc(headers)) fields["te"] = "trailers";
  return fields;
}

function responseOf(status: number, headers: HeaderList, body: Body): Response {
  const forwarded = endToEnd(headers, []);
  return { kind: "response", status, statusText: "", headers: forwarded, connection: [], version: "2", body };
}
