import { Body } from "../http/body.ts";
import type { Limits } from "../http/limits.ts";
import type { Request, Response } from "../http/message.ts";
import type { Call, Switched } from "./connection.ts";
import type { Dialler } from "./dialler.ts";
import { NoAnswer } from "./failure.ts";
import { Http2Connection } from "./http2.ts";
import { Pool, transportOf, type Transport } from "./pool.ts";
import { Rewindable } from "./rewindable.ts";
import type { Route } from "./router.ts";

/** Repeating one of these has the same effect as sending it once (RFC 9110, section 9.2.2). */
const IDEMPOTENT: ReadonlySet<string> = new Set(["GET", "HEAD", "OPTIONS", "PUT", "DELETE", "TRACE"]);

const MOST_ATTEMPTS = 3;
const SWEEP_MS = 1000;

/** Sends requests to origins over pooled connections. */
export class Upstream {
  readonly #dialler: Dialler;
  readonly #limits: Limits;
  readonly #pools: Record<Transport, Map<string, Pool>> = { http: new Map(), https: new Map(), url: new Map() };
  readonly #sweeper: NodeJS.Timeout;

  constructor(dialler: Dialler, limits: Limits) {
    this.#dialler = dialler;
    this.#limits = limits;
    this.#sweeper = setInterval(() => this.#sweep(), Math.min(SWEEP_MS, limits.upstream_idle_timeout_ms)).unref();
  }

  /** Rejects with `Refused`. */
  async send(request: Request, route: Route, call: Call): Promise<Response | Switched> {
    const idempotent = IDEMPOTENT.has(request.method);
    for (let attempt = 1; ; attempt++) {
      const pool = this.#pool(route, request);
      const connection = (attempt === 1 ? pool.reuse(request) : undefined) ?? (await pool.open(request));
      const mayBeStale = connection.used;
      // An HTTP/2 origin that retires a connection says which requests it never acted on, so any method may go again.
      const repeatable = idempotent || connection instanceof Http2Connection;
      const tape = repeatable && request.body !== Body.none ? new Rewindable(request.body) : undefined;
      try {
        return await connection.send(tape ? { ...request, body: tape.body } : request, call);
      } catch (error) {
        const harmless = error instanceof NoAnswer && (error.unprocessed || (mayBeStale && idempotent));
        if (!harmless || attempt === MOST_ATTEMPTS || call.lifetime.ended) throw error;
        // Without a tape there is no body, or HTTP/1 failed before reading any of it.
        const body = tape ? tape.rewind() : request.body;
        if (!body) throw error;
        request = { ...request, body };
      } finally {
        tape?.forget();
      }
    }
  }

  close(): void {
    clearInterval(this.#sweeper);
    this.#dialler.close();
    for (const pools of Object.values(this.#pools)) for (const pool of pools.values()) pool.close();
  }

  #pool(route: Route, request: Request): Pool {
    const pools = this.#pools[transportOf(request, route)];
    return pools.getOrInsertComputed(route.key, () => new Pool(route, this.#dialler, this.#limits));
  }

  #sweep(): void {
    const cutOff = Date.now() - this.#limits.upstream_idle_timeout_ms;
    for (const pools of Object.values(this.#pools)) {
      for (const [key, pool] of pools) {
        pool.sweep(cutOff);
        if (pool.empty) pools.delete(key);
      }
    }
  }
}
