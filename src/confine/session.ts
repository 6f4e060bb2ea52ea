import { ownCommand, shellQuote } from "../cli/shell.ts";
import { loadSettings, type ProxyOptions, type Settings } from "../config/settings.ts";
import { type Hooks, launch, type Proxy } from "../proxy/start.ts";
import { Diagnostics } from "./diagnostics.ts";
import { Summary } from "./summary.ts";
import { nameFor, newAuditFile } from "./workspace.ts";

/** What a run has before its proxy starts, with or without confinement. */
export class Session {
  readonly settings: Settings & { readonly auditLog: string };
  readonly diagnostics = new Diagnostics();
  readonly #options: ProxyOptions;
  readonly #summary = new Summary();

  static async open(options: ProxyOptions, workingDir: string): Promise<Session> {
    return new Session(options, await loadSettings(options), workingDir);
  }

  private constructor(options: ProxyOptions, settings: Settings, workingDir: string) {
    this.#options = options;
    this.settings = {
      ...settings,
      // Placeholders follow from the id, so one that leaks from a project is worth nothing in another.
      sandboxId: settings.sandboxId ?? nameFor(workingDir),
      auditLog: settings.auditLog ?? newAuditFile(settings.stateDir),
    };
  }

  /** Starts the proxy for as long as `work` takes, and then says what it refused. */
  async withProxy(hooks: Hooks, work: (proxy: Proxy) => Promise<number>): Promise<number> {
    const { settings, diagnostics } = this;
    const proxy = await launch(settings, { ...hooks, observer: this.#summary, log: diagnostics.log });
    if (proxy.admin) diagnostics.log(`sallyport: the console is at ${proxy.admin.consoleUrl}`);
    diagnostics.hold();
    try {
      return await work(proxy);
    } finally {
      await proxy.close();
      diagnostics.release();
      for (const line of this.#summary.lines(settings.auditLog, this.#learnCommand())) diagnostics.log(line);
    }
  }

  #learnCommand(): string {
    const { config, policy, provider = [], ignoreBinaries } = this.#options;
    const words = [
      ["learn", this.settings.auditLog],
      config === undefined ? [] : ["--config", config],
      policy === undefined ? [] : ["--policy", policy],
      provider.flatMap((profile) => ["--provider", profile]),
      ignoreBinaries ? ["--ignore-binaries"] : [],
      ["--write"],
    ].flat();
    return [ownCommand(), ...words.map(shellQuote)].join(" ");
  }
}
