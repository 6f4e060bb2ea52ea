import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import type { Scheme } from "../http/authority.ts";
import type { Limits } from "../http/limits.ts";
import type { Request } from "../http/message.ts";
import { Refused } from "../http/refusal.ts";
import type { Connection } from "./connection.ts";
import type { Dialler } from "./dialler.ts";
import { brokeOff } from "./failure.ts";
import { Http1Connection } from "./http1.ts";
import { Http2Connection } from "./http2.ts";
import type { ParentProxy } from "./parent.ts";
import type { Route } from "./router.ts";

/** Over TLS, in clear text, or in clear text as URLs to the parent proxy. */
export type Transport = Scheme | "url";

/** Most parents allow CONNECT only to port 443. A URL names the host, so it needs a parent that may be given names. */
export function transportOf({ scheme, upgrade, version }: Request, { parent }: Route): Transport {
  return scheme === "http" && parent?.byName && upgrade !== "websocket" && version !== "2" ? "url" : scheme;
}

/** The connections to one origin at one set of checked addresses, over one transport. */
export class Pool {
  readonly #route: Route;
  readonly #dialler: Dialler;
  readonly #limits: Limits;
  readonly #all = new Set<Connection>();
  #idle: Http1Connection[] = [];
  #sessions: Http2Connection[] = [];
  /** The origin has been asked for HTTP/2 and declined. */
  #http1Only = false;
  /** A connection that may turn out to be HTTP/2, and so serve everyone who is waiting. */
  #opening: Promise<unknown> | undefined;
  #dialling = 0;

  constructor(route: Route, dialler: Dialler, limits: Limits) {
    this.#route = route;
    this.#dialler = dialler;
    this.#limits = limits;
  }

  get empty(): boolean {
    return this.#all.size === 0 && this.#dialling === 0;
  }

  /** An open connection with room for this request. */
  reuse(request: Request): Connection | undefined {
    if (this.#wantsHttp2(request)) return this.#sessions.find((session) => session.claim());
    for (let idle = this.#idle.pop(); idle; idle = this.#idle.pop()) if (idle.claim()) return idle;
    return undefined;
  }

  async open(request: Request): Promise<Connection> {
    while (this.#opening && this.#wantsHttp2(request)) {
      await this.#opening;
      const shared = this.#wantsHttp2(request) && this.reuse(request);
      if (shared) return shared;
    }
    this.#dialling++;
    try {
      if (!this.#wantsHttp2(request)) return await this.#openHttp1(request);
      const opening = this.#negotiate(request).finally(() => (this.#opening = undefined));
      this.#opening = opening;
      return await opening;
    } finally {
      this.#dialling--;
    }
  }

  /** Forgets closed connections, and closes those that have been idle since before `cutOff`. */
  sweep(cutOff: number): void {
    for (const connection of this.#all) {
      if (connection.idleSince !== undefined && connection.idleSince < cutOff) connection.close();
      if (connection.closed) this.#all.delete(connection);
    }
    this.#idle = this.#idle.filter((connection) => !connection.closed);
    this.#sessions = this.#sessions.filter((connection) => !connection.closed);
  }

  close(): void {
    for (const connection of this.#all) connection.close();
  }

  /** In clear text there is no ALPN, so HTTP/2 is tried only where the client itself knew to speak it. */
  #wantsHttp2({ scheme, version, upgrade }: Request): boolean {
    return !this.#http1Only && upgrade !== "websocket" && (scheme === "https" || version === "2");
  }

  async #negotiate(request: Request): Promise<Connection> {
    const tls = request.scheme === "https";
    const socket = await this.#dialler.dial(this.#route, tls ? ["h2", "http/1.1"] : undefined);
    if (tls && (socket as TLSSocket).alpnProtocol !== "h2") {
      this.#http1Only = true;
      return this.#adopt(socket);
    }
    try {
      const session = await Http2Connection.open(socket, this.#limits);
      session.claim();
      this.#all.add(session);
      this.#sessions.push(session);
      return session;
    } catch (error) {
      if (tls) throw new Refused(brokeOff(this.#route.authority, error));
      this.#http1Only = true;
      return this.#openHttp1(request);
    }
  }

  async #openHttp1(request: Request): Promise<Connection> {
    const { parent } = this.#route;
    const transport = transportOf(request, this.#route);
    if (parent && transport === "url") return this.#adopt(await this.#dialler.dialParent(parent), parent);
    return this.#adopt(await this.#dialler.dial(this.#route, transport === "https" ? ["http/1.1"] : undefined));
  }

  #adopt(socket: Socket, parent?: ParentProxy): Connection {
    const connection = new Http1Connection(socket, this.#limits, (idle) => this.#idle.push(idle), parent);
    this.#all.add(connection);
    return connection;
  }
}
