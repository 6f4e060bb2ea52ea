import type { Socket } from "node:net";
import type { Providers } from "../credentials/providers.ts";
import type { Authority } from "../http/authority.ts";
import type { Notify } from "../http/notice.ts";
import type { TraceObserver } from "../http/trace.ts";
import type { Identifier } from "../identity/identifier.ts";
import type { Middleware } from "../middleware/stage.ts";
import type { Policy } from "../policy/policy.ts";
import type { Problem } from "../source/problem.ts";
import type { Network } from "../upstream/network.ts";
import type { View } from "./access.ts";

/** What only a program can give the proxy. */
export interface Hooks {
  /** Middleware that runs in this process as trusted code, by the name that policy entries use for it. */
  readonly middleware?: Record<string, Middleware> | undefined;
  /** Sees every decision, as the audit log does. */
  readonly observer?: TraceObserver | undefined;
  readonly notify?: Notify | undefined;
  /** Takes diagnostics, a line at a time. Default: standard error. */
  readonly log?: ((line: string) => void) | undefined;
  /** Replaces name resolution and dialling. */
  readonly network?: Network | undefined;
  /** Opens no listener: connections come only through `accept`. */
  readonly unbound?: boolean | undefined;
  /** Never reloads the policy. */
  readonly frozen?: boolean | undefined;
}

export interface Proxy extends AsyncDisposable {
  readonly address: string;
  readonly port: number;
  /** Without the client token, which `environment` adds where one is needed. */
  readonly url: string;
  /** The folder with the CA certificate and the other files that agents and services may see. */
  readonly publicDir: string;
  readonly sandboxId: string;
  readonly admin: { readonly url: string; readonly consoleUrl: string } | undefined;
  readonly identifier: Identifier;
  readonly providers: Providers;
  /** The policy in force. */
  readonly policy: Policy;

  /** The variables to give an agent: proxy, trust and placeholders, and never a provider's secret. */
  environment(view?: View): Record<string, string>;
  /** Reads the policy again and reopens the audit log. Resolves to the errors for which the policy was refused. */
  reload(): Promise<readonly Problem[]>;
  onReload(listener: () => void): void;
  /** Serves a connection accepted elsewhere, with no token. With `captured`, its client dialled that place directly. */
  accept(socket: Socket, captured?: Authority): void;
  /** The ports on which the policy could allow a name. If there are none, the question is audited as a refusal. */
  lookup(host: string): number[];
  /** Stops, giving open requests until the shutdown timeout, or until `hurry`, to finish. */
  close(hurry?: AbortSignal): Promise<void>;
}
