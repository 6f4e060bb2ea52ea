import type { Body, BodySource } from "../../http/body.ts";
import { HeaderList } from "../../http/headers.ts";
import { type Answer, type Approval, StageFailure, type Unit } from "../stage.ts";
import { MAX_CHUNK_BYTES } from "../wire/protocol.ts";
import { type HeaderRules, isProtectedTrailer, withoutIntegrity } from "./header-rules.ts";
import type { StageRun } from "./run.ts";

const EMPTY = Buffer.alloc(0);

/** The approval, if the answer is one whose replacement fits. A denial is thrown. */
export function approval(answer: Answer, inputBytes: number, run: StageRun, limit = run.link.limit): Approval {
  if (answer.action === "deny") {
    run.count(inputBytes);
    throw run.deny(answer);
  }
  if (answer.action !== "allow") throw new StageFailure("invalid_response_decision");
  if (answer.data !== undefined && answer.data.length > limit) throw new StageFailure(OVERSIZED[run.link.operation]);
  return answer;
}

const OVERSIZED = {
  request: "response_body_over_capacity",
  response: "response_body_replacement_over_capacity",
  websocket: "response_message_over_capacity",
  "websocket-return": "response_message_over_capacity",
} as const;

/** Generation 1 does not deliver such a response, whatever `on_error` says. */
export function checkTrailerNames(names: readonly string[], run: StageRun): void {
  if (run.link.operation === "response" && run.link.dialect === "legacy" && names.some(isProtectedTrailer)) {
    throw run.block(new StageFailure("response_input_protected_trailer"));
  }
}

/** The trailers after a stage's own step for them, if it has one. A failure in that step leaves its body as approved. */
export async function trailerStep(trailers: HeaderList, rules: HeaderRules, run: StageRun): Promise<HeaderList> {
  try {
    const shown = rules.visible(trailers);
    const answer = approval(await run.ask((stage) => stage.trailers?.(shown) ?? { action: "allow" }), 0, run);
    const edited = rules.apply(trailers, answer.trailers, "trailers");
    run.report(answer);
    if (edited !== trailers) run.note("allow", true);
    return edited;
  } catch (error) {
    run.fail(error, true);
    return trailers;
  }
}

/** A body as it leaves a stage in mode `stream`: each unit is answered before the next is read. */
export class LockstepBody implements BodySource {
  readonly #input: Body;
  readonly #run: StageRun;
  readonly #rules: HeaderRules;
  readonly #sameLength: boolean;
  /** Read from the input and not yet shown to the stage. */
  #rest: Buffer = EMPTY;
  #state: "inspecting" | "bypassing" | "ended" = "inspecting";
  #trailers: HeaderList | undefined;
  #sequence = 0;
  #shownBytes = 0;
  #sentBytes = 0;
  #holding = false;
  #changed = false;

  constructor(input: Body, run: StageRun, rules: HeaderRules, sameLength: boolean) {
    this.#input = input;
    this.#run = run;
    this.#rules = rules;
    this.#sameLength = sameLength;
  }

  async read(): Promise<Buffer | null> {
    while (this.#state === "inspecting") {
      const output = await this.#step();
      if (output.length > 0) return output;
    }
    if (this.#state === "ended") return null;
    const rest = this.#rest;
    this.#rest = EMPTY;
    return rest.length > 0 ? rest : this.#input.read();
  }

  trailers(): HeaderList {
    const trailers = this.#trailers ?? this.#input.trailers();
    return this.#changed && this.#run.link.dialect !== "hooks" ? withoutIntegrity(trailers) : trailers;
  }

  cancel(): void {
    this.#input.cancel();
  }

  async #step(): Promise<Buffer> {
    const run = this.#run;
    const available = this.#rest.length > 0 ? this.#rest : await this.#input.read();
    const data = available?.subarray(0, Math.min(MAX_CHUNK_BYTES, run.link.limit)) ?? EMPTY;
    this.#rest = available?.subarray(data.length) ?? EMPTY;
    this.#shownBytes += data.length;
    // Under a stated length the final bytes complete the message, so they must wait for the stage's final word.
    const complete = available !== null && this.#rest.length === 0 && this.#shownBytes === this.#input.length;
    if (complete) this.#rest = (await this.#input.read()) ?? EMPTY;
    const last = available === null || (complete && this.#rest.length === 0);
    const trailers = last ? this.#input.trailers() : HeaderList.empty;
    checkTrailerNames(trailers.names, run);
    const unit: Unit = {
      kind: "bytes",
      sequence: ++this.#sequence,
      data,
      last,
      trailers: this.#rules.visible(trailers),
    };

    let answer: Approval;
    try {
      run.scope.remainingMs = run.scope.limits.middleware_chain_timeout_ms;
      answer = approval(await run.ask((stage) => stage.unit?.(unit)), data.length, run);
      this.#checkLength(answer, unit);
      if (last) this.#trailers = this.#rules.apply(trailers, answer.trailers, "trailers");
    } catch (error) {
      run.fail(error, !this.#holding);
      this.#state = last ? "ended" : "bypassing";
      return data;
    }

    const changed = answer.changed ?? answer.data !== undefined;
    this.#changed ||= changed;
    this.#holding = answer.holding === true;
    run.passed(data.length, changed);
    run.report(answer);
    if (this.#trailers && !answer.done) this.#trailers = await trailerStep(this.#trailers, this.#rules, run);
    if (last || answer.done) {
      run.end("normal");
      this.#state = last ? "ended" : "bypassing";
    }
    return answer.data ?? data;
  }

  /** The head has promised the input's length to the receiver. */
  #checkLength(answer: Approval, unit: Unit): void {
    if (!this.#sameLength) return;
    this.#sentBytes += (answer.data ?? unit.data).length;
    const behind = this.#shownBytes - this.#sentBytes;
    if (behind < 0 || (behind > 0 && (unit.last || answer.done))) throw new StageFailure("output_length_mismatch");
  }
}
