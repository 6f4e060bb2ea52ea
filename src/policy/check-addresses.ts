import { formatAuthority, isAddress } from "../http/authority.ts";
import { type Refusal, refuse } from "../http/refusal.ts";
import { classifyAddress, CONTROL_PLANE_PORTS, inRanges } from "./addresses.ts";
import type { CompiledEndpoint } from "./endpoint.ts";
import { grantCopy } from "./grant.ts";
import { blockedAddressHint, comment, grantHint, settingHint } from "./hints.ts";
import type { Visit } from "./policy.ts";

/** Naming a host exactly, or its addresses, is what lets a private address pass. */
export function checkAddresses(
  visit: Visit,
  endpoints: readonly [CompiledEndpoint, ...CompiledEndpoint[]],
  addresses: readonly string[],
): Refusal | undefined {
  const { policy, authority } = visit;
  const [first] = endpoints;
  const blocked = (why: string, hint: string): Refusal => {
    const detail = `${formatAuthority(authority)} blocked: ${why}`;
    return refuse({ cause: "address", status: 403, error: "ssrf_denied", detail, hint, policy: first.entry });
  };

  const classes = addresses.map(classifyAddress);
  if (classes.includes("blocked")) {
    return blocked("it leads to a loopback, link-local, metadata or reserved address", blockedAddressHint(authority));
  }
  const listed = first.allowedIps.length > 0;
  const declared = listed || endpoints.some(({ host }) => host?.literal);
  if (
    CONTROL_PLANE_PORTS.has(authority.port) &&
    (declared || isAddress(authority.host) || classes.includes("private"))
  ) {
    return blocked("the port belongs to a cluster's control plane", comment("No policy can allow this port."));
  }

  if (listed) {
    const outside = addresses.filter((address) => !inRanges(address, first.allowedIps));
    if (outside.length === 0) return undefined;
    const allowed_ips = [...(first.spec.allowed_ips ?? []), ...outside];
    return blocked(
      "allowed_ips check failed",
      settingHint(policy.endpointsAt(authority), () => ({ allowed_ips })),
    );
  }
  if (declared || !classes.includes("private")) return undefined;
  const why = comment("A wildcard reaches only public addresses, unless its endpoint has allowed_ips.");
  return blocked(
    "internal address",
    why + grantHint(policy, grantCopy(visit, endpoints.find(({ inspects }) => inspects) ?? first)),
  );
}
