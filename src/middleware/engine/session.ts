import { isUtf8 } from "node:buffer";
import { HeaderList } from "../../http/headers.ts";
import type { Message, MessageFilter, MessageFilters, Request } from "../../http/message.ts";
import type { Refusal } from "../../http/refusal.ts";
import { type BodyOffer, StageFailure, type Unit } from "../stage.ts";
import { MAX_PAYLOAD_BYTES } from "../wire/protocol.ts";
import type { Link, Scope } from "./link.ts";
import { approval } from "./lockstep.ts";
import { stageHead } from "./offer.ts";
import { failure, overCapacity, refusalIn } from "./refusals.ts";
import { StageRun } from "./run.ts";

const PREFLIGHT_TIMEOUT_MS = 1000;
const MAX_SUBPROTOCOLS = 32;
const MAX_SUBPROTOCOL_LIST_BYTES = 4096;
const MAX_SUBPROTOCOL_BYTES = 256;
const CLOSE_TOO_BIG = 1009;

const MESSAGES: BodyOffer = { length: undefined, noWhole: "open_ended", noStream: undefined, outputLimit: undefined };

export interface Session extends MessageFilters {
  readonly kind: "session";
  /** Once the origin has accepted the upgrade. */
  start(subprotocol: string): Refusal | undefined;
}

/** Asks all stages of both directions at once whether they want this WebSocket. */
export async function openSession(links: readonly Link[], request: Request, scope: Scope): Promise<Session | Refusal> {
  const offered = request.headers.all("sec-websocket-protocol").join(",");
  const subprotocols = offered
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
  if (links.length > 0 && (subprotocols.length > MAX_SUBPROTOCOLS || offered.length > MAX_SUBPROTOCOL_LIST_BYTES)) {
    const hint = `Offer at most ${MAX_SUBPROTOCOLS} subprotocols, of ${MAX_SUBPROTOCOL_LIST_BYTES} bytes in all.`;
    return { ...failure("websocket", "preflight_envelope_over_capacity", hint, scope), status: 502 };
  }

  // Each direction has a clock of its own.
  const returnScope = { ...scope };
  const runs = links.map((link) => new StageRun(link, link.operation === "websocket" ? scope : returnScope));
  const outcomes = await Promise.all(runs.map((run) => preflight(run, request, subprotocols).catch(refusalIn)));
  const refusal = outcomes.find((outcome) => outcome?.cause === "middleware_denial") ?? outcomes.find(Boolean);
  if (refusal) return refusal;

  const inspecting = runs.filter((run) => !run.over);
  return {
    kind: "session",
    fromClient: relay(inspecting.filter((run) => run.link.operation === "websocket")),
    fromOrigin: relay(inspecting.filter((run) => run.link.operation === "websocket-return")),
    start(subprotocol) {
      try {
        for (const run of inspecting) begin(run, subprotocol);
        return undefined;
      } catch (error) {
        return refusalIn(error);
      }
    },
  };
}

async function preflight(run: StageRun, request: Request, subprotocols: readonly string[]): Promise<undefined> {
  const { link } = run;
  try {
    run.openStream();
    run.create(
      stageHead(link, request, run.scope.exchange.trace, {
        scheme: request.scheme === "https" ? "wss" : "ws",
        path: request.target.path,
        query: undefined,
        headers: HeaderList.empty,
        response: undefined,
        subprotocols,
        body: MESSAGES,
      }),
    );
    const opening = await run.ask((stage) => stage.open(), Math.min(link.timeoutMs, PREFLIGHT_TIMEOUT_MS));
    if (opening.action === "deny") throw run.deny(opening);
    if (opening.action !== "skip" && opening.action !== "stream") throw new StageFailure("invalid_preflight_decision");
    run.note(opening.action === "skip" ? "skip" : "allow");
    run.report(opening);
    if (opening.action === "skip") run.end("stage_skipped");
  } catch (error) {
    run.fail(error, true);
  }
}

function begin(run: StageRun, subprotocol: string): void {
  run.flowing = true;
  try {
    if (subprotocol.length > MAX_SUBPROTOCOL_BYTES) throw new StageFailure("selected_subprotocol_over_capacity");
    void run.call((stage) => stage.begin?.({ headers: HeaderList.empty, subprotocol }));
  } catch (error) {
    run.fail(error, true);
  }
}

/** Runs one direction's messages through its stages. */
function relay(runs: readonly StageRun[]): MessageFilter | undefined {
  if (!runs[0]) return undefined;
  const { scope, link } = runs[0];
  const stages = runs.map((run) => new MessageStage(run));
  let sequence = 0;

  return async (message) => {
    sequence++;
    const admitted = scope.budget.enter();
    if (admitted !== true && !(await admitted)) return overCapacity(link.operation, "middleware_evaluations", scope);
    scope.remainingMs = scope.limits.middleware_chain_timeout_ms;
    try {
      let current = message;
      for (const stage of stages) current = await stage.judge(current, sequence);
      return current;
    } catch (error) {
      const refusal = refusalIn(error);
      const tooBig = refusal.cause === "middleware_failure" && message.data.length > MAX_PAYLOAD_BYTES;
      return tooBig ? { ...refusal, closeCode: CLOSE_TOO_BIG } : refusal;
    } finally {
      scope.budget.leave();
    }
  };
}

class MessageStage {
  readonly #run: StageRun;
  #unseenMessages = 0;
  #unseenBytes = 0;
  #sawBinary = false;

  constructor(run: StageRun) {
    this.#run = run;
    run.scope.exchange.lifetime.onEnd(() => this.#noteUnseen());
  }

  async judge(message: Message, sequence: number): Promise<Message> {
    const run = this.#run;
    const { kind, data } = message;
    if (run.bypassed) return message;
    if (kind === "binary" && !run.link.binary) return this.#passUnseen(message);
    if (data.length > run.link.limit) {
      run.count(data.length);
      if (!run.link.failOpen) throw run.block(new StageFailure("request_message_over_capacity"));
      run.note("fail_open", false, "request_message_over_capacity");
      return message;
    }

    try {
      const unit: Unit = { kind, sequence, data, last: false, trailers: HeaderList.empty };
      const answer = approval(await run.ask((stage) => stage.unit?.(unit)), data.length, run);
      if (answer.data && kind === "text" && !isUtf8(answer.data)) throw new StageFailure("replacement_type_mismatch");
      run.passed(data.length, answer.changed ?? answer.data !== undefined);
      run.report(answer);
      return answer.data ? { kind, data: answer.data } : message;
    } catch (error) {
      run.fail(error, true);
      return message;
    }
  }

  /** The first is noted at once, since a session may last for days. The rest are totalled. */
  #passUnseen(message: Message): Message {
    this.#unseenMessages++;
    this.#unseenBytes += message.data.length;
    if (!this.#sawBinary) this.#noteUnseen();
    this.#sawBinary = true;
    return message;
  }

  #noteUnseen(): void {
    if (this.#unseenMessages === 0) return;
    this.#run.uncovered("unsupported_message_type", this.#unseenMessages, this.#unseenBytes);
    this.#unseenMessages = this.#unseenBytes = 0;
  }
}
