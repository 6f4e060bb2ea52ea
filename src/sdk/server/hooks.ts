import { status } from "@grpc/grpc-js";
import * as wire from "../../middleware/generated/messages.ts";
import type { BodyOffer, Unavailable } from "../../middleware/stage.ts";
import { toNumber } from "../../middleware/wire/codec.ts";
import type { KitReport } from "../verdict.ts";
import type { Opened, Stream } from "./calls.ts";
import { CallError } from "./errors.ts";
import { bodyUnit, diagnosticsOf, headOf, mergeReports, mutationsOf } from "./translate.ts";

type Preflight = wire.HttpRequestHookPreflight | wire.HttpResponseHookPreflight;
/** The two directions have the same field numbers, and differ only in the head and in the name of a denial. */
type HookStream = Stream<
  wire.HttpRequestHookEvent | wire.HttpResponseHookEvent,
  Omit<wire.HttpRequestHookResult & wire.HttpResponseHookResult, "result">
>;

const { WHOLE_BODY, DUPLEX } = wire.HttpBodyMode;
const REASONS: Readonly<Record<number, Unavailable>> = {
  [wire.HttpBodyUnavailableReason.BODYLESS]: "bodyless",
  [wire.HttpBodyUnavailableReason.OVER_LIMIT]: "over_limit",
  [wire.HttpBodyUnavailableReason.OPEN_ENDED]: "open_ended",
  [wire.HttpBodyUnavailableReason.TRUNCATION_UNDETECTABLE]: "truncation_undetectable",
};

export async function evaluateHook(operation: "request" | "response", stream: HookStream): Promise<void> {
  const preflight = await stream.expect("preflight");
  const head =
    (preflight as wire.HttpRequestHookPreflight).request ?? (preflight as wire.HttpResponseHookPreflight).response;
  const { limits } = preflight;
  if (!head) throw new CallError(status.INVALID_ARGUMENT, "the preflight has no head");
  const deny = (report: KitReport): Promise<void> =>
    stream.send({ [operation === "request" ? "deny" : "blockDelivery"]: { diagnostics: diagnosticsOf(report) } });

  const stage = await stream.open(preflight, headOf(operation, preflight, head, offerOf(preflight)));
  const { opening } = stage;
  if (opening.action === "deny") return deny(opening);
  const result = { headerMutations: mutationsOf(opening.headers), diagnostics: diagnosticsOf(opening) };

  if (opening.action === "whole") {
    const wholeBody = { maxBodyBytes: limits?.maxWholeBodyBytes };
    await stream.send({ preflightResult: { inspect: { wholeBody }, ...result } });
    await stream.expect("begin");
    return inspectWhole(stream, stage, deny);
  }
  if (opening.action === "stream") {
    const chunkBytes = toNumber(limits?.maxChunkBytes ?? 0);
    if (chunkBytes === 0) throw new CallError(status.INVALID_ARGUMENT, "the preflight allows no chunk size");
    await stream.send({ preflightResult: { inspect: { duplex: {} }, ...result } });
    await stream.expect("begin");
    return inspectChunks(stream, stage, deny, chunkBytes);
  }
  return stream.send({ preflightResult: { continueWithoutBody: {}, ...result } });
}

async function inspectWhole(
  stream: HookStream,
  stage: Opened,
  deny: (report: KitReport) => Promise<void>,
): Promise<void> {
  const { data } = await stream.expect("wholeBody");
  const answer = await stage.unit(bodyUnit(1, data, true));
  if (answer.action === "deny") return deny(answer);
  const body = answer.data ? { replacement: answer.data } : { unchanged: {} };
  return stream.send({
    wholeBodyResult: { ...body, headerMutations: mutationsOf(answer.headers), diagnostics: diagnosticsOf(answer) },
  });
}

async function inspectChunks(
  stream: HookStream,
  stage: Opened,
  deny: (report: KitReport) => Promise<void>,
  chunkBytes: number,
): Promise<void> {
  await stream.send({ outputStart: {} });
  // Output chunks carry no diagnostics, so findings wait for the end.
  let report: KitReport = {};
  for (let sequence = 1, last = false; !last; sequence++) {
    const { inputChunk } = await stream.next("inputChunk", "inputEnd");
    last = !inputChunk;
    const unit = bodyUnit(sequence, inputChunk?.data ?? Buffer.alloc(0), last);
    const answer = await stage.unit(unit);
    report = mergeReports(report, answer);
    if (answer.action === "deny") return deny(report);

    const output = answer.data ?? unit.data;
    for (let at = 0; at < output.length; at += chunkBytes) {
      await stream.send({ outputChunk: { data: output.subarray(at, at + chunkBytes) } });
    }
  }
  return stream.send({ finish: { diagnostics: diagnosticsOf(report) } });
}

function offerOf({ permittedBodyModes, unavailableBodyModes, declaredBodyBytes }: Preflight): Partial<BodyOffer> {
  const whyNot = (mode: number): Unavailable | undefined => {
    if (permittedBodyModes.includes(mode)) return undefined;
    return REASONS[unavailableBodyModes.find((item) => item.mode === mode)?.reason ?? 0] ?? "heads_only";
  };
  const length = declaredBodyBytes ?? undefined;
  return {
    length: length === undefined ? undefined : toNumber(length),
    noWhole: whyNot(WHOLE_BODY),
    noStream: whyNot(DUPLEX),
  };
}
