import { METHODS } from "node:http";
import { constants, performServerHandshake, type IncomingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import { Body } from "../http/body.ts";
import { HeaderList } from "../http/headers.ts";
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
import type { Response } from "../http/message.ts";
import type { Outlet } from "../http/pump.ts";
import { Refused, type Refusal } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";
import type { Responder } from "../pipeline/exchange.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { CLIENT_LEFT } from "../pipeline/refusals.ts";
import { upstreamFailure } from "../upstream/failure.ts";
import type { Connection } from "./connection.ts";
import { readRequest } from "./head.ts";
import { headTooLarge, malformed, overLimit } from "./refusals.ts";
import { REQUEST_ID_HEADER, grpcStatusOf, replyTo } from "./reply.ts";
import { requestBody } from "./request-body.ts";

const OTHER_METHOD = malformed("the request's method is not one that can be forwarded");
const ODD_STATUS = upstreamFailure(
  "upstream_failure",
  "the origin answered with a status above 599, which cannot be sent over HTTP/2",
  "Use HTTP/1.1 to see its answer.",
);

/** Serves HTTP/2 inside a tunnel. Each stream is an exchange of its own, so a refusal leaves the others alone. */
export function serveHttp2(connection: Connection, pipeline: Pipeline, limits: Limits): void {
  const session = performServerHandshake(connection.stream, sessionOptions(limits));
  connection.wait("idle");
  connection.onLate = undefined;
  connection.goAway = () => session.close();
  session.on("error", () => {}).on("close", () => connection.endAll());
  // HTTP/2 cannot go on half-closed, and Node would keep the session for ever.
  connection.stream.once("end", () => connection.destroy());
  if (!session.destroyed) widenWindow(session);

  let second = 0;
  let resets = 0;
  let flooded = false;
  // A stream that is opened and reset at once does not count as open, yet makes the proxy and the origin work.
  const countReset = (): void => {
    const now = Math.floor(Date.now() / 1000);
    resets = now === second ? resets + 1 : 1;
    second = now;
    if (resets <= limits.http2_resets_per_second || flooded || session.destroyed) return;
    flooded = true;
    const detail = "the client reset streams too fast, so its connection was closed";
    const flood = overLimit(429, "too_many_requests", detail, limits, "http2_resets_per_second");
    connection.begin("request").lifetime.end(flood);
    session.goaway(constants.NGHTTP2_ENHANCE_YOUR_CALM);
    connection.endAll(flood);
    setImmediate(() => session.destroy());
  };

  session.on("stream", (stream: ServerHttp2Stream, fields: IncomingHttpHeaders, flags: number, rawFields: string[]) => {
    stream.on("error", () => {});
    if (flooded) return stream.close(constants.NGHTTP2_REFUSED_STREAM);
    const headers = fromFields(rawFields);
    const length = statedLength(headers);
    const bodyless = (flags & constants.NGHTTP2_FLAG_END_STREAM) !== 0;
    const inflow = bodyless ? undefined : new Http2Inflow(stream, CLIENT_LEFT);
    // A stream without a length may be a conversation, in which the client is entitled to be silent.
    const exchange = connection.begin("request", length === undefined ? undefined : inflow);
    const { trace, lifetime } = exchange;
    const responder = new Http2Responder(stream, trace, isGrpc(headers));

    lifetime.onEnd((refusal) => {
      if (inflow && !inflow.drained) inflow.fail(refusal ?? CLIENT_LEFT);
      if (refusal) responder.refuse(refusal);
    });
    const reset = (): void => {
      if (lifetime.ended) return;
      lifetime.end(CLIENT_LEFT);
      if (trace.status === undefined) countReset();
    };
    stream.on("aborted", reset).on("close", reset);

    const method = fields[":method"] ?? "";
    const invites = headers.get("expect")?.toLowerCase() === "100-continue";
    const invite = invites ? (): void => responder.inform({ status: 100, headers: HeaderList.empty }) : undefined;
    const body = inflow ? requestBody(inflow, length, limits, invite) : Body.none;
    const hosts = [fields[":authority"] ?? [], headers.all("host")].flat();
    const raw = { method, target: fields[":path"] ?? "", version: "2", headers, hosts, body } as const;
    const request = readRequest(raw, connection.tunnel, trace, limits);

    if (request.kind === "refusal") lifetime.end(request);
    else if (method === "CONNECT" || !METHODS.includes(method)) lifetime.end(OTHER_METHOD);
    else if (rawFields.reduce((size, text) => size + text.length, 0) > limits.head_bytes)
      lifetime.end(headTooLarge(limits));
    else if (stream.closed) reset();
    else pipeline.forward(exchange, request, responder);
  });
}

class Http2Responder implements Responder {
  readonly #stream: ServerHttp2Stream;
  readonly #trace: Trace;
  readonly #grpc: boolean;

  constructor(stream: ServerHttp2Stream, trace: Trace, grpc: boolean) {
    this.#stream = stream;
    this.#trace = trace;
    this.#grpc = grpc;
  }

  inform({ status, headers }: Pick<Response, "status" | "headers">): void {
    const stream = this.#stream;
    if (!stream.closed && !stream.headersSent) stream.additionalHeaders({ ...toFields(headers), ":status": status });
  }

  respond({ status, headers, body }: Response, empty: boolean): Outlet {
    if (status > 599) throw new Refused(ODD_STATUS);
    let head = headers.set(REQUEST_ID_HEADER, this.#trace.id);
    if (body.length === undefined) head = head.without("content-length");
    else if (body !== Body.none) head = head.set("content-length", String(body.length));
    return this.#open(status, head, empty);
  }

  refuse(refusal: Refusal): void {
    const stream = this.#stream;
    if (stream.closed || stream.destroyed) return;
    if (stream.headersSent) {
      // gRPC can say why a call failed part-way. For anything else only a reset, with an error code, shows that it did.
      if (this.#grpc && !stream.writableNeedDrain) new Http2Outlet(stream).end(undefined, grpcStatusOf(refusal));
      else stream.destroy(new Error(refusal.error));
    } else if (this.#grpc) {
      const head = grpcStatusOf(refusal).append("content-type", "application/grpc");
      this.#open(200, head.append(REQUEST_ID_HEADER, this.#trace.id), true);
    } else {
      const { status, headers, body } = replyTo(refusal, this.#trace);
      this.#open(status, headers, this.#trace.method === "HEAD").end(body, HeaderList.empty);
    }
  }

  #open(status: number, headers: HeaderList, empty: boolean): Outlet {
    const fields = toFields(headers);
    fields[":status"] = status;
    const options = { endStream: empty, waitForTrailers: !empty, sendDate: false };
    this.#stream.respond(fields, options);
    return new Http2Outlet(this.#stream);
  }
}
