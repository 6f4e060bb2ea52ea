import type { Limits } from "../http/limits.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import { CLIENT_LEFT } from "../pipeline/refusals.ts";
import type { Activity, Connection } from "./connection.ts";
import { overLimit } from "./refusals.ts";

/** One sweep enforces every timeout on clients, which costs less than a timer for each request. */
export const SWEEP_MS = 250;

export function sweep(connection: Connection, now: number, limits: Limits): void {
  for (const [exchange, activity] of connection.exchanges) {
    const stalled = checkExchange(exchange, activity, connection, now, limits);
    if (stalled) exchange.lifetime.end(stalled);
  }
  if (connection.exchanges.size > 0) return;

  const { bytesWhenIdle, stream } = connection;
  if (bytesWhenIdle !== undefined && stream.bytesRead > bytesWhenIdle) connection.wait("head");
  // A slow reader of the last response is not idle, and gets as long as any other stream.
  const flushing = stream.writableLength > 0;
  const waited = now - connection.waitingSince;

  if (flushing) {
    if (waited > limits.stream_idle_timeout_ms) connection.destroy();
  } else if (connection.waiting === "idle") {
    if (waited > limits.client_idle_timeout_ms) connection.drain();
  } else if (waited > limits.head_timeout_ms) {
    if (connection.waiting === "closing" || !connection.onLate) connection.destroy();
    else
      connection.onLate(
        overLimit(408, "request_timeout", "the client was too slow to begin", limits, "head_timeout_ms"),
      );
  }
}

function checkExchange(
  { trace, assemblers }: Exchange,
  activity: Activity,
  { halfClosedGraceMs, stream }: Connection,
  now: number,
  limits: Limits,
): Refusal | undefined {
  if (
    assemblers?.some(({ assemblingSince }) => now - (assemblingSince ?? now) > limits.websocket_assembly_timeout_ms)
  ) {
    const detail = "a WebSocket message was left unfinished";
    return { ...overLimit(408, "request_timeout", detail, limits, "websocket_assembly_timeout_ms"), closeCode: 1002 };
  }

  const bytes = trace.bytesIn + trace.bytesOut + (trace.status ?? 0) + (activity.inflow?.received ?? 0);
  if (bytes !== activity.bytes) {
    activity.bytes = bytes;
    activity.quietSince = now;
  }
  const quiet = now - activity.quietSince;

  if (halfClosedGraceMs !== undefined && quiet > halfClosedGraceMs && !stream.writableNeedDrain) return CLIENT_LEFT;
  if (quiet > limits.body_idle_timeout_ms && trace.status === undefined && activity.inflow?.starved) {
    return overLimit(408, "request_timeout", "the request body stopped arriving", limits, "body_idle_timeout_ms");
  }
  if (quiet > limits.stream_idle_timeout_ms) {
    return overLimit(504, "stream_idle_timeout", "nothing moved in either direction", limits, "stream_idle_timeout_ms");
  }
  return undefined;
}
