import type { Authority, Scheme } from "./authority.ts";
import type { Body, Soon } from "./body.ts";
import type { HeaderList } from "./headers.ts";
import type { Refusal } from "./refusal.ts";
import type { Target } from "./target.ts";

export type HttpVersion = "1.0" | "1.1" | "2";

export interface RequestHead {
  /** `https` exactly when the request goes upstream over verified TLS. */
  readonly scheme: Scheme;
  readonly authority: Authority;
  readonly method: string;
  readonly target: Target;
  /** End-to-end headers only: no `Host`, no framing, nothing hop-by-hop. */
  readonly headers: HeaderList;
  /** The lower-case items of the sender's `Connection` header. Headers of those names are already gone. */
  readonly connection: readonly string[];
  readonly version: HttpVersion;
  /** `websocket` is a valid handshake. Any `other` offer is dropped, and the request goes on as plain HTTP. */
  readonly upgrade: "websocket" | "other" | undefined;
}

export interface Request extends RequestHead {
  readonly kind: "request";
  readonly body: Body;
}

export interface Response {
  readonly kind: "response";
  readonly status: number;
  readonly statusText: string;
  /** End-to-end headers. `Content-Length` is the origin's claim, and is sent on only when `body` is `Body.none`. */
  readonly headers: HeaderList;
  readonly connection: readonly string[];
  readonly version: HttpVersion;
  readonly body: Body;
}

/** One whole WebSocket message. Text is valid UTF-8. */
export interface Message {
  readonly kind: "text" | "binary";
  readonly data: Buffer;
}

/** One step of the message relay. It is called for one message at a time in its direction. */
export type MessageFilter = (message: Message) => Soon<Message | Refusal>;

/** What one feature wants done to each direction of a WebSocket. */
export interface MessageFilters {
  readonly fromClient?: MessageFilter | undefined;
  readonly fromOrigin?: MessageFilter | undefined;
}
