import { HeaderList } from "../http/headers.ts";
import { Lifetime } from "../http/lifetime.ts";
import { DEFAULT_LIMITS, type Limits } from "../http/limits.ts";
import type { Request, Response } from "../http/message.ts";
import { type Refusal, Refused } from "../http/refusal.ts";
import { type Note, Trace } from "../http/trace.ts";
import { Chain, type Exchange } from "../middleware/chain.ts";
import { Budget } from "../middleware/engine/budget.ts";
import { REASON_CODE } from "../middleware/engine/run.ts";
import {
  type Denial,
  type Finding,
  type Middleware,
  type Stage,
  type StageFactory,
  StageFailure,
} from "../middleware/stage.ts";
import { type Content, requestOf, responseOf, type ResponseSample, type Sample } from "./samples.ts";
import { headerRecord } from "./subjects.ts";

export interface Result {
  /** `fail` is what an entry's `on_error` would decide. */
  readonly outcome: "allow" | "deny" | "fail";
  /** A denial's reason code, or the proxy's code for a failure. */
  readonly code: string | undefined;
  /** What the middleware threw, if that is why it failed, or what was wrong with its denial. */
  readonly error: unknown;
  readonly headers: Readonly<Record<string, string>>;
  /** The chunks or messages that went on, even if more were then stopped. */
  readonly chunks: readonly Buffer[];
  /** All of them, as text. */
  readonly text: string;
  readonly findings: readonly Finding[];
}

export interface HarnessOptions {
  readonly sandboxId?: string;
  readonly limits?: Limits;
}

/** Gives what went on, and throws `Refused` for what did not. */
type Drive = (chain: Chain, exchange: Exchange, chunks: Buffer[]) => Promise<HeaderList>;

/** Puts made-up traffic through one middleware, on the proxy's own chain engine and without any socket. */
export class Harness {
  readonly #middleware: Middleware;
  readonly #create: StageFactory;
  readonly #options: HarnessOptions;

  constructor(middleware: Middleware, create: StageFactory, options: HarnessOptions) {
    this.#middleware = middleware;
    this.#create = create;
    this.#options = options;
  }

  request(sample: Sample = {}): Promise<Result> {
    return this.#run(async (chain, exchange, chunks) =>
      deliver(await chain.request(requestOf(sample), exchange), chunks),
    );
  }

  response(sample: ResponseSample = {}): Promise<Result> {
    const request = requestOf({ url: sample.url, method: sample.method });
    return this.#run(async (chain, exchange, chunks) =>
      deliver(await chain.response(request, responseOf(sample), exchange), chunks),
    );
  }

  /** One WebSocket on which the agent sends these. A string is a text message, and bytes are a binary one. */
  clientMessages(messages: readonly Content[], url?: string): Promise<Result> {
    return this.#converse("fromClient", messages, url);
  }

  serverMessages(messages: readonly Content[], url?: string): Promise<Result> {
    return this.#converse("fromOrigin", messages, url);
  }

  #converse(direction: "fromClient" | "fromOrigin", messages: readonly Content[], url?: string): Promise<Result> {
    return this.#run(async (chain, exchange, chunks) => {
      const session = passed(await chain.webSocket({ ...requestOf({ url }), upgrade: "websocket" }, exchange));
      const refusal = session.start("");
      if (refusal) throw new Refused(refusal);
      for (const content of messages) {
        const message = { kind: typeof content === "string" ? "text" : "binary", data: Buffer.from(content) } as const;
        chunks.push(passed((await session[direction]?.(message)) ?? message).data);
      }
      return HeaderList.empty;
    });
  }

  async #run(drive: Drive): Promise<Result> {
    const { sandboxId = "test", limits = DEFAULT_LIMITS } = this.#options;
    const notes: Note[] = [];
    const errors: unknown[] = [];
    const chunks: Buffer[] = [];
    const observer = { decided() {}, ended() {}, noted: (_trace: Trace, note: Note) => void notes.push(note) };
    const trace = new Trace("request", { address: "127.0.0.1", port: 0, sandboxId }, observer);
    const lifetime = new Lifetime();
    const create: StageFactory = (head) => watched(this.#create(head), errors);
    const chain = new Chain([{ entry: ENTRY, middleware: this.#middleware, create, needsCaller: false }], {
      limits,
      budget: () => new Budget(limits),
    });

    let headers = HeaderList.empty;
    let refusal: Refusal | undefined;
    try {
      headers = await drive(chain, { trace, lifetime }, chunks);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      refusal = error.refusal;
    } finally {
      lifetime.end(refusal);
    }

    const outcome = !refusal ? "allow" : refusal.cause === "middleware_denial" ? "deny" : "fail";
    const code = notes.filter((note) => note.kind === "stage").findLast((note) => note.code)?.code;
    // A call that is cancelled for being late fails too, but that is the effect and not the cause.
    const cause = errors.find((error) => !(error instanceof StageFailure) || error.code === code);
    return {
      outcome,
      code,
      error: outcome === "fail" ? cause : errors.find((error) => error instanceof FaultyDenial),
      headers: { ...headerRecord(headers) },
      chunks,
      text: Buffer.concat(chunks).toString(),
      findings: notes
        .filter((note) => note.kind === "finding")
        .map(({ type, label, count, severity, confidence }) => ({ type, label, count, severity, confidence })),
    };
  }
}

/** For unit tests. Rejects if the middleware does not accept `config`. */
export async function testMiddleware(
  middleware: Middleware,
  config: Readonly<Record<string, unknown>> = {},
  options: HarnessOptions = {},
): Promise<Harness> {
  return new Harness(middleware, await middleware.configure(config), options);
}

const ENTRY = {
  key: "test",
  middleware: "test",
  order: 0,
  config: {},
  failOpen: false,
  selects: () => true,
  place: { file: "", line: 0, column: 0 },
};

function passed<T extends { kind: string }>(outcome: T | Refusal): T {
  if (outcome.kind === "refusal") throw new Refused(outcome as Refusal);
  return outcome as T;
}

async function deliver(outcome: Request | Response | Refusal, chunks: Buffer[]): Promise<HeaderList> {
  const { body, headers } = passed(outcome);
  for await (const chunk of body) chunks.push(chunk);
  return headers;
}

/** The chain keeps only a code for a failure, since an error's text could hold anything. A test wants the error. */
function watched(stage: Stage, errors: unknown[]): Stage {
  return new Proxy(stage, {
    get(target, name) {
      const method: unknown = Reflect.get(target, name);
      if (typeof method !== "function") return method;
      return (...args: unknown[]): unknown => {
        const answer: unknown = method.apply(target, args);
        if (answer instanceof Promise) answer.then(checkDenial).catch((error: unknown) => errors.push(error));
        return answer;
      };
    },
  });
}

/** Sallyport honours such a denial. OpenShell takes it for a failure, which `fail_open` lets through. */
class FaultyDenial extends Error {}

function checkDenial(answer: Partial<Denial> | undefined): void {
  if (answer?.action !== "deny") return;
  if (answer.flaw) throw new FaultyDenial(answer.flaw);
  if (answer.reasonCode && !REASON_CODE.test(answer.reasonCode)) throw new FaultyDenial("response_reason_code_invalid");
}
