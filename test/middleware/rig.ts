import { expect, onTestFinished } from "vitest";
import { Body } from "../../src/http/body.ts";
import { HeaderList } from "../../src/http/headers.ts";
import { Lifetime } from "../../src/http/lifetime.ts";
import { DEFAULT_LIMITS, type Limits } from "../../src/http/limits.ts";
import type { Request, Response } from "../../src/http/message.ts";
import type { Notice } from "../../src/http/notice.ts";
import { type Refusal, Refused } from "../../src/http/refusal.ts";
import { parseTarget, type Target } from "../../src/http/target.ts";
import { type Note, Trace } from "../../src/http/trace.ts";
import type { Exchange } from "../../src/middleware/chain.ts";
import { registrationSchema } from "../../src/middleware/registration.ts";
import { Registry } from "../../src/middleware/registry.ts";
import { TokenSigner } from "../../src/middleware/signer.ts";
import type { Middleware } from "../../src/middleware/stage.ts";
import type { MiddlewareEntry } from "../../src/policy/policy.ts";
import { type ServiceScript, startService, type Wire } from "../support/service.ts";

export function entry(key: string, middleware: string, more: Partial<MiddlewareEntry> = {}): MiddlewareEntry {
  const place = { file: "policy.yaml", line: 3, column: 5 };
  return { key, middleware, order: 0, config: {}, failOpen: false, selects: () => true, place, ...more };
}

export async function openRegistry(
  tables: Wire[],
  more: { limits?: Partial<Limits>; trusted?: Record<string, Middleware>; systemRoots?: () => Promise<string> } = {},
) {
  const notices: Notice[] = [];
  const signer = await TokenSigner.open({ gatewayJwt: undefined, ownKey: async (make) => make() });
  const registry = await Registry.open({
    registrations: tables.map((table) => registrationSchema.parse(table)),
    trusted: more.trusted ?? {},
    systemRoots: more.systemRoots,
    signer,
    sandboxId: "box",
    version: "1.2.3",
    limits: { ...DEFAULT_LIMITS, ...more.limits },
    notify: (notice) => notices.push(notice),
  });
  onTestFinished(() => registry.close());
  return { registry, notices, signer };
}

export type Slot = (ServiceScript | { use: string | Middleware }) & { failOpen?: boolean; config?: Wire; table?: Wire };

/** Chunks are given one by one. A promise among them is waited for, so a test can pace or stall a sender. */
export function chunked(
  chunks: (string | Buffer | Promise<unknown>)[],
  trailers: string[] = [],
  length?: number,
): Body {
  async function* generate() {
    for (const chunk of chunks) {
      if (chunk instanceof Promise) await chunk;
      else yield Buffer.from(chunk);
    }
    return new HeaderList(trailers);
  }
  return Body.generate(generate(), () => {}, length);
}

export const NEVER = new Promise<never>(() => {});

export function gate() {
  let open!: () => void;
  return { passed: new Promise<void>((resolve) => (open = resolve)), open: () => open() };
}

type Parts<T> = Partial<Omit<T, "headers" | "body" | "target">> & { headers?: string[]; url?: string };
type Content = string | Buffer | Body | undefined;

function toBody(content: Content): Body {
  return content === undefined ? Body.none : content instanceof Body ? content : Body.of(Buffer.from(content));
}

export function request(content?: Content, { headers = [], url = "/notes", ...parts }: Parts<Request> = {}): Request {
  return {
    kind: "request",
    scheme: "https",
    authority: { host: "api.example", port: 443 },
    method: content === undefined ? "GET" : "POST",
    target: parseTarget(url, DEFAULT_LIMITS) as Target,
    headers: new HeaderList(headers),
    connection: [],
    version: "1.1",
    upgrade: undefined,
    body: toBody(content),
    ...parts,
  };
}

export function response(content?: Content, { headers = [], ...parts }: Parts<Response> = {}): Response {
  const base = { kind: "response", status: 200, statusText: "OK", connection: [], version: "1.1" } as const;
  return { ...base, headers: new HeaderList(headers), body: toBody(content), ...parts };
}

/** What the receiver would have got. With a refusal and no `headers`, it got nothing. */
export interface Delivery {
  refusal?: Refusal;
  headers?: Record<string, string>;
  raw?: readonly string[];
  length?: number | undefined;
  bytes: Buffer;
  text: string;
  trailers?: readonly string[];
}

export async function drain(message: Request | Response | Refusal): Promise<Delivery> {
  if (message.kind === "refusal") return { refusal: message, bytes: Buffer.alloc(0), text: "" };
  const { headers, body } = message;
  const chunks = [];
  let end: Partial<Delivery>;
  try {
    for await (const chunk of body) chunks.push(chunk);
    end = { trailers: body.trailers().raw };
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    end = { refusal: error.refusal };
  }
  const bytes = Buffer.concat(chunks);
  return {
    headers: Object.fromEntries(headers.entries()),
    raw: headers.raw,
    length: body.length,
    bytes,
    text: bytes.toString(),
    ...end,
  };
}

/** A chain whose entries are e0, e1 ..., each on a real gRPC service s0, s1 ... unless it says what to `use`. */
export async function rig(slots: Slot[], limits: Partial<Limits> = {}) {
  const tables = [];
  const services = [];
  const entries = [];
  const trusted: Record<string, Middleware> = {};
  for (const [index, slot] of slots.entries()) {
    let name = `s${index}`;
    if (!("use" in slot)) {
      services.push(await startService({ ...slot }));
      tables.push(services.at(-1)!.table(name, slot.table));
    } else if (typeof slot.use === "string") name = slot.use;
    else trusted[name] = slot.use;
    entries.push(
      entry(`e${index}`, name, { order: index, config: slot.config ?? {}, failOpen: slot.failOpen ?? false }),
    );
  }
  const { registry, notices, signer } = await openRegistry(tables, { limits, trusted });
  const { chains, problems } = await registry.compile(entries);
  expect(problems).toEqual([]);
  const chain = chains!.select("api.example")!;
  const notes: Note[] = [];

  function exchange(more: Partial<Exchange> = {}, sandboxId = "box"): Exchange {
    const observer = { decided() {}, ended() {}, noted: (_trace: Trace, note: Note) => void notes.push(note) };
    const trace = new Trace("request", { address: "127.0.0.1", port: 1, sandboxId }, observer);
    trace.policy = "api";
    return { trace, lifetime: new Lifetime(), ...more };
  }

  /** Takes a message through its stages and to its end, as the pipeline would. */
  async function send(message: Request | Response, context = exchange(), asked = request()): Promise<Delivery> {
    const passing =
      message.kind === "request" ? chain.request(message, context) : chain.response(asked, message, context);
    const delivery = await drain(await passing);
    context.lifetime.end(delivery.refusal);
    return delivery;
  }

  return {
    chain,
    registry,
    notices,
    signer,
    notes,
    services,
    service: services[0]!,
    exchange,
    send,
    /** Such as "e0 allow" or "e1 fail_open middleware_timeout". */
    outcomes: () =>
      notes
        .filter((note) => note.kind === "stage")
        .map((note) => [note.entry, note.outcome, note.code].filter(Boolean).join(" ")),
    expectNothingLeft: async () => {
      expect(registry.budget("box").usage).toEqual({ evaluations: 0, waiting: 0, streams: 0, heldBytes: 0 });
      await expect.poll(() => services.map((service) => service.openCalls())).toEqual(services.map(() => 0));
    },
  };
}

export const write = (name: string, value: string, onExisting = 2) => ({ write: { name, value, onExisting } });
export const remove = (name: string) => ({ remove: { name } });

/** A script's `answer` that changes the proper result for one kind of event. */
export function amend(
  kind: string,
  change: Wire | ((result: Wire, event: Wire) => void),
): NonNullable<ServiceScript["answer"]> {
  return (turn) => {
    const result = turn.proper[0];
    if (turn.kind !== kind || !result) return;
    const inner = turn.kind === turn.method ? result : Object.values(result)[0];
    if (typeof change === "function") change(inner, turn.event);
    else Object.assign(inner, change);
  };
}
