import type { Soon } from "../http/body.ts";
import type { Level } from "../middleware/stage.ts";

/** What an author writes. Every handler is optional, and traffic of a kind that has none is never sent. */
export interface Definition<Config> {
  /** For diagnostics. Policies use the name under which the middleware is registered. */
  readonly name: string;
  readonly version?: string;
  /** The largest whole body, message or replacement. The default is the protocol's limit, 4 MiB. */
  readonly maxPayloadBytes?: number;
  /** For each answer, from 10 to 30,000. A registration's `timeout` can only shorten it. */
  readonly timeoutMs?: number;
  /** Whether the message handlers also get binary messages. */
  readonly binary?: boolean;

  /** Checks a policy entry's `config`, and turns it into what the handlers get. Throw to refuse the policy. */
  readonly config?: (config: Readonly<Record<string, unknown>>) => Soon<Config>;
  readonly request?: Handler<HttpMessage, Config, HttpVerdict>;
  readonly response?: Handler<HttpResponse, Config, HttpVerdict>;
  /** A WebSocket message from the agent. */
  readonly clientMessage?: Handler<WebSocketMessage, Config, Verdict>;
  /** A WebSocket message from the origin. */
  readonly serverMessage?: Handler<WebSocketMessage, Config, Verdict>;
  /** Told of whatever a handler throws, which the proxy never logs. The default prints it to standard error. */
  readonly onError?: (error: unknown) => void;
}

/** Returning nothing lets the traffic go on as it is. Throwing is a failure, which the entry's `on_error` decides. */
export type Handler<Subject, Config, Result> = (subject: Subject, config: Config) => Soon<Result | undefined | void>;

/** Where the traffic is going, and who sent it. */
export interface Destination {
  /** The same for a request and its response, and for all messages of a WebSocket. */
  readonly requestId: string;
  readonly sandboxId: string;
  /** The calling program, where the proxy has identified it. */
  readonly program:
    { readonly executable: string; readonly pid: number; readonly ancestors: readonly string[] } | undefined;
  readonly scheme: "http" | "https" | "ws" | "wss";
  readonly host: string;
  readonly port: number;
  readonly method: string;
  /** Still percent-encoded. */
  readonly path: string;
  /** As sent, without the `?`. */
  readonly query: string;
}

/** A handler that never reads the body does not hold it up, whatever its size. */
export interface HttpMessage extends Destination {
  /** By lower-case name, with repeats joined by commas. Credential and framing headers are left out. */
  readonly headers: Readonly<Record<string, string>>;
  /** Of the decoded body, if known. */
  readonly length: number | undefined;
  /** False when `bytes` and `text` would throw, as for an event stream or a length above the limit. */
  readonly canBuffer: boolean;
  /** The whole decoded body, which is empty if there is none. Do not modify it. */
  bytes(): Promise<Buffer>;
  /** Throws if the body is not UTF-8. */
  text(): Promise<string>;
}

export interface HttpResponse extends HttpMessage {
  readonly status: number;
}

export interface WebSocketMessage extends Destination {
  readonly kind: "text" | "binary";
  /** Rises, with gaps where the handler was not given a message. */
  readonly sequence: number;
  readonly subprotocol: string;
  bytes(): Buffer;
  /** Throws if a binary message is not UTF-8. */
  text(): string;
}

export interface Verdict {
  /** Stops the traffic. A reason code (`a-z`, then up to 63 of `a-z 0-9 _`) reaches the agent and the audit log. */
  readonly deny?: string | boolean | undefined;
  /** Goes on in place of the body, chunk or message. */
  readonly replace?: string | Uint8Array | undefined;
  readonly findings?: readonly Finding[] | undefined;
  /** Sent with the result, for callers that keep it. Sallyport does not. */
  readonly metadata?: Readonly<Record<string, string>> | undefined;
}

export interface HttpVerdict extends Verdict {
  /** A string sets a header, a list sets several lines, and null removes it. */
  readonly headers?: Readonly<Record<string, string | readonly string[] | null>> | undefined;
  /** Inspects the body as it passes, with no limit on its size. */
  readonly stream?: ChunkHandler | undefined;
}

/** Chunks are cut anywhere, even inside a character. Exactly one is `last`, and it may be empty. */
export type ChunkHandler = (chunk: Buffer, last: boolean) => Soon<Verdict | undefined | void>;

/** It becomes an audit event, so it must not quote what was found. */
export interface Finding {
  /** Logged if it has the form of a reason code, with dots allowed. The same goes for `label`. */
  readonly type: string;
  readonly label?: string;
  /** The default is 1. */
  readonly count?: number;
  /** The default is `medium`. */
  readonly severity?: Level;
  readonly confidence?: Level;
}
