import type { Command } from "commander";
import { defaultStateDir } from "../config/folders.ts";
import type { ProxyOptions, Settings } from "../config/settings.ts";
import { formatAuthority } from "../http/authority.ts";
import type { Proxy } from "../proxy/proxy.ts";
import { addProxyFlags } from "./flags.ts";
import { ownCommand, shellQuote } from "./shell.ts";

/** Under npm, one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 250;

export function register(program: Command): void {
  addProxyFlags(program.command("serve"))
    .summary("run the proxy")
    .description(
      "Run the proxy until SIGINT or SIGTERM. The policy reloads when its file changes, and on SIGHUP. " +
        "Audit events go to standard output unless --audit-log is given.",
    )
    .action(serve);
}

async function serve(options: ProxyOptions): Promise<void> {
  const [{ loadSettings }, { launch }, { describeFault }] = await Promise.all([
    import("../config/settings.ts"),
    import("../proxy/start.ts"),
    import("../proxy/observers.ts"),
  ]);
  const settings = await loadSettings(options);
  // Whoever reads the diagnostics may go away, and the proxy must outlive them.
  process.stderr.on("error", () => {});
  const proxy = await launch(settings, {});

  const hurry = new AbortController();
  let stoppingSince: number | undefined;
  const stop = (status: number): void => {
    if (stoppingSince !== undefined) return performance.now() - stoppingSince > ECHO_MS ? hurry.abort() : undefined;
    stoppingSince = performance.now();
    void proxy.close(hurry.signal).finally(() => process.exit(status));
  };
  process.on("SIGINT", () => stop(0)).on("SIGTERM", () => stop(0));
  process.on("SIGHUP", () => void proxy.reload());
  // The proxy's state is unknown now, so it lets nothing more through, but still completes the audit log.
  process.on("uncaughtException", (error) => {
    console.error(describeFault(error).join("\n"));
    hurry.abort();
    stop(1);
  });

  console.error(greeting(proxy, settings));
}

function greeting(proxy: Proxy, settings: Settings): string {
  const stateFlag =
    settings.stateDir === defaultStateDir(settings.env) ? "" : ` --state-dir ${shellQuote(settings.stateDir)}`;
  const policy = settings.policyIsBundled
    ? "the bundled default (read-only GitHub and example.com); use your own with --policy FILE"
    : settings.policyFile;
  return [
    `listening on ${formatAuthority({ host: proxy.address, port: proxy.port })}`,
    `policy: ${policy}`,
    ...(proxy.admin ? [`console: ${proxy.admin.consoleUrl}`] : []),
    "",
    "To send a shell's traffic through it, run this there:",
    `  eval "$(${ownCommand()} env${stateFlag})"`,
    "",
  ].join("\n");
}
