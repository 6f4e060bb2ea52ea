import * as wire from "../generated/messages.ts";
import { type Denial, type Finding, type HeaderEdit, type Report, StageFailure } from "../stage.ts";
import { encodedSize } from "../wire/codec.ts";
import { listSize } from "./envelope.ts";

const MAX_REASON_BYTES = 4 * 1024;
const MAX_FINDINGS = 32;
const MAX_FINDING_BYTES = 4 * 1024;
const MAX_METADATA_ENTRIES = 64;
const MAX_METADATA_BYTES = 32 * 1024;
const MAX_MUTATIONS = 64;
const MAX_MUTATION_BYTES = 64 * 1024;

/** Text of this form is an identifier. Anything else could be a quotation of the traffic. */
const IDENTIFIER = /^[a-z][a-z0-9_.]{0,63}$/;

type Diagnostics = wire.MiddlewareDiagnostics | null | undefined;

/** What may be logged of a service's diagnostics. Its `reason` and `metadata` never are. */
export function toReport(diagnostics: Diagnostics, service: string): Report {
  if (!diagnostics) return {};
  const problem = diagnosticsProblem(diagnostics);
  if (problem) throw new StageFailure(problem);
  return { reasonCode: diagnostics.reasonCode, findings: diagnostics.findings.map((item) => toFinding(item, service)) };
}

/** Faulty diagnostics are dropped. Were they a failure, `fail_open` would let through what the service refused. */
export function toDenial(diagnostics: Diagnostics, service: string): Denial {
  const flaw = diagnostics && diagnosticsProblem(diagnostics);
  if (flaw) return { action: "deny", reasonCode: diagnostics.reasonCode, flaw };
  return { action: "deny", ...toReport(diagnostics, service) };
}

function diagnosticsProblem({ reason, findings, metadata }: wire.MiddlewareDiagnostics): string | undefined {
  if (Buffer.byteLength(reason) > MAX_REASON_BYTES) return "response_reason_over_capacity";
  if (findings.length > MAX_FINDINGS) return "response_findings_over_capacity";
  if (findings.some((item) => encodedSize(wire.Finding, item) > MAX_FINDING_BYTES))
    return "response_finding_over_capacity";
  const entries = Object.entries(metadata);
  if (entries.length > MAX_METADATA_ENTRIES) return "response_metadata_count_over_capacity";
  const bytes = entries.reduce((sum, [key, value]) => sum + Buffer.byteLength(key) + Buffer.byteLength(value), 0);
  return bytes > MAX_METADATA_BYTES ? "response_metadata_bytes_over_capacity" : undefined;
}

function toFinding({ type, label, count, severity }: wire.Finding, service: string): Finding {
  return {
    type: IDENTIFIER.test(type) ? type : `${service}.finding`,
    label: IDENTIFIER.test(label) ? label : "External middleware finding",
    count,
    severity: severity === "low" || severity === "high" ? severity : "medium",
  };
}

const ACTIONS: Readonly<Record<number, "append" | "overwrite" | "skip">> = {
  [wire.ExistingHeaderAction.APPEND]: "append",
  [wire.ExistingHeaderAction.OVERWRITE]: "overwrite",
  [wire.ExistingHeaderAction.SKIP]: "skip",
};

/** Checks what only the wire can get wrong. Names and values are for the chain to judge. */
export function toEdits(mutations: readonly wire.HeaderMutation[]): HeaderEdit[] {
  if (mutations.length > MAX_MUTATIONS) throw new StageFailure("header_mutation_count_over_capacity");
  if (listSize(wire.HeaderMutation, mutations) > MAX_MUTATION_BYTES) {
    throw new StageFailure("header_mutation_bytes_over_capacity");
  }
  return mutations.map(({ write, remove }) => {
    if (remove) return { action: "remove", name: remove.name };
    if (!write) throw new StageFailure("header_mutation_empty");
    const action = ACTIONS[write.onExisting];
    if (action) return { action, name: write.name, value: Buffer.from(write.value).toString("latin1") };
    throw new StageFailure(`header_mutation_${write.onExisting === 0 ? "missing" : "invalid"}_existing_action`);
  });
}

/** protobufjs gives a plain empty array for a bytes field that was left out. */
export function toBuffer(bytes: Buffer): Buffer {
  return bytes.length > 0 ? bytes : Buffer.alloc(0);
}
