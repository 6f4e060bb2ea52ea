import { isMap, isSeq, LineCounter, parseDocument, stringify, visit } from "yaml";
import { parseAuthority } from "../../src/http/authority.ts";
import { HeaderList } from "../../src/http/headers.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { parseTarget } from "../../src/http/target.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { formatProblem } from "../../src/source/problem.ts";

export const HOST = "api.shop.example";
export const EVERYONE = [{ path: "/**" }];

export function program(executable, ...ancestors) {
  return { kind: "program", pid: 7, executable, ancestors };
}

export function entry(endpoints, binaries = EVERYONE) {
  return { endpoints: endpoints.map((endpoint) => ({ host: HOST, port: 443, ...endpoint })), binaries };
}

export function policyText(entries, rest = {}) {
  return stringify({ version: 1, network_policies: entries, ...rest }, { aliasDuplicateObjects: false });
}

/** One entry for every program, with endpoints on the usual host unless they say otherwise. */
export function withEndpoints(...endpoints) {
  return policyText({ shop: entry(endpoints) });
}

export function allow(...matchers) {
  return matchers.map((matcher) => ({ allow: matcher }));
}

export async function load(text, options?) {
  const { policy, problems } = await loadPolicy(text, "policy.yaml", options);
  if (!policy) throw new Error(`${problems.map(formatProblem).join("\n")}\n${text}`);
  return policy;
}

export async function problemsOf(text, options?) {
  return (await loadPolicy(text, "policy.yaml", options)).problems.map(formatProblem);
}

/** The last word on `"METHOD /target"`: admission, then the head, then the body. */
export function ask(policy, line, { host = HOST, port = 443, caller, headers = {}, body = "", ...more } = {}) {
  const [method, sent] = line.split(" ");
  const target = parseTarget(sent, DEFAULT_LIMITS);
  if (target.kind === "refusal") return target;
  const authority = parseAuthority(host, port);
  const lines = Array.isArray(headers) ? headers : Object.entries(headers);
  const request = {
    scheme: "https",
    authority,
    method,
    target,
    headers: HeaderList.from(lines),
    connection: [],
    ...more,
  };
  const admission = policy.admit(authority, caller, request);
  if (admission.kind === "refusal") return admission;
  const verdict = admission.judge(request);
  if (!verdict.body) return verdict;
  return verdict.body.judge(
    Buffer.from(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body)),
  );
}

/** `allow`, `audit`, or the cause of the refusal. */
export function outcome(verdict) {
  if (verdict.kind === "refusal") return verdict.cause;
  return verdict.violation ? "audit" : "allow";
}

export function text(message) {
  return { kind: "text", data: Buffer.from(typeof message === "string" ? message : JSON.stringify(message)) };
}

export function rpc(method, params?) {
  return { jsonrpc: "2.0", id: 1, method, params };
}

export function callTool(name) {
  return { headers: { "MCP-Protocol-Version": "2025-11-25" }, body: rpc("tools/call", { name }) };
}

/** Does what a hint says, as a person with a text editor would: its lines go in exactly as they are. */
export function paste(policy, hint) {
  const steps = [...hint.matchAll(/^# (.*):\n((?:[^#].*\n)+)/gm)].map(([, words, lines]) => {
    return { words, lines, line: Number(/at line (\d+)/.exec(words)?.[1] ?? 0) };
  });
  if (steps.length === 0) throw new Error(`there is nothing to paste in: ${hint}`);
  // From the bottom up, so that the line numbers hold.
  return steps.sort((a, b) => b.line - a.line).reduce(pasteStep, policy);
}

function pasteStep(policy, { words, lines, line }) {
  if (words.startsWith("Add this entry")) return policy.replace(/^network_policies:\n/m, (head) => head + lines);
  if (words === "Set this in the policy") return policy.replace(/^network_policies:.*\n/m, "") + lines;

  const lineCounter = new LineCounter();
  let endpoint;
  visit(parseDocument(policy, { lineCounter }), (_, node) => {
    if (isMap(node) && node.has("port") && lineCounter.linePos(node.range![0]).line === line) endpoint = node;
  });
  const key = words.startsWith("Replace") ? "access" : words.startsWith("Add") ? "rules" : /\w+/.exec(lines)![0];
  const pair = endpoint.items.find((item) => item.key.value === key);
  const lineStart = (offset) => policy.lastIndexOf("\n", offset - 1) + 1;
  const lineEnd = (offset) => policy.indexOf("\n", offset - 1) + 1;
  const end = lineEnd(pair ? pair.value.range[1] : endpoint.items[0].value.range[1]);
  const appends = !pair || (isSeq(pair.value) && words.startsWith("Add"));
  return policy.slice(0, appends ? end : lineStart(pair.key.range[0])) + lines + policy.slice(end);
}
