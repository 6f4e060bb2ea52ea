import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { formatAuthority, type Authority } from "../http/authority.ts";
import { Refused } from "../http/refusal.ts";
import type { Bypass } from "./bypass.ts";
import { upstreamFailure } from "./failure.ts";

/** A corporate proxy that all outgoing traffic must use. */
export interface ParentProxy {
  readonly authority: Authority;
  readonly tls: boolean;
  /** The value of `Proxy-Authorization`. */
  readonly authorization: string | undefined;
  /** The parent is given names, and so decides which address is dialled. */
  readonly byName: boolean;
  readonly bypass: readonly Bypass[];
}

/** Turns a connection to the parent into a tunnel to `target`. */
export async function openTunnel(socket: Socket, parent: ParentProxy, target: Authority): Promise<Socket> {
  const path = formatAuthority(target);
  const headers = { Host: path, ...(parent.authorization && { "Proxy-Authorization": parent.authorization }) };
  const connect = request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
  const [response, , early] = (await once(connect, "connect")) as [IncomingMessage, Socket, Buffer];

  if (response.statusCode !== 200) {
    socket.destroy();
    const hint =
      response.statusCode === 407
        ? "Check the user and password in upstream_proxy_auth_file."
        : "If the parent proxy allows only names, set upstream_proxy_connect_by_hostname = true.";
    const detail = `the parent proxy answered ${response.statusCode} to CONNECT ${path}`;
    throw new Refused(upstreamFailure("upstream_proxy_refused", detail, hint));
  }
  if (early.length > 0) socket.unshift(early);
  return socket;
}
