/** Something that happened to the proxy itself, rather than to one request. It becomes an audit event. */
export type Notice =
  | { readonly kind: "started" | "stopped" }
  | { readonly kind: "listening"; readonly address: string; readonly port: number }
  | { readonly kind: "policy_loaded"; readonly file: string; readonly hash: string; readonly reload: boolean }
  | { readonly kind: "policy_rejected"; readonly file: string; readonly problems: readonly string[] }
  | { readonly kind: "service"; readonly name: string; readonly up: boolean }
  | {
      readonly kind: "credential";
      readonly provider: string;
      readonly state: "loaded" | "changed" | "refreshed" | "unavailable";
      readonly detail?: string;
    }
  | { readonly kind: "warning"; readonly message: string };

export type Notify = (notice: Notice) => void;
