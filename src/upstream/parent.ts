import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { formatAuthority, type Authority } from "../http/authority.ts";
import { Refused, type Refusal } from "../http/refusal.ts";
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
    throw new Refused(refusedByParent(response.statusCode, target));
  }
  if (early.length > 0) socket.unshift(early);
  return socket;
}

export function refusedByParent(status: number | undefined, target: Authority): Refusal {
  const hint =
    status === 407
      ? "Check the user and password in upstream_proxy_auth_file."
      : "If the parent takes only names, or no CONNECT to this port, set upstream_proxy_connect_by_hostname = true.";
  const detail = `the parent proxy answered ${status} for ${formatAuthority(target)}`;
  return upstreamFailure("upstream_proxy_refused", detail, hint);
}
