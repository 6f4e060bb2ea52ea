/** From the proxy's thread to the worker: who holds the client's end of this connection? */
export interface Question {
  readonly id: number;
  /** The client's local and remote address, as each table in /proc/net would list them. */
  readonly keys: Readonly<Record<"tcp" | "tcp6", string | undefined>>;
}

export interface Executable {
  readonly path: string;
  /** Changes whenever the file's content may have. */
  readonly version: string;
  /** SHA-256. */
  readonly digest: string;
}

export type Finding =
  | {
      readonly kind: "owner";
      readonly pid: number;
      readonly executable: Executable;
      readonly ancestors: readonly Executable[];
    }
  | { readonly kind: "unknown"; readonly reason: string };

export interface Answer {
  readonly id: number;
  readonly finding: Finding;
}

export interface WorkerData {
  readonly scope: Scope;
  /** What earlier workers have hashed. */
  readonly hashed: readonly Executable[];
}

/** Where callers are looked for. */
export interface Scope {
  /** A sandbox's first process: callers are its descendants, in its network namespace. Without it, any process. */
  readonly rootPid?: number;
}
