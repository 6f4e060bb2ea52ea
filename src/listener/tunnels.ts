import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import type { CertificateAuthority } from "../certificates/authority.ts";
import type { Authority } from "../http/authority.ts";
import type { Limits } from "../http/limits.ts";
import { refusalOf, type Refusal } from "../http/refusal.ts";
import type { TraceKind } from "../http/trace.ts";
import { breakOff } from "../pipeline/byte-relay.ts";
import type { Destination } from "../pipeline/destination.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { codeOf } from "../upstream/failure.ts";
import type { Connection } from "./connection.ts";
import { Tunnel } from "./head.ts";
import { sendRefusal } from "./http1-responder.ts";
import { serveHttp2 } from "./http2.ts";
import { handshakeFailed } from "./refusals.ts";
import { classify, peek, type Spoken } from "./sniff.ts";

const ESTABLISHED = "HTTP/1.1 200 Connection Established\r\n\r\n";

/** How long a refused, captured client has to show that it speaks HTTP, and so can be told why. */
const REFUSED_GRACE_MS = 1000;

const SILENT_HINT = "If the server speaks first, give its endpoint protocol: tcp.";

export interface TunnelOptions {
  readonly pipeline: Pipeline;
  readonly ca: CertificateAuthority;
  readonly limits: Limits;
  readonly serveHttp1: (connection: Connection) => void;
  readonly onFault: (error: unknown) => void;
}

/** Opens tunnels, finds out what is spoken in them, and hands each to the layer that can inspect it. */
export class Tunnels {
  readonly #options: TunnelOptions;

  constructor(options: TunnelOptions) {
    this.#options = options;
  }

  /** For a CONNECT, or with `captured` for a client that dialled the destination and knows nothing of a proxy. */
  open(connection: Connection, authority: Authority, captured: boolean): void {
    this.#open(connection, authority, captured).catch((error: unknown) => this.#fault(connection, error));
  }

  async #open(connection: Connection, authority: Authority, captured: boolean): Promise<void> {
    const { socket } = connection;
    const exchange = this.#begin(connection, "connect", authority);
    if (!captured) exchange.lifetime.onEnd((refusal) => refusal && sendRefusal(connection, refusal, exchange.trace));
    const destination = await this.#options.pipeline.connect(exchange, authority);
    if (socket.destroyed || (!destination && !captured)) return;

    const confirm = (): void => {
      if (!captured) socket.write(ESTABLISHED);
    };
    if (destination?.admission.skipTls) return this.#relay(connection, authority, { confirm, mayReply: !captured });
    confirm();
    this.#listen(connection, authority, destination);
  }

  /** Waits for whichever side speaks first. Without a destination, HTTP is served only to refuse each request. */
  #listen(connection: Connection, authority: Authority, destination: Destination | undefined): void {
    const { socket } = connection;
    connection.wait("head");
    connection.onLate = (late) => this.#giveUp(connection, authority, { ...late, hint: `${SILENT_HINT} ${late.hint}` });
    const impatience = destination ? undefined : setTimeout(() => connection.destroy(), REFUSED_GRACE_MS);

    let origin: Socket | undefined;
    let stopWatchingOrigin: (() => void) | undefined;
    let decided = false;
    const decide = (spoken: Spoken | undefined): void => {
      decided = true;
      clearTimeout(impatience);
      stopWatchingClient();
      stopWatchingOrigin?.();
      if (spoken === "other" && destination) {
        return this.#relay(connection, authority, { origin, mayReply: !destination.admission.tcp });
      }
      origin?.destroy();
      try {
        if (spoken === "tls") this.#terminate(connection, authority);
        else if (spoken === "http1" || spoken === "http2")
          this.#serve(connection, new Tunnel("http", authority), spoken);
        else connection.destroy();
      } catch (error) {
        this.#fault(connection, error);
      }
    };
    const stopWatchingClient = peek(socket, classify, decide);

    if (!destination?.admission.tcp) return;
    // Which side speaks first is not known, and a client that waits for a greeting may wait for a long time.
    connection.wait("idle");
    this.#options.pipeline.knock(destination).then(
      (dialled) => {
        if (decided) return void dialled.destroy();
        origin = dialled;
        stopWatchingOrigin = peek<Spoken>(origin, () => "other", decide);
      },
      (error: unknown) => decided || this.#giveUp(connection, authority, refusalOf(error)),
    );
  }

  #relay(
    connection: Connection,
    authority: Authority,
    how: { origin?: Socket | undefined; confirm?: () => void; mayReply: boolean },
  ): void {
    const { socket } = connection;
    const exchange = this.#begin(connection, "tunnel", authority);
    exchange.lifetime.onEnd((refusal) => {
      if (!refusal || connection.relaying) return;
      if (how.mayReply) sendRefusal(connection, refusal, exchange.trace);
      else breakOff(socket);
    });
    const opened = (): void => {
      connection.relaying = true;
      how.confirm?.();
    };
    this.#options.pipeline.tunnel(exchange, authority, { socket, origin: how.origin, opened });
  }

  #terminate(connection: Connection, authority: Authority): void {
    // A tls.Server chooses its certificate by SNI, which an address has none of and which the client controls.
    const secure = new TLSSocket(connection.socket, {
      isServer: true,
      secureContext: this.#options.ca.context(authority.host),
      ALPNProtocols: ["h2", "http/1.1"],
    });
    connection.stream = secure;
    connection.onLate = (late) => this.#giveUp(connection, authority, late);

    let failure = "closed by the client";
    const failed = (): void => this.#giveUp(connection, authority, handshakeFailed(failure));
    // These two events are how a TLSSocket without a tls.Server reports its errors.
    const onError = (error: Error): void => {
      failure = codeOf(error);
      secure.destroy();
    };
    const onEnd = (): void => void secure.destroy();
    secure.on("error", onError).on("_tlsError", onError).once("end", onEnd).once("close", failed);
    secure.once("secure", () => {
      secure.off("end", onEnd).off("close", failed);
      // tls.Server would clear this, and node:http2 waits for as long as it is set.
      const { servername } = Object.assign(secure, { secureConnecting: false }) as { servername?: string | false };
      const tunnel = new Tunnel("https", authority, servername || undefined);
      this.#serve(connection, tunnel, secure.alpnProtocol === "h2" ? "http2" : "http1");
    });
  }

  #serve(connection: Connection, tunnel: Tunnel, spoken: "http1" | "http2"): void {
    const { pipeline, limits, serveHttp1 } = this.#options;
    connection.tunnel = tunnel;
    if (spoken === "http1") serveHttp1(connection);
    else serveHttp2(connection, pipeline, limits);
  }

  #begin(connection: Connection, kind: TraceKind, authority: Authority): Exchange {
    const exchange = connection.begin(kind);
    exchange.trace.method = "CONNECT";
    exchange.trace.authority = authority;
    exchange.trace.caller = connection.destination?.caller;
    return exchange;
  }

  /** The client has had its 200 and is not speaking HTTP, so only the audit log can be told why. */
  #giveUp(connection: Connection, authority: Authority, refusal: Refusal): void {
    if (connection.waiting !== "closing") this.#begin(connection, "tunnel", authority).lifetime.end(refusal);
    connection.wait("closing");
    connection.destroy();
  }

  #fault(connection: Connection, error: unknown): void {
    this.#options.onFault(error);
    connection.destroy();
  }
}
