import { endianness } from "node:os";
import ipaddr from "ipaddr.js";
import type { Question } from "./messages.ts";

interface End {
  readonly address: string;
  readonly port: number;
}

/** Worked out on the proxy's thread, which has the address library loaded already. */
export function tableKeys(client: End, server: End): Question["keys"] {
  const key = (table: "tcp" | "tcp6"): string | undefined => {
    const [local, remote] = [spell(client, table), spell(server, table)];
    return local && remote && `${local} ${remote}`;
  };
  return { tcp: key("tcp"), tcp6: key("tcp6") };
}

/** An IPv6 socket can reach an IPv4 address, as Java's do, and is then listed in `tcp6` under the mapped form. */
function spell({ address, port }: End, table: "tcp" | "tcp6"): string | undefined {
  const ip = ipaddr.process(address);
  if (table === "tcp" && ip instanceof ipaddr.IPv6) return undefined;
  const listed = table === "tcp6" && ip instanceof ipaddr.IPv4 ? ip.toIPv4MappedAddress() : ip;
  const words = Buffer.from(listed.toByteArray());
  if (endianness() === "LE") words.swap32();
  return `${words.toString("hex")}:${port.toString(16).padStart(4, "0")}`.toUpperCase();
}
