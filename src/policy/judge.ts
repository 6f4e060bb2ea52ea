import type { RequestHead } from "../http/message.ts";
import type { Refusal } from "../http/refusal.ts";
import { type CompiledEndpoint, guards } from "./endpoint.ts";
import {
  attemptsOf,
  changeSetting,
  conclude,
  ENCODED_SLASH,
  type Hearing,
  notAllowed,
  refuseRequest,
  type Scope,
} from "./hearing.ts";
import { comment } from "./hints.ts";
import type { Verdict } from "./policy.ts";
import { judgeGraphql } from "./protocols/graphql.ts";
import { judgeJsonRpc } from "./protocols/json-rpc.ts";
import { judgeMcp } from "./protocols/mcp.ts";
import { parseQuery } from "./protocols/query.ts";
import { askHttpRules, isAllowedOnEveryPath } from "./protocols/rest.ts";
import { judgeHandshake } from "./protocols/websocket.ts";

/** Chooses the endpoint that serves a request, and lets its protocol decide. */
export function judgeRequest(scope: Scope, request: RequestHead): Verdict {
  const { target } = request;
  const { pool } = scope;
  const endpoint = pool.serving(target.canonical);
  if (!endpoint) return unclaimed({ scope, request });

  const query = pool.readsQuery ? parseQuery(target.query) : undefined;
  const hearing: Hearing = { scope, request, endpoint, query };
  if (pool.readsQuery && !query) {
    return refuseRequest(hearing, {
      cause: "malformed",
      status: 400,
      error: "invalid_request_target",
      detail: "the query has a malformed escape or is not UTF-8, so the rules cannot read it",
      hint: comment('Percent-encode the query as UTF-8, and write a literal "%" as %25.'),
    });
  }
  if (endpoint.inspects !== "rest" && !guards(endpoint, target.canonical)) {
    return conclude(hearing, unclaimed(hearing));
  }
  const objection = checkSpelling(hearing);
  if (objection) return objection;

  switch (endpoint.inspects) {
    case "graphql":
      return judgeGraphql(hearing);
    case "json-rpc":
      return judgeJsonRpc(hearing);
    case "mcp":
      return judgeMcp(hearing);
    default:
      if (endpoint.inspects === "websocket" || request.upgrade === "websocket") return judgeHandshake(hearing);
      return conclude(hearing, askHttpRules(hearing, request.method));
  }
}

function unclaimed(subject: Pick<Hearing, "scope" | "request">): Refusal {
  const { request } = subject;
  return notAllowed(
    subject,
    `${request.method} ${request.target.canonical}, which is under no endpoint's path, is`,
    attemptsOf(request),
  );
}

/** An odd spelling must not carry a request from one endpoint's rules to another endpoint's resource. */
function checkSpelling(hearing: Hearing): Refusal | undefined {
  const { endpoint } = hearing;
  const { pool } = hearing.scope;
  const { canonical, readings, splitReadings, encodedSlash } = hearing.request.target;
  if (encodedSlash && !endpoint.allowEncodedSlash && dependsOnPath(hearing)) {
    return refuseRequest(hearing, {
      detail: "the path holds an encoded slash (%2F), which needs allow_encoded_slash on this endpoint",
      hint: changeSetting(hearing, () => ENCODED_SLASH),
    });
  }
  if (readings.length === 0 && splitReadings.length === 0) return undefined;

  const isServedAlike = (reading: string): boolean => {
    const other = pool.select(reading) ?? endpoint;
    // REST rules are asked about every reading. The other protocols' rules are chosen by the canonical path alone.
    if (endpoint.inspects === "rest") return other.inspects === "rest" && (endpoint.enforced || !other.enforced);
    const agrees = (each: CompiledEndpoint): boolean =>
      each.covers(reading) === each.covers(canonical) && each.selects(reading) === each.selects(canonical);
    return [canonical, reading].every((path) => pool.selectors.near(path).every(agrees));
  };
  if (readings.every(isServedAlike) && splitReadings.every(isServedAlike)) return undefined;
  return refuseRequest(hearing, {
    detail: "the path belongs to different endpoints, depending on how a server reads it",
    hint: comment("Send the path without ;parameters, doubled or encoded slashes, or backslashes."),
  });
}

/** Where no path changes the verdict, it does not matter whether the origin takes `%2F` for a separator. */
function dependsOnPath(hearing: Hearing): boolean {
  const { readsPath } = hearing.scope.pool;
  return readsPath === "to allow" ? !isAllowedOnEveryPath(hearing) : readsPath === "always";
}
