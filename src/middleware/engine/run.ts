import type { Soon } from "../../http/body.ts";
import { type Refusal, Refused } from "../../http/refusal.ts";
import type { Note } from "../../http/trace.ts";
import { type Denial, type EndReason, type Report, type Stage, StageFailure, type StageHead } from "../stage.ts";
import type { Link, Scope } from "./link.ts";
import { abandoned, denied, endReason, failed } from "./refusals.ts";

type Outcome = Extract<Note, { kind: "stage" }>["outcome"];

export const REASON_CODE = /^[a-z][a-z0-9_]{0,63}$/;

/**
 * One stage from its opening to its end: its time, its share of the budget, its notes, and what `on_error` makes of
 * its failures. Only a `StageFailure` is ever the stage's fault. Any other error belongs to the traffic and passes by.
 */
export class StageRun {
  readonly link: Link;
  readonly scope: Scope;
  /** Whether the origin has answered. */
  flowing: boolean;
  /** It failed, and the traffic goes on without it. */
  bypassed = false;

  #stage: Stage | undefined;
  #over = false;
  #streaming = false;
  #heldBytes = 0;
  // Since the last note.
  #units = 0;
  #inputBytes = 0;
  #milliseconds = 0;

  constructor(link: Link, scope: Scope) {
    this.link = link;
    this.scope = scope;
    this.flowing = link.operation === "response";
    scope.exchange.lifetime.onEnd((refusal) => this.#cutShort(refusal));
  }

  get over(): boolean {
    return this.#over;
  }

  create(head: StageHead): void {
    if (this.#over) throw new Refused(abandoned(this.scope));
    try {
      this.#stage = this.link.create(head);
    } catch (error) {
      throw asFailure(error);
    }
  }

  /** Calls the stage with no time limit. */
  call<T>(method: (stage: Stage) => Soon<T>): Soon<T> {
    if (this.#over || !this.#stage) throw new Refused(abandoned(this.scope));
    try {
      const answer = method(this.#stage);
      return answer instanceof Promise ? answer.catch((error: unknown) => Promise.reject(asFailure(error))) : answer;
    } catch (error) {
      throw asFailure(error);
    }
  }

  /** Calls the stage for an answer, within its own time and what is left of the chain's. */
  ask<T extends Report>(method: (stage: Stage) => Soon<T> | undefined, timeoutMs = this.link.timeoutMs): Soon<T> {
    const { scope } = this;
    const remainingMs = scope.remainingMs;
    if (remainingMs <= 0) throw new StageFailure("middleware_chain_timeout");
    const start = performance.now();
    const answer = this.call(method);
    if (!(answer instanceof Promise)) {
      this.#milliseconds += performance.now() - start;
      return checked(answer);
    }

    let timer: NodeJS.Timeout;
    const code = timeoutMs <= remainingMs ? "middleware_timeout" : "middleware_chain_timeout";
    return new Promise<T>((resolve, reject) => {
      // Timers run before sockets are read. If the delay was ours, an answer that is already here still counts.
      const expire = (): void => {
        // A timer can fire a little early by this clock, which must not leave the next stage a sliver of time.
        if (code === "middleware_chain_timeout") scope.remainingMs = 0;
        setImmediate(reject, new StageFailure(code));
      };
      timer = setTimeout(expire, Math.min(timeoutMs, remainingMs));
      answer.then((value) => resolve(checked(value))).catch(reject);
    }).finally(() => {
      clearTimeout(timer);
      const elapsed = performance.now() - start;
      this.#milliseconds += elapsed;
      scope.remainingMs -= elapsed;
    });
  }

  /** Claims a place among the open streams, until the end. */
  openStream(): void {
    if (this.#over) throw new Refused(abandoned(this.scope));
    this.#streaming = this.scope.budget.openStream();
    if (!this.#streaming) throw new StageFailure("middleware_session_capacity_exhausted");
  }

  /** Claims memory for this stage's input, until `release` or the end. */
  hold(bytes: number): boolean {
    if (this.#over) throw new Refused(abandoned(this.scope));
    if (!this.scope.budget.hold(bytes)) return false;
    this.#heldBytes += bytes;
    return true;
  }

  release(): void {
    this.scope.budget.release(this.#heldBytes);
    this.#heldBytes = 0;
  }

  /** Counts a unit towards the next note. */
  count(inputBytes: number): void {
    this.#units++;
    this.#inputBytes += inputBytes;
  }

  /** A changed unit gets a note of its own. Unchanged ones are totalled. */
  passed(inputBytes: number, changed: boolean): void {
    if (changed && this.#units > 0) this.note("allow");
    this.count(inputBytes);
    if (changed) this.note("allow", true);
  }

  note(outcome: Outcome, transformed = false, code?: string): void {
    const { entry, middleware, operation } = this.link;
    this.scope.exchange.trace.note({
      kind: "stage",
      entry,
      middleware,
      operation,
      outcome,
      transformed,
      milliseconds: this.#milliseconds,
      units: this.#units,
      inputBytes: this.#inputBytes,
      code,
    });
    this.#units = this.#inputBytes = this.#milliseconds = 0;
  }

  /** Call it only once the whole result has proved valid. */
  report({ findings }: Report): void {
    if (findings === undefined) return;
    const { entry, middleware } = this.link;
    for (const { type, label, count, severity, confidence } of findings) {
      this.scope.exchange.trace.note({ kind: "finding", entry, middleware, type, label, count, severity, confidence });
    }
  }

  /** Records traffic that this stage did not see. */
  uncovered(state: string, units: number, inputBytes: number): void {
    const { entry, middleware, operation } = this.link;
    this.scope.exchange.trace.note({ kind: "coverage", entry, middleware, operation, state, units, inputBytes });
  }

  /** Ends the stage, and gives the error to throw. A faulty code costs a denial its code and nothing else. */
  deny(denial: Denial): Refused {
    const code = denial.reasonCode !== undefined && REASON_CODE.test(denial.reasonCode) ? denial.reasonCode : undefined;
    this.note("deny", false, code);
    this.report(denial);
    this.end("middleware_denial");
    return new Refused(denied(this.link, code, this.scope));
  }

  /** Returns only if the traffic may go on without this stage. `intact`: its input can still be passed on whole. */
  fail(error: unknown, intact: boolean): void {
    if (!(error instanceof StageFailure)) throw error;
    if (this.#over) throw new Refused(abandoned(this.scope));
    if (!intact || !this.link.failOpen) throw this.block(error);
    this.bypassed = true;
    this.note("fail_open", false, error.code);
    this.end("middleware_failure");
  }

  /** Ends the stage with a failure that stops the traffic, and gives the error to throw. */
  block(failure: StageFailure): Refused {
    if (this.#over && this.scope.exchange.lifetime.ended) return new Refused(abandoned(this.scope));
    this.note("fail_closed", false, failure.code);
    this.end("middleware_failure");
    return new Refused(failed(this.link, failure.code, this.scope), { cause: failure });
  }

  end(reason: EndReason): void {
    if (this.#over) return;
    this.#over = true;
    if (this.#units > 0) this.note("allow");
    if (this.#streaming) this.scope.budget.closeStream();
    this.release();
    try {
      this.#stage?.end?.(reason);
    } catch {
      // Its verdicts are given, and the other stages must still be ended.
    }
  }

  #cutShort(refusal: Refusal | undefined): void {
    if (this.#over) return;
    if (refusal) this.end(endReason(refusal, this.flowing));
    else if (this.link.operation === "request" || this.link.operation === "response") this.end("cancellation");
    else this.end(this.flowing ? "normal" : "upstream_failure");
  }
}

/** Applies what holds for every answer. */
export function checked<T extends Report & { action?: string }>(answer: T | undefined): T {
  if (!answer) throw new StageFailure("unexpected_response_result");
  if (answer.reasonCode && answer.action !== "deny" && !REASON_CODE.test(answer.reasonCode)) {
    throw new StageFailure("response_reason_code_invalid");
  }
  return answer;
}

function asFailure(error: unknown): StageFailure {
  return error instanceof StageFailure ? error : new StageFailure("middleware_error", { cause: error });
}
