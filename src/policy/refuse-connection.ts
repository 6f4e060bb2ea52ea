import { formatAuthority } from "../http/authority.ts";
import type { RequestHead } from "../http/message.ts";
import { type Cause, type Refusal, refuse } from "../http/refusal.ts";
import { grant, whyUngrantable } from "./grant.ts";
import { attemptsOf } from "./hearing.ts";
import { blockedAddressHint, comment, grantHint, LOCAL_NAMES } from "./hints.ts";
import type { Visit } from "./policy.ts";

/** No entry has both an endpoint for the destination and the caller among its programs. */
export function refuseConnection(visit: Visit, request: RequestHead | undefined): Refusal {
  const { policy, authority, caller } = visit;
  const listedBy = policy.endpointsAt(authority)[0]?.entry;
  const deny = (cause: Cause, detail: string, hint: string, attempts?: Refusal["attempts"]): Refusal => {
    const fields = { reason: detail, ...authority, binary: caller?.kind === "program" ? caller.executable : undefined };
    return refuse({ cause, status: 403, error: "policy_denied", detail, hint, policy: listedBy, fields, attempts });
  };

  if (caller?.kind === "changed" && !policy.ignoreBinaries) {
    const hint = comment("If the program was upgraded on purpose, restart Sallyport so that it trusts the new file.");
    return deny("binary", `binary '${caller.path}' has changed since it was first seen`, hint);
  }

  const [cause, detail] = explain(visit, listedBy);
  const obstacle = whyUngrantable(authority);
  if (obstacle === "address") return deny(cause, detail, blockedAddressHint(authority));
  if (obstacle === "port")
    return deny(cause, detail, comment("No policy can allow the port of a cluster's control plane."));

  const attempts = request ? attemptsOf(request) : [];
  let hint = "";
  if (cause === "binary" && caller?.kind !== "program") {
    hint += comment("To apply every entry to every caller, start Sallyport with --ignore-binaries. Otherwise:");
  }
  if (LOCAL_NAMES.has(authority.host)) hint += blockedAddressHint(authority);
  return deny(cause, detail, hint + grantHint(policy, grant(visit, attempts)), attempts);
}

function explain({ policy, authority, caller }: Visit, listedBy: string | undefined): [Cause, string] {
  if (listedBy === undefined) {
    const detail = `endpoint ${formatAuthority(authority)} is not allowed by any policy`;
    const ports = policy.portsFor(authority.host).filter((port) => {
      return policy.endpointsFor({ host: authority.host, port }, caller).some((endpoint) => endpoint.host);
    });
    return ports.length > 0 ? ["port", `${detail}; the host is allowed on port ${ports.join(", ")}`] : ["host", detail];
  }
  if (caller?.kind === "program")
    return ["binary", `binary '${caller.executable}' not allowed in policy '${listedBy}'`];
  if (caller?.kind !== "unknown") return ["binary", `policy '${listedBy}' is not for every program`];
  return [
    "binary",
    `policy '${listedBy}' is not for every program, and the caller could not be identified: ${caller.reason}`,
  ];
}
