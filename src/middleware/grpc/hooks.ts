import { HeaderList } from "../../http/headers.ts";
import * as wire from "../generated/messages.ts";
import {
  type Answer,
  type BodyOffer,
  type EndReason,
  type Opening,
  type Output,
  type Stage,
  type StageFactory,
  StageFailure,
  type StageHead,
  type Unavailable,
  type Unit,
} from "../stage.ts";
import { type Init, toNumber } from "../wire/codec.ts";
import { METHODS } from "../wire/methods.ts";
import { MAX_CHUNK_BYTES } from "../wire/protocol.ts";
import { toDuration } from "../wire/values.ts";
import type { Call } from "./call.ts";
import { entryFields, type Peer, sessionEnd, toContext, toHeaders, toTarget } from "./envelope.ts";
import { toBuffer, toDenial, toEdits, toReport } from "./results.ts";

/** The two directions differ only in their preflight and in the name of their denial. */
type HookEvent = Omit<wire.HttpRequestHookEvent, "preflight">;
type HookResult = Omit<wire.HttpRequestHookResult & wire.HttpResponseHookResult, "result">;
type HookCall = Pick<Call<HookEvent, HookResult>, "send" | "flushed" | "receive" | "exchange" | "close">;

/** Generation 2 requests. */
export function requestHooks(peer: Peer, limit: number, idleMs: number): StageFactory {
  const fields = entryFields(wire.HttpRequestHookPreflight, peer);
  return (head) => {
    const preflight = {
      request: { target: toTarget(head), headers: toHeaders(head.headers, head) },
      phase: wire.SupervisorMiddlewarePhase.PRE_CREDENTIALS,
      context: toContext(head),
      ...toOffer(head.body, limit, idleMs),
      ...fields,
    };
    const call = peer.channel.call(METHODS.requestHook, head.sandboxId);
    call.send({ preflight });
    return new Hook(call, peer.name, head);
  };
}

/** Generation 2 responses. */
export function responseHooks(peer: Peer, limit: number, idleMs: number): StageFactory {
  const fields = entryFields(wire.HttpResponseHookPreflight, peer);
  return (head) => {
    const preflight = {
      response: {
        target: toTarget(head),
        statusCode: head.response?.status,
        headers: toHeaders(head.headers, head),
        requestHeaders: toHeaders(head.response?.requestHeaders ?? HeaderList.empty, head),
      },
      phase: wire.SupervisorMiddlewarePhase.PRE_RETURN,
      context: toContext(head),
      ...toOffer(head.body, limit, idleMs),
      ...fields,
    };
    const call = peer.channel.call(METHODS.responseHook, head.sandboxId);
    call.send({ preflight });
    return new Hook(call, peer.name, head);
  };
}

function toOffer(
  offer: BodyOffer,
  limit: number,
  idleMs: number,
): Init<Omit<wire.HttpRequestHookPreflight, "request">> {
  const { noWhole, noStream } = offer;
  const permittedBodyModes: number[] = [];
  const unavailableBodyModes: wire.HttpBodyModeUnavailable[] = [];
  const list = (mode: number, why: Unavailable | undefined): void => {
    if (why === undefined) permittedBodyModes.push(mode);
    else if (why !== "heads_only") {
      const reason = wire.HttpBodyUnavailableReason[why.toUpperCase() as Uppercase<typeof why>];
      unavailableBodyModes.push({ mode, reason });
    }
  };
  list(wire.HttpBodyMode.WHOLE_BODY, noWhole);
  list(wire.HttpBodyMode.DUPLEX, noStream);
  return {
    permittedBodyModes,
    unavailableBodyModes,
    declaredBodyBytes: offer.length,
    limits: {
      maxChunkBytes: noWhole && noStream ? 0 : Math.min(MAX_CHUNK_BYTES, limit),
      maxWholeBodyBytes: noWhole ? 0 : limit,
      idleTimeout: noStream ? undefined : toDuration(idleMs),
      maxOutputBodyBytes: noStream ? undefined : offer.outputLimit,
    },
  };
}

class Hook implements Stage {
  readonly #call: HookCall;
  readonly #name: string;
  readonly #head: StageHead;

  constructor(call: HookCall, name: string, head: StageHead) {
    this.#call = call;
    this.#name = name;
    this.#head = head;
  }

  async open(): Promise<Opening> {
    const { preflightResult: result, deny, blockDelivery } = await this.#call.receive();
    const denial = deny ?? blockDelivery;
    if (denial) return toDenial(denial.diagnostics, this.#name);
    if (!result?.decision) throw new StageFailure("unexpected_response_result");
    const common = { ...toReport(result.diagnostics, this.#name), headers: toEdits(result.headerMutations) };
    if (!result.inspect) return { action: "skip", ...common };
    const { wholeBody, duplex } = result.inspect;
    if (wholeBody) return { action: "whole", limit: toNumber(wholeBody.maxBodyBytes), ...common };
    if (duplex) return { action: "duplex", ...common };
    throw new StageFailure("invalid_response_body_mode");
  }

  begin({ headers }: { headers: HeaderList }): void {
    this.#call.send({ begin: { headers: toHeaders(headers, this.#head) } });
  }

  async unit({ data, trailers }: Unit): Promise<Answer> {
    const wholeBody = { data, trailers: toHeaders(trailers, this.#head) };
    const { wholeBodyResult: result, deny, blockDelivery } = await this.#call.exchange({ wholeBody });
    const denial = deny ?? blockDelivery;
    if (denial) return toDenial(denial.diagnostics, this.#name);
    if (!result?.body) throw new StageFailure("unexpected_response_result");
    return {
      action: "allow",
      ...toReport(result.diagnostics, this.#name),
      data: result.replacement ? toBuffer(result.replacement) : undefined,
      headers: toEdits(result.headerMutations),
      trailers: toEdits(result.trailerMutations),
    };
  }

  write({ data, last, trailers }: Unit): Promise<void> {
    const flushed = this.#call.flushed();
    this.#call.send(last ? { inputEnd: { trailers: toHeaders(trailers, this.#head) } } : { inputChunk: { data } });
    return flushed;
  }

  async read(): Promise<Output> {
    const { outputChunk, outputStart, finish, deny, blockDelivery } = await this.#call.receive();
    if (outputChunk) return { action: "data", data: toBuffer(outputChunk.data) };
    if (outputStart) {
      const declared = outputStart.outputBodyBytes ?? undefined;
      const length = declared === undefined ? undefined : toNumber(declared);
      if (!Number.isSafeInteger(length ?? 0)) throw new StageFailure("output_length_mismatch");
      return { action: "start", headers: toEdits(outputStart.headerMutations), length };
    }
    if (finish) {
      return {
        action: "finish",
        ...toReport(finish.diagnostics, this.#name),
        trailers: toEdits(finish.trailerMutations),
      };
    }
    const denial = deny ?? blockDelivery;
    if (denial) return toDenial(denial.diagnostics, this.#name);
    throw new StageFailure("unexpected_response_result");
  }

  end(reason: EndReason): void {
    this.#call.close(sessionEnd(reason));
  }
}
