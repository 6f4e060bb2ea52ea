import type { Lifetime } from "../../http/lifetime.ts";
import type { Limits } from "../../http/limits.ts";
import type { Refusal } from "../../http/refusal.ts";
import type { Operation, StageName, Trace } from "../../http/trace.ts";
import type { Binding, Dialect, StageFactory } from "../stage.ts";
import type { Budget } from "./budget.ts";

/** One policy entry's place in the chain of one operation. */
export interface Link extends StageName, Binding {
  readonly operation: Operation;
  readonly dialect: Dialect;
  readonly failOpen: boolean;
  readonly create: StageFactory;
}

export interface Exchange {
  readonly trace: Trace;
  readonly lifetime: Lifetime;
  /** Body-aware policy, which must judge a body again whenever a stage has changed it. */
  readonly recheck?: { limit: number; tooLarge(): Refusal; judge(bytes: Buffer): Refusal | undefined } | undefined;
}

/** What the stages working on one message, or one direction of a WebSocket, share. */
export interface Scope {
  readonly exchange: Exchange;
  readonly limits: Limits;
  readonly budget: Budget;
  /** How much longer they may take in all. Only waiting for a stage counts, never waiting for the sender. */
  remainingMs: number;
  /** The body comes straight from an uploading client, so a pause in it is the client's and no earlier stage's. */
  fromClient?: boolean;
}
