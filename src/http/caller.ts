/** The program that owns the client's end of a connection. */
export type Caller =
  | {
      readonly kind: "program";
      readonly pid: number;
      /** The real path of the executable. */
      readonly executable: string;
      /** The ancestors' executables, nearest first. */
      readonly ancestors: readonly string[];
    }
  /** It matches only the patterns that match every program. `reason` completes "... could not be identified: ". */
  | { readonly kind: "unknown"; readonly reason: string }
  /** The file at `path` is not the one that was first seen there. It matches nothing. */
  | { readonly kind: "changed"; readonly path: string };

/** Who is at the other end of a connection to the proxy. */
export interface Client {
  readonly address: string;
  readonly port: number;
  readonly sandboxId: string;
}

/** Why a caller is unidentified, where it will be so again next time. Any other reason is a mishap of one connection. */
export const LASTING = {
  platform: "only Linux tells who owns a connection",
  remote: "it is on another machine or in a container",
  hidden: "its process belongs to another user or container, or forbids inspection",
  unreadable: "its executable is unreadable",
  shared: "its socket is shared by",
} as const;

export function isLasting(reason: string): boolean {
  return Object.values(LASTING).some((start) => reason.startsWith(start));
}
