import { once } from "node:events";
import { connect } from "node:net";
import { connect as connectTls, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";

/** A running proxy, as the load sees it. */
export interface Proxy {
  pid: number;
  /** Without one, the load goes straight to the origin. */
  port: number | undefined;
  /** Holds the proxy's CA alone, so traffic must be intercepted. */
  trust: SecureContext;
  /** What the client sends for the secret. */
  placeholder: string;
  /** The value of Proxy-Authorization. */
  login?: string;
  startMs: number;
  stop: () => Promise<void>;
}

/** CONNECT and a full, verified TLS handshake. No session is resumed, as with a command that has just started. */
export async function openTunnel(proxy: Proxy, host: string, port: number, protocol = "http/1.1"): Promise<TLSSocket> {
  const socket = connect({ host: "127.0.0.1", port: proxy.port ?? port, noDelay: true });
  if (proxy.port) {
    const login = proxy.login ? `Proxy-Authorization: ${proxy.login}\r\n` : "";
    socket.write(`CONNECT ${host}:${port} HTTP/1.1\r\nHost: ${host}:${port}\r\n${login}\r\n`);
    const reply = String((await once(socket, "data"))[0]);
    if (!/^HTTP\/1\.[01] 200 /.test(reply)) throw new Error(`CONNECT was answered with ${reply}`);
  }
  const secure = connectTls({ socket, servername: host, secureContext: proxy.trust, ALPNProtocols: [protocol] });
  await once(secure, "secureConnect");
  return secure;
}

/** The load offers one group that every contender has, so that all do the same key exchange. */
export function trusting(ca: string | Buffer): SecureContext {
  return createSecureContext({ ca, ecdhCurve: "X25519" });
}
