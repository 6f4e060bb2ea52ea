import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { processStatus } from "./processes.ts";

/** Signals that are meant for the command. Handling SIGUSR1 also keeps Node from opening its debugger. */
export const RELAYED = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"] as const;

/** What a terminal sends to every process of its foreground job. */
export const FROM_KEYBOARD: readonly NodeJS.Signals[] = ["SIGINT", "SIGQUIT"];

/**
 * With a terminal, the command is part of the same job as the proxy, so keys, resizes and job control reach it from the
 * kernel. Without one it gets a session of its own, from which it cannot signal whatever started the run.
 */
export function sharesTerminal(): boolean {
  return [0, 1, 2].some((descriptor) => isatty(descriptor));
}

/** For the rest of the process's life, since a late Ctrl-C should not cost the summary and the end of the audit log. */
export function relaySignals(deliver: (signal: NodeJS.Signals) => void): void {
  const isShared = sharesTerminal();
  for (const signal of RELAYED) {
    process.on(signal, () => {
      const hasItAlready =
        isShared && FROM_KEYBOARD.includes(signal) && processStatus(process.pid)?.foreground !== false;
      if (!hasItAlready) deliver(signal);
    });
  }
}

/** To a process, or with a negative id to a group, that may have ended meanwhile. */
export function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // Its exit is on its way to us.
  }
}

/** As a shell reports it. */
export async function exitStatus(child: ChildProcess): Promise<number> {
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}
