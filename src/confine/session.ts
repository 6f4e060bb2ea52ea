import { loadSettings, type ProxyOptions, type Settings } from "../config/settings.ts";
import { type Hooks, launch, type Proxy } from "../proxy/start.ts";
import { Diagnostics } from "./diagnostics.ts";
import { Summary } from "./summary.ts";
import { nameFor, newAuditFile } from "./workspace.ts";

/** What the user asked for. */
export interface Invocation {
  readonly command: readonly string[];
  readonly options: ProxyOptions;
  /** The command line that would extend this run's policy from that audit file. */
  readonly learnCommand: (auditFile: string) => string;
}

/** What a run has before its proxy starts, with or without confinement. */
export class Session {
  readonly settings: Settings & { readonly auditLog: string };
  readonly diagnostics = new Diagnostics();
  readonly #learnCommand: string;
  readonly #summary = new Summary();

  static async open({ options, learnCommand }: Invocation, workingDir: string): Promise<Session> {
    return new Session(await loadSettings(options), workingDir, learnCommand);
  }

  private constructor(settings: Settings, workingDir: string, learnCommand: Invocation["learnCommand"]) {
    this.settings = {
      ...settings,
      // Placeholders follow from the id, so one that leaks from a project is worth nothing in another.
      sandboxId: settings.sandboxId ?? nameFor(workingDir),
      auditLog: settings.auditLog ?? newAuditFile(settings.stateDir),
    };
    this.#learnCommand = learnCommand(this.settings.auditLog);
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
      for (const line of this.#summary.lines(settings.auditLog, this.#learnCommand)) diagnostics.log(line);
    }
  }
}
