import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type AddressRange = readonly [address: Address, prefixLength: number];

const ranges = (...blocks: string[]): AddressRange[] => blocks.map((block) => ipaddr.parseCIDR(block));

/** No `allowed_ips` item may touch these. */
const LOCAL = ranges("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "::/127", "fe80::/10");
const NOT_UNICAST = ranges("224.0.0.0/4", "240.0.0.0/4", "ff00::/8");
/** Cloud metadata and host-agent services outside the link-local range: Alibaba, Oracle, Azure, AWS, Google. */
const METADATA = ranges(
  "100.100.100.200/32",
  "192.0.0.192/32",
  "168.63.129.16/32",
  "fd00:c1::a9fe:a9fe/128",
  "fd00:ec2::254/128",
  "fd00:ec2::23/128",
  "fd20:ce::254/128",
);
const BLOCKED = [...LOCAL, ...NOT_UNICAST, ...METADATA];
const PRIVATE = ranges(
  "10.0.0.0/8",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "100.64.0.0/10",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "fc00::/7",
  "fec0::/10",
  "64:ff9b:1::/48",
);
/** IPv6 ranges that end in an IPv4 address: compatible, translated and NAT64. */
const ENDS_IN_IPV4 = ranges("::/96", "::ffff:0:0:0/96", "64:ff9b::/96", "64:ff9b:1::/96");
const SIX_TO_FOUR = ranges("2002::/16");

/** etcd, the Kubernetes API and the kubelet. */
export const CONTROL_PLANE_PORTS: ReadonlySet<number> = new Set([2379, 2380, 6443, 10250, 10255]);

/** Judges an address by its value, and by the IPv4 address that it carries. What is no address is blocked. */
export function classifyAddress(ip: string): "blocked" | "private" | "public" {
  const address = parseAddress(ip);
  if (!address) return "blocked";
  const forms = [address, ...carried(address)];
  if (forms.some((form) => within(form, BLOCKED))) return "blocked";
  return forms.some((form) => within(form, PRIVATE)) ? "private" : "public";
}

/** An address or a CIDR block. */
export function parseRange(text: string): AddressRange | undefined {
  const [, ip = "", length] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const address = parseAddress(ip);
  if (!address) return undefined;
  const bits = address.kind() === "ipv4" ? 32 : 128;
  const mappedBits = isIP(ip) === 6 ? 128 - bits : 0;
  const prefixLength = length === undefined ? bits : Number(length) - mappedBits;
  return prefixLength >= 0 && prefixLength <= bits ? [address, prefixLength] : undefined;
}

export function inRanges(ip: string, allowed: readonly AddressRange[]): boolean {
  const address = parseAddress(ip);
  return address !== undefined && within(address, allowed);
}

/** Whether the range reaches into loopback or link-local space, or holds nothing but blocked addresses. */
export function isBlockedRange([address, length]: AddressRange): boolean {
  return (
    LOCAL.some(([local]) => within(local, [[address, length]])) ||
    BLOCKED.some((blocked) => blocked[1] <= length && within(address, [blocked]))
  );
}

function parseAddress(ip: string): Address | undefined {
  return isIP(ip) !== 0 && ipaddr.isValid(ip) ? ipaddr.process(ip) : undefined;
}

function within(address: Address, list: readonly AddressRange[]): boolean {
  return list.some(([base, length]) => base.kind() === address.kind() && address.match(base, length));
}

function carried(address: Address): Address[] {
  if (within(address, ENDS_IN_IPV4)) return [ipaddr.fromByteArray(address.toByteArray().slice(12))];
  if (within(address, SIX_TO_FOUR)) return [ipaddr.fromByteArray(address.toByteArray().slice(2, 6))];
  return [];
}
