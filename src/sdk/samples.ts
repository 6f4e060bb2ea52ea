import { DEFAULT_PORT } from "../http/authority.ts";
import { Body } from "../http/body.ts";
import { HeaderList } from "../http/headers.ts";
import { DEFAULT_LIMITS } from "../http/limits.ts";
import type { Request, Response } from "../http/message.ts";
import { parseTarget } from "../http/target.ts";
import { toBytes } from "./text.ts";

export type Content = string | Uint8Array;

export interface Sample {
  /** The default is `https://service.example/`. */
  readonly url?: string;
  /** The default is POST for a request with a body, and otherwise GET. */
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string | readonly string[]>>;
  /** A list is a stream of those chunks, of a length that is not known in advance. */
  readonly body?: Content | readonly Content[];
}

/** `url` and `method` are those of the request that it answers. */
export interface ResponseSample extends Sample {
  readonly status?: number;
}

export function requestOf(sample: Sample): Request {
  const url = new URL(sample.url ?? "https://service.example/");
  const scheme = url.protocol === "http:" || url.protocol === "ws:" ? "http" : "https";
  const target = parseTarget(url.pathname + url.search, DEFAULT_LIMITS);
  if (target.kind === "refusal") throw new TypeError(`the proxy would refuse this URL: ${target.detail}`);
  return {
    kind: "request",
    scheme,
    authority: { host: url.hostname, port: Number(url.port) || DEFAULT_PORT[scheme] },
    method: sample.method ?? (sample.body === undefined ? "GET" : "POST"),
    target,
    headers: headersOf(sample),
    connection: [],
    version: "1.1",
    upgrade: undefined,
    body: bodyOf(sample),
  };
}

export function responseOf(sample: ResponseSample): Response {
  const body = bodyOf(sample);
  const headers = body.length ? headersOf(sample).set("content-length", `${body.length}`) : headersOf(sample);
  return {
    kind: "response",
    status: sample.status ?? 200,
    statusText: "",
    headers,
    connection: [],
    version: "1.1",
    body,
  };
}

function headersOf({ headers = {} }: Sample): HeaderList {
  return HeaderList.from(
    Object.entries(headers).flatMap(([name, values]) =>
      [values].flat().map((value) => [name, toBytes(value)] as const),
    ),
  );
}

function bodyOf({ body }: Sample): Body {
  if (body === undefined) return Body.none;
  if (typeof body === "string" || body instanceof Uint8Array) return Body.of(Buffer.from(body));
  return Body.none.after(body.map((chunk) => Buffer.from(chunk)).filter((chunk) => chunk.length > 0));
}
