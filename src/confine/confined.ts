import { delimiter, isAbsolute, resolve } from "node:path";
import { printable } from "../audit/text.ts";
import { defaultConfigDir, defaultStateDir } from "../config/folders.ts";
import { loadProviders } from "../credentials/providers.ts";
import { ProblemsError } from "../source/problem.ts";
import { StateFolder } from "../state/folder.ts";
import { commandEnvironment, confineEnvironment } from "./environment.ts";
import { openGateway, PROXY_URL } from "./gateway.ts";
import { reviewGit } from "./git-review.ts";
import { guardLayout } from "./guard.ts";
import type { HostTools } from "./host-tools.ts";
import { type Inputs, inputsOf } from "./inputs.ts";
import { type Layout, planLayout, PUBLIC_DIR } from "./layout.ts";
import type { NetworkNamespace } from "./network.ts";
import { findProgram, follow, searchFolders, statOf } from "./paths.ts";
import type { Places } from "./places.ts";
import { Sandbox, type SandboxOptions } from "./sandbox.ts";
import { type Invocation, Session } from "./session.ts";
import { type Approve, confirmChanges } from "./trust.ts";
import { openPrivateHome } from "./workspace.ts";

export interface ConfinedRun extends Invocation {
  /** Variables to pass although they look like secrets. */
  readonly passed: readonly string[];
  readonly approve: Approve;
  readonly places: Places;
  readonly tools: HostTools;
  readonly network: NetworkNamespace;
}

/** Runs the command with the proxy as its only way out, and gives its exit status. */
export async function runConfined(run: ConfinedRun): Promise<number> {
  const { command, places, tools, network } = run;
  const trustedFolders = places.trustedFolders(process.env.PATH);
  const env = { ...process.env, PATH: trustedFolders.join(delimiter) };
  const session = await Session.open({ ...run, options: { ...run.options, env } }, places.workingDir);
  const { settings } = session;
  const warn = (message: string): void => session.diagnostics.log(`sallyport: ${printable(message)}`);

  // Before the proxy starts, because starting runs the commands that these files name.
  const inputs = await reviewInputs(settings, run);
  const git = findProgram("git", trustedFolders);
  const frozen = places.controls(settings.policyFile);

  return session.withProxy({ unbound: true, frozen }, async (proxy) => {
    const layout = planLayout({
      places,
      tools,
      inputs,
      searchPath: process.env.PATH,
      program: programOf(command),
      privateHome: openPrivateHome(settings.stateDir, places.workingDir, git),
      publicDir: proxy.publicDir,
      auditFile: settings.auditLog,
      stateDirs: [settings.stateDir, defaultStateDir(process.env)],
      configDir: defaultConfigDir(process.env),
    });
    const agent = { ...proxy.environment({ proxyUrl: PROXY_URL, caDir: PUBLIC_DIR }), HOME: places.home };
    const { variables, withheld } = confineEnvironment(
      commandEnvironment({ inherited: process.env, agent, secretNames: proxy.providers.sources.variables }),
      [...run.passed, ...Object.keys(agent)],
    );

    const finishReview = reviewGit(places.writable, git);
    const closeGateway = await openGateway(network, proxy, warn);
    try {
      const status = await supervise(layout, network, warn, {
        tools,
        helperPid: await network.ready,
        view: layout.view,
        workingDir: places.workingDir,
        environment: variables,
        command,
        beforeStart: (rootPid) => proxy.identifier.confine({ rootPid }),
      });
      if (status !== 0 && status < 128) for (const hint of failureHints(command, layout, withheld)) warn(hint);
      return status;
    } finally {
      closeGateway();
      for (const warning of finishReview()) warn(warning);
    }
  });
}

async function reviewInputs(settings: Session["settings"], { places, approve }: ConfinedRun): Promise<Inputs> {
  const { providers, problems } = await loadProviders(settings.providers);
  if (!providers) throw new ProblemsError(problems);
  const inputs = inputsOf(settings, providers.sources);

  // These have no last copy to compare with, and a link could be turned to any file of the user's.
  places.refuseLinks([...inputs.secrets, settings.auditLog, settings.stateDir]);
  await confirmChanges(inputs.controls, places, await StateFolder.open(settings.stateDir), approve);
  return inputs;
}

/** Runs the sandbox, and ends it if anything that it relies on is lost. */
async function supervise(
  layout: Layout,
  network: NetworkNamespace,
  warn: (message: string) => void,
  options: SandboxOptions,
): Promise<number> {
  let failure: string | undefined;
  const abort = (reason: string): void => {
    failure ??= reason;
    sandbox.kill();
  };
  const stopGuarding = guardLayout(layout, { protect: (path) => sandbox.protect(path), abort, warn });
  const sandbox = new Sandbox(options);
  network.lost.catch((error: Error) => abort(error.message));

  const status = await sandbox.wait().finally(stopGuarding);
  if (failure !== undefined) throw new Error(`the command was stopped, because ${printable(failure)}`);
  return status;
}

function programOf([name = ""]: readonly string[]): string | undefined {
  return name.includes("/") ? resolve(name) : findProgram(name, searchFolders(process.env.PATH));
}

/** What confinement took away that could explain a failure. */
function failureHints([, ...words]: readonly string[], { view }: Layout, withheld: readonly string[]): string[] {
  const unseen = words.find(
    (word) => (isAbsolute(word) || word.startsWith("../")) && statOf(word) && view.lacks(follow(word).real),
  );
  return [
    ...(unseen ? [`${unseen} is not there inside; --read or --write shows it`] : []),
    ...(withheld.length > 0
      ? [`withheld as likely secrets: ${withheld.join(", ")}; use a provider, or --env NAME`]
      : []),
  ];
}
