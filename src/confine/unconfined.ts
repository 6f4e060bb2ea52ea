import { spawn } from "node:child_process";
import { errorCode } from "../state/atomic.ts";
import { commandEnvironment } from "./environment.ts";
import { type Invocation, Session } from "./session.ts";
import { exitStatus, relaySignals } from "./signals.ts";

/** Runs the command with the proxy's variables and nothing more, and gives its exit status. */
export async function runUnconfined(run: Invocation): Promise<number> {
  const [program = "", ...words] = run.command;
  const session = await Session.open({ ...run, options: { listen: "127.0.0.1:0", ...run.options } }, process.cwd());
  const { log } = session.diagnostics;
  log("sallyport: not confined: the command can go round the proxy and read its keys and secrets");

  return session.withProxy({}, async (proxy) => {
    const secretNames = proxy.providers.sources.variables;
    const env = commandEnvironment({ inherited: process.env, agent: proxy.environment(), secretNames });
    const child = spawn(program, words, { env, stdio: "inherit" });
    relaySignals((signal) => child.kill(signal));
    try {
      return await exitStatus(child);
    } catch (error) {
      log(`sallyport: cannot run ${program} (${errorCode(error)})`);
      return errorCode(error) === "ENOENT" ? 127 : 126;
    }
  });
}
