import { once } from "node:events";
import type { Socket } from "node:net";
import { connect as connectTls, type SecureContext, type TLSSocket } from "node:tls";
import { isAddress, type Authority } from "../http/authority.ts";
import type { Limits } from "../http/limits.ts";
import { Refused } from "../http/refusal.ts";
import { codeOf, timedOut, unreachable, untrusted, upstreamFailure } from "./failure.ts";
import type { Network } from "./network.ts";
import { openTunnel, type ParentProxy } from "./parent.ts";
import { race } from "./race.ts";
import type { Route, Router } from "./router.ts";

/** Keeps middleboxes from forgetting a quiet stream, and finds peers that vanished. */
const KEEP_ALIVE_MS = 30_000;

export interface DiallerOptions {
  readonly network: Network;
  readonly router: Router;
  readonly roots: () => SecureContext;
  readonly limits: Limits;
}

/** The one place where connections to the outside are opened. */
export class Dialler {
  readonly #options: DiallerOptions;
  readonly #dialling = new Set<AbortController>();

  constructor(options: DiallerOptions) {
    this.#options = options;
  }

  /** With `alpn`, the result speaks verified TLS. Rejects with `Refused`. */
  dial(route: Route, alpn?: readonly string[]): Promise<Socket> {
    const { parent, authority } = route;
    return this.#withinDeadline(authority, async (signal) => {
      const socket = await (parent ? this.#throughParent(parent, route, signal) : this.#connect(route, signal));
      return alpn ? this.#secure(socket, authority, alpn, signal) : socket;
    });
  }

  /** A connection to the parent itself, for requests that are sent to it as URLs. */
  dialParent(parent: ParentProxy): Promise<Socket> {
    return this.#withinDeadline(parent.authority, (signal) => this.#reachParent(parent, signal));
  }

  async #withinDeadline(authority: Authority, open: (signal: AbortSignal) => Promise<Socket>): Promise<Socket> {
    const { limits } = this.#options;
    const deadline = new AbortController();
    const { signal } = deadline;
    const timer = setTimeout(() => deadline.abort(), limits.connect_timeout_ms);
    this.#dialling.add(deadline);
    try {
      return await open(signal);
    } catch (error) {
      throw new Refused(signal.aborted ? timedOut(authority, limits) : unreachable(authority, error));
    } finally {
      clearTimeout(timer);
      this.#dialling.delete(deadline);
    }
  }

  close(): void {
    for (const deadline of this.#dialling) deadline.abort();
  }

  #connect({ addresses, authority: { port } }: Route, signal: AbortSignal): Promise<Socket> {
    const attempt = async (host: string, stop: AbortSignal): Promise<Socket> => {
      stop.throwIfAborted();
      const socket = this.#options.network.connect({
        host,
        port,
        noDelay: true,
        keepAlive: true,
        keepAliveInitialDelay: KEEP_ALIVE_MS,
      });
      await once(owned(socket, stop), "connect");
      return socket;
    };
    return race(addresses, attempt, signal);
  }

  #throughParent(parent: ParentProxy, { addresses, authority }: Route, signal: AbortSignal): Promise<Socket> {
    const attempt = async (host: string, stop: AbortSignal): Promise<Socket> => {
      const socket = await this.#reachParent(parent, stop);
      return openTunnel(owned(socket, stop), parent, { host, port: authority.port });
    };
    return race(parent.byName ? [authority.host] : addresses, attempt, signal);
  }

  async #reachParent({ authority, tls }: ParentProxy, signal: AbortSignal): Promise<Socket> {
    try {
      const socket = await this.#connect(await this.#options.router.direct(authority), signal);
      return tls ? await this.#secure(socket, authority, ["http/1.1"], signal) : socket;
    } catch (error) {
      const detail = `the parent proxy cannot be reached: ${error instanceof Refused ? error.message : codeOf(error)}`;
      const hint = "Check --upstream-proxy, and give the parent's CA with --upstream-ca if it has its own.";
      throw new Refused(upstreamFailure("upstream_proxy_unreachable", detail, hint));
    }
  }

  async #secure(socket: Socket, authority: Authority, alpn: readonly string[], stop: AbortSignal): Promise<TLSSocket> {
    const { host } = authority;
    const secure = connectTls({
      socket,
      host,
      servername: isAddress(host) ? undefined : host,
      secureContext: this.#options.roots(),
      ALPNProtocols: [...alpn],
      // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot switch verification off.
      rejectUnauthorized: true,
    });
    try {
      await once(owned(secure, stop), "secureConnect");
      excuseTickets(secure);
      return secure;
    } catch (error) {
      throw new Refused(untrusted(authority, error));
    }
  }
}

/**
 * node:http drops a socket that has unread bytes in the kernel, lest they be a stray response. On a new TLS connection
 * they are session tickets, so its first request is spared the check. Node has no option for that.
 */
function excuseTickets(socket: TLSSocket): void {
  const { _handle: handle } = socket as unknown as { _handle: { hasPendingRead?: () => boolean } | null };
  if (!handle) return;
  handle.hasPendingRead = () => {
    delete handle.hasPendingRead;
    return false;
  };
}

/** An error between two owners must not be an uncaught one; each owner also sees the `close` that follows. */
function owned<S extends Socket>(socket: S, signal: AbortSignal): S {
  signal.addEventListener("abort", () => socket.destroy(signal.reason as Error));
  return socket.on("error", () => {});
}
