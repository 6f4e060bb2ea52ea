import { Counter, Gauge, Histogram, Registry } from "@prometheus-io/client";
import type { Notify } from "../http/notice.ts";
import { isFailure, type Refusal } from "../http/refusal.ts";
import type { Note, Trace, TraceObserver } from "../http/trace.ts";
import { obstacles, type ProxyStatus } from "./status.ts";

const SHORT_SECONDS = [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 5, 30];
const LONG_SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 600, 3600];
/** Names come from the operator's files, but reloads could bring new ones for ever. */
const MOST_NAMES = 128;

/** No label takes its value from an agent: each is from a closed set, or a name in the configuration. */
export class Metrics implements TraceObserver {
  readonly registry = new Registry();
  readonly #names = new Set<string>();

  readonly #decisions = this.#counter("decisions_total", "Decisions on traffic.", ["kind", "verdict", "cause"]);
  readonly #endings = this.#counter("endings_total", "How allowed traffic ended.", ["kind", "outcome", "cause"]);
  readonly #responses = this.#counter("responses_total", "Responses of origins, by class of status.", ["status"]);
  readonly #bytes = this.#counter("body_bytes_total", "Bytes relayed, counted when a stream ends.", ["direction"]);
  readonly #violations = this.#counter("violations_total", "Rules broken on endpoints that only audit.", []);
  readonly #stages = this.#counter("stage_outcomes_total", "Results of middleware stages.", [
    "stage",
    "operation",
    "outcome",
  ]);
  readonly #findings = this.#counter("findings_total", "Findings of middleware.", ["stage", "severity"]);
  readonly #unseen = this.#counter("uninspected_total", "Traffic that a selected stage did not see.", ["stage"]);
  readonly #credentials = this.#counter("credential_uses_total", "Secrets injected, signed with or scrubbed.", [
    "provider",
    "action",
  ]);
  readonly #reloads = this.#counter("reloads_total", "Reloads of the policy.", ["result"]);

  readonly #decisionTime = this.#histogram("decision_seconds", "Time to a decision.", ["kind"], SHORT_SECONDS);
  readonly #stageTime = this.#histogram(
    "stage_seconds",
    "Time in a middleware stage.",
    ["stage", "operation"],
    SHORT_SECONDS,
  );
  readonly #duration = this.#histogram("duration_seconds", "Whole life of allowed traffic.", ["kind"], LONG_SECONDS);
  readonly #open = this.#gauge("open_streams", "Traffic that was allowed and has not ended.", ["kind"]);

  constructor(status: () => ProxyStatus) {
    // A series that starts at zero lets `increase()` see its first step.
    for (const result of ["loaded", "rejected"]) this.#reloads.inc({ result }, 0);
    for (const kind of ["request", "websocket"]) {
      this.#decisions.inc({ kind, verdict: "denied", cause: "credential" }, 0);
    }
    for (const kind of ["request", "websocket", "tunnel"]) this.#open.set({ kind }, 0);

    this.#gauge("ready", "1 if /readyz answers 200.", [], (gauge) =>
      gauge.set(Number(obstacles(status()).length === 0)),
    );
    this.#gauge("audit_accepting", "0 while the audit log stops traffic.", [], (gauge) =>
      gauge.set(Number(status().auditAccepting)),
    );
    this.#gauge("connections", "Open connections of clients.", [], (gauge) => gauge.set(status().connections));
    this.#gauge("policy_stale", "1 if the last reload was rejected.", [], (gauge) =>
      gauge.set(Number(status().policy.rejected.length > 0)),
    );
    this.#gauge("service_up", "1 if a middleware service is reachable.", ["service"], (gauge) => {
      for (const { name, up } of status().services) gauge.set({ service: name }, Number(up));
    });
    this.#gauge("info", "The running version and policy.", ["version", "policy_hash"], (gauge) => {
      const { version, policy } = status();
      gauge.set({ version, policy_hash: policy.hash }, 1);
    });
    registerProcessMetrics(this.registry);
  }

  readonly notify: Notify = (notice) => {
    if (notice.kind === "policy_rejected") this.#reloads.inc({ result: "rejected" });
    if (notice.kind === "policy_loaded" && notice.reload) this.#reloads.inc({ result: "loaded" });
  };

  decided({ kind, refusal, milliseconds }: Trace): void {
    this.#decisions.inc({ kind, verdict: refusal ? sortOf(refusal) : "allowed", cause: refusal?.cause ?? "none" });
    this.#decisionTime.observe({ kind }, milliseconds / 1000);
    if (!refusal && kind !== "connect" && kind !== "lookup") this.#open.inc({ kind });
  }

  ended({ kind, refusal, status, bytesOut, bytesIn, milliseconds }: Trace): void {
    if (kind === "connect" || kind === "lookup") return;
    this.#open.dec({ kind });
    this.#endings.inc({ kind, outcome: refusal ? sortOf(refusal) : "completed", cause: refusal?.cause ?? "none" });
    this.#duration.observe({ kind }, milliseconds / 1000);
    if (status !== undefined) this.#responses.inc({ status: `${Math.floor(status / 100)}xx` });
    if (bytesOut > 0) this.#bytes.inc({ direction: "out" }, bytesOut);
    if (bytesIn > 0) this.#bytes.inc({ direction: "in" }, bytesIn);
  }

  noted(_trace: Trace, note: Note): void {
    switch (note.kind) {
      case "stage": {
        const labels = { stage: this.#name(note.entry), operation: note.operation };
        this.#stages.inc({ ...labels, outcome: note.outcome });
        return this.#stageTime.observe(labels, note.milliseconds / 1000);
      }
      case "finding":
        return this.#findings.inc({ stage: this.#name(note.entry), severity: note.severity }, note.count);
      case "coverage":
        return this.#unseen.inc({ stage: this.#name(note.entry) });
      case "credential":
        return this.#credentials.inc({ provider: this.#name(note.provider), action: note.action }, note.count);
      case "violation":
        return this.#violations.inc();
    }
  }

  #name(name: string): string {
    if (this.#names.size < MOST_NAMES) this.#names.add(name);
    return this.#names.has(name) ? name : "(other)";
  }

  #counter<Label extends string>(name: string, help: string, labelNames: Label[]): Counter<Label> {
    return new Counter({ name: `sallyport_${name}`, help, labelNames, registers: [this.registry] });
  }

  #histogram<Label extends string>(
    name: string,
    help: string,
    labelNames: Label[],
    buckets: number[],
  ): Histogram<Label> {
    return new Histogram({ name: `sallyport_${name}`, help, labelNames, buckets, registers: [this.registry] });
  }

  /** With `read`, the gauge is filled afresh at each scrape. */
  #gauge<Label extends string>(
    name: string,
    help: string,
    labelNames: Label[],
    read?: (gauge: Gauge<Label>) => void,
  ): Gauge<Label> {
    const collect = (): void => {
      if (!read) return;
      gauge.reset();
      read(gauge);
    };
    const gauge: Gauge<Label> = new Gauge({
      name: `sallyport_${name}`,
      help,
      labelNames,
      registers: [this.registry],
      collect,
    });
    return gauge;
  }
}

function sortOf(refusal: Refusal): "failed" | "denied" {
  return isFailure(refusal) ? "failed" : "denied";
}

// The library's default set starts monitors that cannot be stopped, and would outlive an embedded proxy.
function registerProcessMetrics(registry: Registry): void {
  const memory: Gauge = new Gauge({
    name: "process_resident_memory_bytes",
    help: "Resident memory.",
    registers: [registry],
    collect: () => memory.set(process.memoryUsage.rss()),
  });
  const cpu: Counter = new Counter({
    name: "process_cpu_seconds_total",
    help: "User and system CPU time.",
    registers: [registry],
    collect() {
      const { user, system } = process.cpuUsage();
      cpu.reset();
      cpu.inc((user + system) / 1e6);
    },
  });
}
