import type { Binding } from "./binding.ts";
import type { Credential } from "./credential.ts";
import type { Provider } from "./provider.ts";
import type { Slot } from "./slot.ts";

/** A credential in a running proxy. */
export interface Held {
  readonly provider: Provider;
  readonly credential: Credential;
  readonly slot: Slot;
  /** What an echo of it becomes. */
  readonly placeholder: string;
}

/** A held credential, with those of its bindings that reach one host and port. */
export interface Bound extends Held {
  readonly bindings: readonly Binding[];
}
