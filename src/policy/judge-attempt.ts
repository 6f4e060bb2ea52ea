import { HeaderList } from "../http/headers.ts";
import type { RequestHead } from "../http/message.ts";
import type { Attempt, Refusal } from "../http/refusal.ts";
import type { RulePlace } from "../http/trace.ts";
import { guards } from "./endpoint.ts";
import type { Hearing, Scope } from "./hearing.ts";
import { askOperationRules } from "./protocols/graphql.ts";
import { askCallRules } from "./protocols/json-rpc.ts";
import { askHttpDenyRules, askHttpRules } from "./protocols/rest.ts";

/** Puts an attempt from the audit log to the same rules that judge live requests. Its query is not known. */
export function judgeAttempt(scope: Scope, attempt: Attempt): "allowed" | "missing" | "denied" {
  const { path } = attempt;
  const endpoint = scope.pool.serving(path);
  if (!endpoint) return "missing";
  const request: RequestHead = {
    scheme: "https",
    authority: scope.visit.authority,
    method: attempt.protocol === "rest" || attempt.protocol === "websocket" ? attempt.method : "POST",
    target: {
      kind: "target",
      path,
      query: undefined,
      canonical: path,
      readings: [],
      splitReadings: [],
      encodedSlash: false,
    },
    headers: HeaderList.empty,
    connection: [],
    version: "1.1",
    upgrade: undefined,
  };
  const hearing = { scope, request, endpoint, query: undefined };
  if (askHttpDenyRules(hearing, request.method)) return "denied";
  if (endpoint.inspects !== "rest" && !guards(endpoint, path)) return "missing";

  const answer = ask(hearing, attempt);
  if (answer === undefined) return "missing";
  if (!("kind" in answer)) return "allowed";
  return answer.cause === "deny_rule" ? "denied" : "missing";
}

function ask(hearing: Hearing, attempt: Attempt): RulePlace | Refusal | undefined {
  switch (attempt.protocol) {
    case "rest":
    case "websocket":
      return askHttpRules(hearing, attempt.method);
    case "graphql":
      return askOperationRules(hearing, [attempt]);
    default:
      return askCallRules(hearing, [attempt]);
  }
}
