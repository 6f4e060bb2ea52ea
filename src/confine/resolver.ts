import type { Socket as UdpSocket } from "node:dgram";
import type { Answer, Packet, Question } from "dns-packet";
import { canonicalHost, isAddress } from "../http/authority.ts";

const NO_ERROR = 0;
const SERVER_FAILURE = 2;
const NO_SUCH_NAME = 3;

/** Short, so that a client with a cache of its own keeps its name among those in use. */
const TTL_SECONDS = 30;

export interface ResolverOptions {
  /** The ports on which the policy knows the name. */
  portsFor(host: string): readonly number[];
  /** As `portsFor`, but having none is a refusal, and is logged. */
  lookup(host: string): readonly number[];
  addressOf(host: string, ports: readonly number[]): Promise<string>;
}

/** Answers the command's name queries from the policy alone. No query is ever passed on, so none can carry data out. */
export function serveNames(socket: UdpSocket, options: ResolverOptions): void {
  let lastAskedForIpv4: string | undefined;

  async function answer({ name, type }: Question): Promise<{ code: number; answers?: Answer[] }> {
    const host = canonicalHost(name);
    if (host === undefined || isAddress(host)) return { code: NO_SUCH_NAME };

    // Clients ask for both families at once, which is one attempt and should be one line in the log.
    const isSecondHalf = type === "AAAA" && host === lastAskedForIpv4;
    lastAskedForIpv4 = type === "A" ? host : undefined;
    const ports = isSecondHalf ? options.portsFor(host) : options.lookup(host);
    if (ports.length === 0) return { code: NO_SUCH_NAME };
    if (type !== "A") return { code: NO_ERROR };
    return { code: NO_ERROR, answers: [{ name, type, ttl: TTL_SECONDS, data: await options.addressOf(host, ports) }] };
  }

  async function reply(message: Buffer): Promise<Buffer | undefined> {
    const dns = await import("dns-packet");
    const query: Packet = dns.decode(message);
    const question = query.questions?.[0];
    if (query.type !== "query" || !question) return undefined;

    const { code, answers } = await answer(question).catch(() => ({ code: SERVER_FAILURE, answers: [] }));
    const flags = dns.AUTHORITATIVE_ANSWER | dns.RECURSION_DESIRED | dns.RECURSION_AVAILABLE | code;
    return dns.encode({ type: "response", id: query.id, flags, questions: [question], answers });
  }

  // What is not a query gets no reply, and a reply that cannot be sent is lost like any datagram.
  socket.on("error", () => {});
  socket.on("message", (message, client) => {
    reply(message)
      .then((packet) => packet && socket.send(packet, client.port, client.address))
      .catch(() => {});
  });
}
