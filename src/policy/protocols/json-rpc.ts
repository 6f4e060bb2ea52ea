import type { Refusal } from "../../http/refusal.ts";
import type { RulePlace } from "../../http/trace.ts";
import { isMap } from "../../source/document.ts";
import { awaitBody, conclude, denied, type Hearing, notAllowed, shorten } from "../hearing.ts";
import type { Verdict } from "../policy.ts";
import { type CallRule, TOOLS_CALL } from "../rules.ts";
import { checkEnvelope, itemsOf, objectWith, orRefuse, parseJson } from "./json.ts";
import { MCP_METHODS } from "./mcp-methods.ts";
import { askHttpDenyRules } from "./rest.ts";
import { Unreadable } from "./unreadable.ts";

/** A request or a notification. */
export interface Call {
  readonly method: string;
  readonly params?: unknown;
  /** For `tools/call`, the tool. */
  readonly tool?: string | undefined;
}

const MEMBERS = ["jsonrpc", "id", "method", "params", "result", "error"];

export function judgeJsonRpc(hearing: Hearing): Verdict {
  return judgeBody(hearing, "JSON-RPC request", (bytes) => {
    if (hearing.request.method !== "POST") throw new Unreadable("only POST carries JSON-RPC");
    const { calls, responses } = readMessages(bytes);
    if (responses > 0) throw new Unreadable("a client may not send responses");
    return calls;
  });
}

/** What JSON-RPC and MCP share. `read` gives the calls in a body, or throws `Unreadable`. */
export function judgeBody(hearing: Hearing, what: string, read: (bytes: Buffer) => readonly Call[]): Verdict {
  const objection = checkEnvelope(hearing, "invalid_jsonrpc_request");
  if (objection) return objection;
  const denial = askHttpDenyRules(hearing, hearing.request.method);
  if (denial && hearing.endpoint.enforced) return denial;
  return awaitBody(hearing, (bytes) =>
    orRefuse(hearing, what, () => {
      const calls = read(bytes);
      return conclude(hearing, denial ?? askCallRules(hearing, calls), summarise(calls) || undefined);
    }),
  );
}

export function readMessages(bytes: Buffer): { calls: Call[]; responses: number; isBatch: boolean } {
  const body = parseJson(bytes);
  const messages = itemsOf(body).map(readMessage);
  const calls = messages.filter((message) => message !== undefined);
  return { calls, responses: messages.length - calls.length, isBatch: Array.isArray(body) };
}

/** Undefined for a response. */
function readMessage(value: unknown): Call | undefined {
  const { jsonrpc, id, method, params, result, error } = objectWith(value, MEMBERS, "a message");
  if (jsonrpc !== "2.0") throw new Unreadable('a message lacks "jsonrpc": "2.0"');
  if (typeof method === "string" && result === undefined && error === undefined) {
    const name = method === TOOLS_CALL && isMap(params) ? objectWith(params, ["name"], '"params"').name : undefined;
    return { method, params, tool: typeof name === "string" ? name : undefined };
  }
  const hasOneOutcome = result === undefined ? isMap(error) : error === undefined;
  if (method === undefined && id !== undefined && hasOneOutcome) return undefined;
  throw new Unreadable("a message is neither a call nor a response");
}

function matches(rule: CallRule, { method, tool }: Call): boolean {
  return rule.method(method) && (!rule.tool || (tool !== undefined && rule.tool(tool)));
}

export function askCallRules(hearing: Hearing, calls: readonly Call[]): RulePlace | Refusal | undefined {
  const { scope, endpoint, request } = hearing;
  const path = request.target.canonical;
  const endpoints = scope.pool.guarding(path);
  const denyRules = endpoints.flatMap((other) => other.deny.calls);
  for (const call of calls) {
    const rule = denyRules.find((each) => matches(each, call));
    if (rule) return denied(hearing, summarise([call]), rule.place);
  }

  const allowRules = endpoints
    .filter((other) => other.inspects === endpoint.inspects && other.covers(path))
    .flatMap((other) => other.allow.calls);
  // A method that MCP does not define could do anything, so no glob or blanket setting covers it.
  const needsExactRule = (method: string): boolean => endpoint.inspects === "mcp" && !MCP_METHODS.has(method);
  const rules = calls.map((call) =>
    allowRules.find((rule) => matches(rule, call) && (rule.name === call.method || !needsExactRule(call.method))),
  );
  const missing = calls.filter((_, index) => !rules[index]);
  if (missing.length === 0) return rules[0]?.place;
  const attempts = missing.map(({ method, tool }) =>
    endpoint.inspects === "mcp"
      ? ({ protocol: "mcp", path, method, tool } as const)
      : ({ protocol: "json-rpc", path, method } as const),
  );
  return notAllowed(hearing, summarise(missing), attempts);
}

function summarise(calls: readonly Call[]): string {
  return shorten(calls.map(({ method, tool }) => (tool === undefined ? method : `${method} ${tool}`)).join(", "));
}
