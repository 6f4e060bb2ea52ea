// Events about the proxy itself.
import { formatAuthority } from "../http/authority.ts";
import type { Notice } from "../http/notice.ts";
import type { AuditEvent } from "./event.ts";
import { OUTCOME, type Outcome, TYPE } from "./ocsf.ts";

/** The schema's `state_id`. Each event gives its own label. */
const DISABLED = 1;
const ENABLED = 2;

/** A file of garbage can have a problem on every line. */
const MOST_PROBLEMS = 20;

function config(
  outcome: Outcome,
  state: AuditEvent["state"],
  message: string,
  unmapped: Record<string, unknown>,
): AuditEvent {
  return { code: "config", type: TYPE.config, outcome, state, message, unmapped };
}

export function noticeEvent(notice: Notice): AuditEvent {
  switch (notice.kind) {
    case "started":
      return { code: "lifecycle", type: TYPE.start, outcome: OUTCOME.success, message: "Sallyport started" };
    case "stopped":
      return { code: "lifecycle", type: TYPE.stop, outcome: OUTCOME.success, message: "Sallyport stopped" };
    case "listening":
      return {
        code: "lifecycle",
        type: TYPE.listen,
        outcome: OUTCOME.success,
        message: `Listening on ${formatAuthority({ host: notice.address, port: notice.port })}`,
        attributes: { dst_endpoint: { ip: notice.address, port: notice.port } },
      };
    case "policy_loaded":
      return config(OUTCOME.success, { id: ENABLED, label: "loaded" }, `Policy ${notice.reload ? "re" : ""}loaded`, {
        policy_file: notice.file,
        policy_hash: notice.hash,
      });
    case "policy_rejected":
      return config(
        OUTCOME.critical,
        { id: ENABLED, label: "retained_last_valid" },
        "Policy rejected; the last valid one stays in force",
        { policy_file: notice.file, validation_error: notice.problems.slice(0, MOST_PROBLEMS).join("\n") },
      );
    case "service":
      return config(
        notice.up ? OUTCOME.success : OUTCOME.degraded,
        notice.up ? { id: ENABLED, label: "up" } : { id: DISABLED, label: "down" },
        `Middleware service ${notice.name} is ${notice.up ? "up" : "down"}`,
        { service: notice.name },
      );
    case "credential": {
      const usable = notice.state !== "unavailable";
      return config(
        usable ? OUTCOME.success : OUTCOME.critical,
        { id: usable ? ENABLED : DISABLED, label: notice.state },
        `Credential of provider ${notice.provider} ${notice.state}`,
        { provider: notice.provider, detail: notice.detail },
      );
    }
    case "warning":
      return { code: "warning", type: TYPE.base, outcome: OUTCOME.low, message: notice.message };
  }
}

export function lostEvent(count: number): AuditEvent {
  return {
    code: "lost",
    type: TYPE.base,
    outcome: OUTCOME.critical,
    message: `${count} events from inside open streams were not kept while the audit log could not be written`,
    attributes: { count },
  };
}
