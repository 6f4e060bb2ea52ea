import { Body } from "../../http/body.ts";
import type { HeaderList } from "../../http/headers.ts";
import type { Request, Response } from "../../http/message.ts";
import type { Trace } from "../../http/trace.ts";
import type { BodyOffer, StageHead, Unavailable } from "../stage.ts";
import type { Link } from "./link.ts";

export function isGrpc(headers: HeaderList): boolean {
  return headers.mediaType?.startsWith("application/grpc") === true;
}

/** Small ranges would split any term that a stage looks for. */
export function isPartial({ status, headers }: Response, link: Link): boolean {
  const range = headers.get("content-range");
  // A built-in keeps lengths, so it can work on a range that is all of a file, or on the refusal of a range.
  if (range !== undefined && link.dialect === "native" && !headers.has("content-encoding")) {
    const [, last, size] = /^bytes 0-(\d+)\/(\d+)$/.exec(range) ?? [];
    if (status === 416 || Number(last) + 1 === Number(size)) return false;
  }
  return status === 206 || range !== undefined || headers.mediaType === "multipart/byteranges";
}

/** Whether the client asked for each of the response's codings, and so will undo them. */
export function askedForCodings(request: Request, response: Response): boolean {
  if (!response.headers.has("content-encoding")) return true;
  const accepted = request.headers.items("accept-encoding").map(codingName);
  return response.headers.items("content-encoding").every((coding) => accepted.includes(coding));
}

/** Of an item of `Accept-Encoding`, which may have a weight. */
export function codingName(item: string): string {
  return item.split(";", 1)[0]?.trim() ?? "";
}

export function isBodyless(request: Request, { status, body }: Response): boolean {
  return body === Body.none || request.method === "HEAD" || status === 204 || status === 304;
}

/** Whether waiting for the end could mean waiting for ever. */
function isOpenEnded(message: Request | Response, length: number | undefined): boolean {
  if (length === undefined && isGrpc(message.headers)) return true;
  if (message.kind === "request") return false;
  const type = message.headers.mediaType;
  return type === "text/event-stream" || type === "multipart/x-mixed-replace";
}

/** The modes that a stage may choose, for a body that is `length` bytes long as the stage would see it. */
export function offerBody(
  link: Link,
  request: Request,
  response: Response | undefined,
  { length, outputLimit, unreadable }: Omit<BodyOffer, "noWhole" | "noStream">,
): BodyOffer {
  let noWhole: Unavailable | undefined;
  let noStream: Unavailable | undefined;
  if (link.limit === 0) {
    noWhole = noStream = "heads_only";
  } else if (response && isBodyless(request, response)) {
    noWhole = noStream = "bodyless";
  } else {
    // Generation 1 has nothing but whole requests, so there a gRPC call gets the chance to turn out unary.
    const onlyWhole = !response && link.dialect === "legacy";
    if (!onlyWhole && isOpenEnded(response ?? request, length)) noWhole = "open_ended";
    else if (length !== undefined && length > link.limit) noWhole = "over_limit";
    // HTTP/1.0 ends a body by closing, so a stream that a stage cut off would look whole.
    const oldPeer = response && (request.version === "1.0" || response.version === "1.0");
    if (oldPeer && link.dialect === "hooks") noStream = "truncation_undetectable";
  }
  return { length, noWhole, noStream, outputLimit, unreadable };
}

export const NO_SUBPROTOCOLS: readonly string[] = [];

/** A stage's head: the given parts, and the rest from the request. */
export function stageHead(
  link: Link,
  request: Request,
  trace: Trace,
  parts: Pick<StageHead, "scheme" | "path" | "query" | "headers" | "response" | "subprotocols" | "body">,
): StageHead {
  return {
    operation: link.operation,
    requestId: trace.id,
    sandboxId: trace.client.sandboxId,
    caller: trace.caller,
    authority: request.authority,
    method: request.method,
    scheme: parts.scheme,
    path: parts.path,
    query: parts.query,
    headers: parts.headers,
    response: parts.response,
    subprotocols: parts.subprotocols,
    body: parts.body,
  };
}
