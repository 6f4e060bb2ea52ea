import type { Limits } from "../http/limits.ts";

/** The flags of the command, as a program gives them. Each wins over its key in the settings file. */
export interface ProxyOptions {
  /** The settings file. Default: `sallyport.toml` in the user's config folder, if it is there. */
  readonly config?: string | undefined;
  /** Default: `policy.yaml` in the user's config folder, or else the bundled policy. */
  readonly policy?: string | undefined;
  /** `HOST:PORT`; port 0 picks one. Default: `127.0.0.1:3128`. */
  readonly listen?: string | undefined;
  readonly stateDir?: string | undefined;
  /** Default: standard output. */
  readonly auditLog?: string | undefined;
  readonly sandboxId?: string | undefined;
  /** `NAME=ADDRESS` pins. */
  readonly resolve?: readonly string[] | undefined;
  readonly upstreamCa?: readonly string[] | undefined;
  /** Bundled profile names, or paths of profile files. */
  readonly provider?: readonly string[] | undefined;
  readonly ignoreBinaries?: boolean | undefined;
  readonly admin?: string | undefined;
  readonly trustedClients?: readonly string[] | undefined;
  readonly upstreamProxy?: string | undefined;
  readonly upstreamNoProxy?: readonly string[] | undefined;
  readonly upstreamProxyAuthFile?: string | undefined;
  readonly upstreamProxyAuthAllowInsecure?: boolean | undefined;
  readonly upstreamProxyConnectByHostname?: boolean | undefined;
  readonly limits?: Partial<Limits> | undefined;
  /** Where secrets and the XDG folders are looked up. Default: `process.env`. */
  readonly env?: NodeJS.ProcessEnv | undefined;
}
