import { Socket } from "node:net";
import type { Settings } from "../config/settings.ts";
import { isAddress, type Authority } from "../http/authority.ts";
import { Body } from "../http/body.ts";
import type { Caller } from "../http/caller.ts";
import { HeaderList } from "../http/headers.ts";
import type { Request } from "../http/message.ts";
import type { Refusal } from "../http/refusal.ts";
import type { RulePlace, Trace, TraceObserver } from "../http/trace.ts";
import { readRequest } from "../listener/head.ts";
import { Exchange } from "../pipeline/exchange.ts";
import { Judgement } from "../pipeline/judgement.ts";
import { Scavenger } from "../pipeline/scavenger.ts";
import type { Admission, Endpoint, MiddlewareEntry } from "../policy/policy.ts";
import { Router } from "../upstream/router.ts";
import type { Rules } from "./rules.ts";

const HANDSHAKE: readonly (readonly [string, string])[] = [
  ["Connection", "Upgrade"],
  ["Upgrade", "websocket"],
  ["Sec-WebSocket-Version", "13"],
  ["Sec-WebSocket-Key", Buffer.alloc(16).toString("base64")],
];

const RAW_TUNNEL = "With tls: skip the tunnel is relayed unread: no rule, middleware or credential applies in it.";

/** A request that is judged and never sent. */
export interface Question {
  /** `CONNECT` asks about the connection alone. */
  readonly method: string;
  /** `ws:` and `wss:` make it a WebSocket handshake. */
  readonly url: string;
  readonly headers: readonly (readonly [string, string])[];
  readonly body: Buffer | undefined;
  /** Text sent once the WebSocket is open. */
  readonly message: string | undefined;
  readonly caller: Caller;
}

export interface Explanation {
  /** Without it, the policy allows the request. */
  refusal?: Refusal | undefined;
  /** What the rules refuse, where they are only audited. */
  violation?: Refusal | undefined;
  authority?: Authority | undefined;
  /** Canonical. */
  path?: string | undefined;
  entry?: string | undefined;
  endpoint?: Endpoint | undefined;
  rule?: RulePlace | undefined;
  operations?: string | undefined;
  middleware: readonly MiddlewareEntry[];
  credentials: readonly { provider: string; key: string; place: string }[];
  /** What only live traffic can settle. */
  notes: string[];
}

/** Puts a request to the parser, policy and address guard that live traffic meets, in the same order. */
export async function explain(question: Question, rules: Rules, settings: Settings): Promise<Explanation> {
  const result: Explanation = { middleware: [], credentials: [], notes: [] };
  const observer: TraceObserver = {
    decided() {},
    noted(_, note) {
      if (note.kind === "violation") result.violation = note.refusal;
    },
    ended() {},
  };
  const link = { socket: new Socket(), caller: undefined, destination: undefined };
  const exchange = new Exchange("request", { address: "", port: 0, sandboxId: "" }, link, observer, new Scavenger());

  const refusal = await decide(question, rules, settings, exchange, result);
  const { trace } = exchange;
  const { authority, path, operations } = trace;
  if (authority && !refusal && !knownAddresses(authority, settings)) {
    result.notes.push("The name was not looked up. Its addresses are checked when it is.");
  }
  return { ...result, refusal, authority, path, operations, rule: refusal ? refusal.rule : trace.rule };
}

async function decide(
  question: Question,
  { policy, providers }: Rules,
  settings: Settings,
  exchange: Exchange,
  result: Explanation,
): Promise<Refusal | undefined> {
  const { trace } = exchange;
  const request = read(question, trace, settings);
  const { authority } = trace;
  // A client opens a tunnel for HTTPS, and that is decided before any request is seen.
  const tunnelled = trace.scheme === "https";
  if (!authority || (request.kind === "refusal" && !tunnelled)) return request as Refusal;

  const connectOnly = question.method === "CONNECT";
  const admission = policy.admit(
    authority,
    question.caller,
    request.kind === "refusal" || connectOnly ? undefined : request,
  );
  result.entry = admission.policy;
  if (admission.kind === "refusal") {
    const listed = new Set(policy.endpointsAt(authority).flatMap(({ programs }) => programs.patterns));
    if (listed.size > 0) result.notes.push(`The programs that may go there: ${[...listed].join(", ")}`);
    return admission;
  }
  const badAddress = checkAddress(authority, admission, settings);
  if (tunnelled && badAddress) return badAddress;

  if (connectOnly || (tunnelled && admission.skipTls)) {
    const endpoint = admission.endpoints[0] as Endpoint;
    result.endpoint = endpoint;
    trace.rule = { entry: endpoint.entry, file: endpoint.place.file, line: endpoint.place.line };
    trace.path = undefined;
    result.notes.push(admission.skipTls ? RAW_TUNNEL : "What is sent through the tunnel is judged by itself.");
    return badAddress;
  }

  if (request.kind === "refusal") return request;
  const judgement = Judgement.of(request, admission, trace);
  if (judgement.kind === "refusal") return judgement;
  result.endpoint = judgement.endpoint;
  if (judgement.needsBody && !question.body && request.method === "POST") {
    result.notes.push("This endpoint decides by the body. Give one with --body.");
  }
  const objection = (await judgement.judgeBody(exchange)) ?? badAddress ?? judgeMessage(judgement, question.message);
  if (objection) return objection;

  result.middleware = policy.middlewares.filter((entry) => entry.selects(authority.host));
  result.credentials = providers.describe(policy, authority, request.target.canonical);
  if (result.middleware.length > 0) result.notes.push("Middleware was not run, and may still refuse or change it.");
  if (result.credentials.length > 0 && !tunnelled) {
    result.notes.push("Without TLS, a credential is injected only if its provider sets allow_cleartext.");
  }
  return undefined;
}

function read({ method, url, headers, body }: Question, trace: Trace, { limits }: Settings): Request | Refusal {
  const isWebSocket = /^wss?:/i.test(url);
  // A client keeps the fragment to itself.
  const target = (method === "CONNECT" && !url.includes("://") ? `https://${url}` : url)
    .replace(/^ws/i, "http")
    .replace(/#.*/s, "");
  const lines = HeaderList.from(isWebSocket ? [...HANDSHAKE, ...headers] : headers);
  const raw = {
    method,
    target,
    version: "1.1",
    headers: lines,
    hosts: [],
    body: body ? Body.of(body) : Body.none,
  } as const;
  return readRequest(raw, undefined, trace, limits);
}

/** Only an address that is known without a look-up can be checked. */
function checkAddress(authority: Authority, admission: Admission, settings: Settings): Refusal | undefined {
  const { pins, limits, listen, admin } = settings;
  const offline = (): never => {
    throw new Error("explain uses no network");
  };
  const router = new Router({ network: { resolve: offline, connect: offline }, pins, limits, parent: undefined });
  for (const listener of [listen, admin]) if (listener) router.protect(listener);
  return router.check(authority, knownAddresses(authority, settings) ?? [], admission);
}

function knownAddresses({ host }: Authority, { pins }: Settings): readonly string[] | undefined {
  if (isAddress(host)) return [host];
  return pins.get(host) ?? (host === "localhost" ? ["127.0.0.1"] : undefined);
}

function judgeMessage(judgement: Judgement, text: string | undefined): Refusal | undefined {
  const verdict = text === undefined ? undefined : judgement.judgeMessage({ kind: "text", data: Buffer.from(text) });
  return verdict?.kind === "refusal" ? verdict : undefined;
}
