import { isDeepStrictEqual } from "node:util";
import type { Message, Request } from "../http/message.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";
import type { Admission, Allowed } from "../policy/policy.ts";
import type { Exchange } from "./exchange.ts";

/** The policy's "yes" to one request, kept so that its messages, a rewritten body and a reload can be judged too. */
export class Judgement {
  readonly kind = "judgement";
  /** Its body is the one to read from now on. */
  request: Request;
  #verdict: Allowed;
  #bodies: Buffer[] | undefined;
  readonly #trace: Trace;

  private constructor(request: Request, verdict: Allowed, trace: Trace) {
    this.request = request;
    this.#verdict = verdict;
    this.#trace = trace;
  }

  /** If the result `needsBody`, it is provisional until `judgeBody`. */
  static of(request: Request, admission: Admission, trace: Trace): Judgement | Refusal {
    const verdict = admission.judge(request);
    if (verdict.kind === "refusal") return verdict;
    const judgement = new Judgement(request, verdict, trace);
    trace.protocol = verdict.endpoint?.protocol;
    judgement.#record(verdict);
    return judgement;
  }

  get endpoint(): Allowed["endpoint"] {
    return this.#verdict.endpoint;
  }

  get needsBody(): boolean {
    return this.#verdict.body !== undefined;
  }

  get judgesMessages(): boolean {
    return this.#verdict.message !== undefined;
  }

  async judgeBody(exchange: Exchange): Promise<Refusal | undefined> {
    const check = this.#verdict.body;
    if (!check) return undefined;
    const collected = await this.request.body.collect(check.limit);
    if (collected.kind === "over") return check.tooLarge();
    this.request = { ...this.request, body: collected.body };

    const judge = (bytes: Buffer): Refusal | undefined => {
      (this.#bodies ??= []).push(bytes);
      return this.#record(check.judge(bytes));
    };
    exchange.recheck = { limit: check.limit, tooLarge: () => check.tooLarge(), judge };
    return judge(collected.bytes);
  }

  judgeMessage(message: Message): Message | Refusal {
    const verdict = this.#verdict.message?.(message);
    if (verdict?.kind === "refusal") return verdict;
    if (verdict?.violation) this.#trace.note({ kind: "violation", refusal: verdict.violation });
    return message;
  }

  /** Whether a reloaded policy gives the same answer. If so, its rules judge the messages still to come. */
  renew(admission: Admission): boolean {
    const before = this.#verdict;
    const next = admission.judge(this.request);
    if (next.kind === "refusal") return false;
    const same =
      (next.body === undefined) === (before.body === undefined) &&
      (next.message === undefined) === (before.message === undefined) &&
      isDeepStrictEqual(next.endpoint?.credentials, before.endpoint?.credentials) &&
      // A body that is still arriving would be judged by the old rules.
      (next.body === undefined || this.#bodiesPass(next.body));
    if (same) this.#verdict = next;
    return same;
  }

  #bodiesPass(check: NonNullable<Allowed["body"]>): boolean {
    return this.#bodies?.every((bytes) => bytes.length <= check.limit && check.judge(bytes).kind === "allow") ?? false;
  }

  #record(verdict: Allowed | Refusal): Refusal | undefined {
    if (verdict.kind === "refusal") return verdict;
    const trace = this.#trace;
    trace.rule = verdict.rule;
    trace.operations = verdict.operations;
    if (verdict.violation) trace.note({ kind: "violation", refusal: verdict.violation });
    return undefined;
  }
}
