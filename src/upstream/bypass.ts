import { canonicalHost, type Authority } from "../http/authority.ts";
import { inRanges, parseRange } from "../policy/addresses.ts";

/** Whether one of a destination's addresses is dialled directly instead of through the parent proxy. */
export type Bypass = (authority: Authority, address: string | undefined) => boolean;

/** Reads `*`, or a domain, address or CIDR block with an optional `:port`. Undefined if it is none of these. */
export function parseBypass(text: string): Bypass | undefined {
  if (text === "*") return () => true;
  const [, bracketed, plain, portText] = /^(?:\[(.+)\]|([^:]+|.+\/\d+))(?::(\d+))?$/.exec(text) ?? [];
  const subject = bracketed ?? plain ?? text;
  const onPort = ({ port }: Authority): boolean => portText === undefined || port === Number(portText);

  const range = parseRange(subject);
  if (range) return (authority, address) => onPort(authority) && address !== undefined && inRanges(address, [range]);

  const domain = canonicalHost(subject.replace(/^\*?\./, ""));
  if (domain === undefined) return undefined;
  return (authority) => onPort(authority) && (authority.host === domain || authority.host.endsWith(`.${domain}`));
}
