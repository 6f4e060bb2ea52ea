/** What the admin listener may know about the running proxy. */
export interface ProxyStatus {
  readonly version: string;
  readonly sandboxId: string;
  /** False while the proxy is shedding connections or stopping. */
  readonly listening: boolean;
  readonly auditAccepting: boolean;
  readonly connections: number;
  readonly policy: {
    readonly file: string;
    readonly hash: string;
    readonly loadedAt: number;
    readonly endpoints: number;
    /** The problems of the last reload, if it failed. */
    readonly rejected: readonly string[];
  };
  readonly services: readonly {
    readonly name: string;
    readonly endpoint: string;
    readonly up: boolean;
    /** A `fail_closed` entry uses it, so traffic is refused while it is down. */
    readonly required: boolean;
  }[];
}

/** Why the proxy itself can serve nothing. Empty when it is healthy. */
export function faults(status: ProxyStatus): string[] {
  const found: string[] = [];
  if (!status.listening) found.push("the listener is not taking connections");
  if (!status.auditAccepting) found.push("the audit log cannot be written");
  return found;
}

/** Why the proxy cannot serve all that its policy allows. Empty when it is ready. */
export function obstacles(status: ProxyStatus): string[] {
  const missing = status.services.filter(({ required, up }) => required && !up);
  return [...faults(status), ...missing.map(({ name }) => `the required middleware service ${name} is down`)];
}
