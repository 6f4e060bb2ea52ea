import type { Socket } from "node:net";
import type { Lifetime } from "../http/lifetime.ts";
import type { Request, Response } from "../http/message.ts";
import { pump, type Outlet } from "../http/pump.ts";
import { refusalOf } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";

/** The exchange on whose behalf a request is sent. Its end cancels whatever is unfinished. */
export interface Call {
  readonly trace: Trace;
  readonly lifetime: Lifetime;
  readonly sent: (bytes: number) => void;
  /** Takes interim responses, such as 103 Early Hints. */
  inform(response: Response): void;
}

/** The origin accepted a WebSocket handshake. */
export interface Switched {
  readonly kind: "switched";
  readonly response: Response;
  readonly socket: Socket;
}

/** An open connection to an origin, in either HTTP version. */
export interface Connection {
  /** Whether it has carried a request before, and so may have gone stale. */
  readonly used: boolean;
  /** Since when it has had nothing to do, in epoch milliseconds; undefined while it is busy. */
  readonly idleSince: number | undefined;
  readonly closed: boolean;
  /** Rejects with `Refused`. */
  send(request: Request, call: Call): Promise<Response | Switched>;
  close(): void;
}

/** Runs beside the response, which may start or even end first. A body that breaks ends the whole exchange. */
export function upload(request: Request, outlet: Outlet, { lifetime, sent }: Call): void {
  pump(request.body, () => outlet, sent).catch((error: unknown) => lifetime.end(refusalOf(error)));
}
