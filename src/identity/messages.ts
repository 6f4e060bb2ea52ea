export interface SocketAddress {
  readonly address: string;
  readonly port: number;
}

/** From the proxy's thread to the worker: who holds the client's end of this connection? */
export interface Question {
  readonly id: number;
  readonly client: SocketAddress;
  readonly server: SocketAddress;
}

export interface Executable {
  readonly path: string;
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

/** Where callers are looked for. */
export interface Scope {
  /** A sandbox's first process: callers are its descendants, in its network namespace. Without it, any process. */
  readonly rootPid?: number;
}
