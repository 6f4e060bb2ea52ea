import type { Bindings } from "../credentials/vault.ts";
import type { Chains } from "../middleware/chain.ts";
import type { Policy } from "../policy/policy.ts";

/** Everything that decides a request. It never changes: a reload makes a new one. */
export interface Snapshot {
  readonly policy: Policy;
  readonly chains: Chains;
  readonly bindings: Bindings;
}
