import { formatAuthority, type Authority } from "../http/authority.ts";
import { limitHint, type LimitName, type Limits } from "../http/limits.ts";
import { refuse, type Refusal } from "../http/refusal.ts";
import type { Held } from "./held.ts";
import { describePlace } from "./place.ts";
import { variableOf } from "./placeholder.ts";
import type { Provider } from "./provider.ts";

const UNAVAILABLE = "credential_unavailable";
const MISMATCH = "credential_endpoint_mismatch";

/** 403, because SDKs retry a 500. */
function denied(error: string, detail: string, hint: string, reason?: string): Refusal {
  return refuse({ cause: "credential", status: 403, error, detail, hint, reason });
}

/** The agent is told which of its variables is meant. The audit log names only the provider. */
function about({ provider, credential }: Held, error: string, predicate: string, hint: string): Refusal {
  const owner = `of provider "${provider.name}" ${predicate}`;
  return denied(error, `${credential.keys[0] ?? credential.name} ${owner}`, hint, `a credential ${owner}`);
}

export function unknownPlaceholder(handle: string): Refusal {
  const predicate = "is not one that this proxy issued, or it has been revoked";
  const variable = variableOf(handle).slice(0, 64);
  return denied(
    UNAVAILABLE,
    `${variable ? `the placeholder for ${variable}` : "a placeholder"} ${predicate}`,
    'Use the whole value that "sallyport env" prints now. A placeholder cannot be written by hand.',
    `a placeholder ${predicate}`,
  );
}

export function malformedPlaceholder(where: string): Refusal {
  return denied(
    UNAVAILABLE,
    `${where} holds a placeholder that is malformed, or is mixed with other text`,
    "Send the placeholder whole and unescaped, just where the real secret would stand.",
  );
}

export function wrongEndpoint(held: Held, authority: Authority): Refusal {
  const { name, boundByPolicy } = held.provider;
  const remedy = boundByPolicy
    ? `add credential_binding: { provider: ${name} } to its endpoint in the policy`
    : `list it in endpoints under [providers.${name}] in the settings file`;
  const hint = `If ${formatAuthority(authority)} should get this secret at this path, ${remedy}.`;
  return about(held, MISMATCH, "is not bound to this endpoint", hint);
}

export function cleartext(held: Held): Refusal {
  const hint = `Use https, or set allow_cleartext = true under [providers.${held.provider.name}] in the settings file.`;
  return about(held, MISMATCH, "is sent only over verified TLS", hint);
}

export function mintsSecrets(held: Held): Refusal {
  const hint = "Let the proxy refresh the token, or give it a source that something outside the sandbox keeps fresh.";
  return about(held, MISMATCH, "is not sent where it would be answered with new secrets", hint);
}

export function wrongPlace(held: Held, where: string): Refusal {
  const { use, places } = held.credential;
  const hint =
    use === "sign"
      ? "AWS keys are never sent. Let an AWS client sign the Authorization header with the placeholders."
      : `Send it in ${places.map(describePlace).join(" or ")}, ` +
        `or set header, query or path under [providers.${held.provider.name}] in the settings file.`;
  return about(held, UNAVAILABLE, `may not be sent in ${where}`, hint);
}

/** Why is for the operator, who finds it in the event that reported the loss. */
export function noValue(held: Held): Refusal {
  const hint = "The operator must renew its secret. The proxy's audit log says what went wrong.";
  return about(held, UNAVAILABLE, held.slot.expired ? "has expired" : "has no usable value", hint);
}

export function unfitForPath(held: Held): Refusal {
  const hint = "Send it in a header or a query parameter instead.";
  return about(held, UNAVAILABLE, "has a value that would change the structure of the path", hint);
}

export function introduced(): Refusal {
  const detail = "middleware added a placeholder that the agent did not send";
  return denied(UNAVAILABLE, detail, "Change the middleware: only the agent's own request can ask for a secret.");
}

export function foreignCredential({ name }: Provider, where: string): Refusal {
  return denied(
    "credential_required",
    `${where} holds a credential that is not that of provider "${name}"`,
    `Send only the placeholder from your environment, or set require_credential = false under [providers.${name}].`,
  );
}

export function missingCredential({ name }: Provider): Refusal {
  return denied(
    "credential_required",
    `this endpoint requires the credential of provider "${name}", and the request has none`,
    `Send the placeholder from your environment, or set allow_anonymous = true under [providers.${name}].`,
  );
}

export function uninspected({ name }: Provider, what: string): Refusal {
  return denied(
    "uninspected_credentials",
    `${what} cannot be inspected, and this endpoint is bound to provider "${name}"`,
    "To let it through, set allow_uninspected_credentials: true on the endpoint in the policy.",
  );
}

export function unreadableBody(why: string): Refusal {
  const hint =
    "With request_body_credential_rewrite, send placeholders in uncompressed UTF-8 JSON, form or text bodies.";
  return denied(UNAVAILABLE, `placeholders cannot be replaced in this body, because ${why}`, hint);
}

export function bodyTooLarge(purpose: string, limits: Limits, limit: LimitName): Refusal {
  return denied("credential_body_too_large", `the body is too large to ${purpose}`, limitHint(limits, limit));
}

export function unsignable(why: string, hint: string): Refusal {
  return denied("credential_signing_failed", `the request cannot be signed, because ${why}`, hint);
}

export function undecodable(): Refusal {
  return refuse({
    cause: "upstream",
    status: 502,
    error: "response_not_inspectable",
    detail: "the response is encoded in a way that cannot be checked for echoed secrets",
    hint: "A host that is bound to a credential must honour Accept-Encoding: identity, or send a whole body in gzip, deflate or br.",
  });
}
