import { HeaderList } from "../../http/headers.ts";
import type { Operation } from "../../http/trace.ts";
import * as wire from "../../middleware/generated/messages.ts";
import type { BodyOffer, HeaderEdit, StageHead, Unit } from "../../middleware/stage.ts";
import type { Init } from "../../middleware/wire/codec.ts";
import { fromBytes, toBytes } from "../text.ts";
import type { KitReport } from "../verdict.ts";

/** What the first message of every operation has. */
export interface Opener {
  readonly context?: wire.RequestContext | null;
  readonly config?: wire.Struct | null;
}

interface WireHead {
  readonly target?: wire.HttpRequestTarget | null;
  readonly headers?: readonly wire.HttpHeader[];
  readonly statusCode?: number;
  readonly requestHeaders?: readonly wire.HttpHeader[];
  readonly requestedSubprotocols?: readonly string[];
}

export function headOf(
  operation: Operation,
  { context }: Opener,
  head: WireHead,
  body: Partial<BodyOffer> = {},
): StageHead {
  const { target, statusCode: status } = head;
  const process = context?.originatingProcess;
  return {
    operation,
    requestId: context?.requestId ?? "",
    sandboxId: context?.sandboxId ?? "",
    caller: process
      ? { kind: "program", pid: process.pid, executable: process.binary, ancestors: process.ancestors }
      : undefined,
    scheme: (target?.scheme ?? "") as StageHead["scheme"],
    authority: { host: target?.host ?? "", port: target?.port ?? 0 },
    method: target?.method ?? "",
    path: target?.path ?? "",
    query: target?.query,
    headers: headersOf(head.headers),
    response: status === undefined ? undefined : { status, requestHeaders: headersOf(head.requestHeaders) },
    subprotocols: head.requestedSubprotocols ?? [],
    body: { length: undefined, noWhole: undefined, noStream: undefined, outputLimit: undefined, ...body },
  };
}

function headersOf(headers: readonly wire.HttpHeader[] = []): HeaderList {
  return HeaderList.from(headers.map(({ name, value }) => [name, toBytes(value)]));
}

/** Handlers are not shown trailers. */
export function bodyUnit(sequence: number, data: Buffer, last: boolean): Unit {
  return { kind: "bytes", sequence, data, last, trailers: HeaderList.empty };
}

const { APPEND, OVERWRITE, SKIP } = wire.ExistingHeaderAction;
const ON_EXISTING = { append: APPEND, overwrite: OVERWRITE, skip: SKIP };

export function mutationsOf(edits: readonly HeaderEdit[] = []): Init<wire.HeaderMutation>[] {
  return edits.map((edit) =>
    edit.action === "remove"
      ? { remove: { name: edit.name } }
      : { write: { name: edit.name, value: fromBytes(edit.value), onExisting: ON_EXISTING[edit.action] } },
  );
}

export function diagnosticsOf({ reasonCode, findings, metadata }: KitReport): Init<wire.MiddlewareDiagnostics> {
  return { reasonCode, findings, metadata };
}

/** One report for several answers, with findings of the same kind added up to stay within the protocol's 32. */
export function mergeReports(earlier: KitReport, later: KitReport): KitReport {
  const findings = [...(earlier.findings ?? [])];
  for (const finding of later.findings ?? []) {
    const at = findings.findIndex(({ type, label }) => type === finding.type && label === finding.label);
    const count = Math.min(finding.count + (findings[at]?.count ?? 0), 2 ** 32 - 1);
    if (at !== -1) findings[at] = { ...finding, count };
    else if (findings.length < 32) findings.push(finding);
  }
  return { reasonCode: later.reasonCode, findings, metadata: later.metadata ?? earlier.metadata };
}
