// The parts of OCSF 1.8.0 that the proxy uses. Each constant carries its own JSON, made once.
import { members } from "./text.ts";

export const OCSF_VERSION = "1.8.0";

const CLASSES = {
  EVENT: { uid: 0, name: "Base Event", category: "Uncategorized" },
  FINDING: { uid: 2004, name: "Detection Finding", category: "Findings" },
  NET: { uid: 4001, name: "Network Activity", category: "Network Activity" },
  HTTP: { uid: 4002, name: "HTTP Activity", category: "Network Activity" },
  CONFIG: { uid: 5019, name: "Device Config State Change", category: "Discovery" },
  LIFECYCLE: { uid: 6002, name: "Application Lifecycle", category: "Application Activity" },
} as const;

/** A class and an activity. */
export interface EventType {
  readonly family: keyof typeof CLASSES;
  readonly activity: string;
  readonly json: string;
}

function eventType(family: EventType["family"], id: number, activity: string): EventType {
  const { uid, name, category } = CLASSES[family];
  const json = members({
    class_uid: uid,
    class_name: name,
    category_uid: Math.floor(uid / 1000),
    category_name: category,
    activity_id: id,
    activity_name: activity,
    type_uid: uid * 100 + id,
    type_name: `${name}: ${id === 99 ? "Other" : activity}`,
  });
  return { family, activity, json };
}

export const TYPE = {
  open: eventType("NET", 1, "Open"),
  close: eventType("NET", 2, "Close"),
  reset: eventType("NET", 3, "Reset"),
  fail: eventType("NET", 4, "Fail"),
  refuse: eventType("NET", 5, "Refuse"),
  traffic: eventType("NET", 6, "Traffic"),
  listen: eventType("NET", 7, "Listen"),
  lookup: eventType("NET", 99, "Lookup"),
  otherMethod: eventType("HTTP", 99, "Other"),
  finding: eventType("FINDING", 1, "Create"),
  config: eventType("CONFIG", 1, "Log"),
  start: eventType("LIFECYCLE", 3, "Start"),
  stop: eventType("LIFECYCLE", 4, "Stop"),
  base: eventType("EVENT", 99, "Other"),
} as const;

/** The only methods that the schema admits, in the order of their activity ids. */
export const HTTP_TYPES: ReadonlyMap<string, EventType> = new Map(
  ["Connect", "Delete", "Get", "Head", "Options", "Post", "Put", "Trace", "Patch"].map((activity, index) => [
    activity.toUpperCase(),
    eventType("HTTP", index + 1, activity),
  ]),
);

const SEVERITY = { Informational: 1, Low: 2, Medium: 3, High: 4 } as const;
const STATUS = { Success: 1, Failure: 2 } as const;
const ACTION = { Allowed: 1, Denied: 2, Observed: 3, Modified: 4 } as const;
const DISPOSITION = { Allowed: 1, Blocked: 2, Logged: 17, Error: 27 } as const;

interface Verdict {
  readonly severity: keyof typeof SEVERITY;
  readonly status?: keyof typeof STATUS;
  readonly action?: keyof typeof ACTION;
  readonly disposition?: keyof typeof DISPOSITION;
}

/** How much an event matters, and what the proxy did. */
export interface Outcome extends Verdict {
  readonly json: string;
}

function outcome(verdict: Verdict): Outcome {
  const { severity, status, action, disposition } = verdict;
  const json = members({
    severity_id: SEVERITY[severity],
    severity,
    status_id: status && STATUS[status],
    status,
    action_id: action && ACTION[action],
    action,
    disposition_id: disposition && DISPOSITION[disposition],
    disposition,
  });
  return { ...verdict, json };
}

export const OUTCOME = {
  allowed: outcome({ severity: "Informational", status: "Success", action: "Allowed", disposition: "Allowed" }),
  modified: outcome({ severity: "Informational", status: "Success", action: "Modified", disposition: "Allowed" }),
  scrubbed: outcome({ severity: "Medium", status: "Success", action: "Modified", disposition: "Allowed" }),
  observed: outcome({ severity: "Medium", status: "Success", action: "Observed", disposition: "Logged" }),
  denied: outcome({ severity: "Medium", status: "Failure", action: "Denied", disposition: "Blocked" }),
  deniedHigh: outcome({ severity: "High", status: "Failure", action: "Denied", disposition: "Blocked" }),
  // Nobody decided a failure, so it has no action.
  failed: outcome({ severity: "Low", status: "Failure", disposition: "Error" }),
  broken: outcome({ severity: "Medium", status: "Failure", disposition: "Error" }),
  success: outcome({ severity: "Informational", status: "Success" }),
  degraded: outcome({ severity: "Medium", status: "Failure" }),
  critical: outcome({ severity: "High", status: "Failure" }),
  // In a finding, `status` is the state of its triage, which is not the proxy's to set.
  low: outcome({ severity: "Low" }),
  medium: outcome({ severity: "Medium" }),
  high: outcome({ severity: "High" }),
  alert: outcome({ severity: "High", action: "Denied", disposition: "Blocked" }),
} as const;
