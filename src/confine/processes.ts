import { closeSync, readdirSync, readFileSync } from "node:fs";

const CLOSE_ON_EXEC = 0o2000000;

export interface ProcessStatus {
  readonly stopped: boolean;
  /** It has exited, and its parent has not yet asked. */
  readonly zombie: boolean;
  readonly parent: number;
  /** Whether its job has the terminal. */
  readonly foreground: boolean;
}

/** Undefined once the process has gone, and where there is no `/proc`. */
export function processStatus(pid: number): ProcessStatus | undefined {
  const stat = readProc(`${pid}/stat`);
  if (!stat) return undefined;
  const [state, parent, group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return {
    stopped: state === "T",
    zombie: state === "Z",
    parent: Number(parent),
    foreground: group === foregroundGroup,
  };
}

/** The host's id of a sandbox's command, which inside is process 2. Orphans are the first process's children too. */
export function commandUnder(initPid: number): number | undefined {
  return readdirSync("/proc")
    .map(Number)
    .find((pid) => processStatus(pid)?.parent === initPid && /^NSpid:.*\t2$/m.test(readProc(`${pid}/status`)));
}

/** Whatever started us may have left a socket or folder open. Node keeps only the low-numbered ones from its children. */
export function closeInherited(): void {
  for (const descriptor of readdirSync("/proc/self/fd").map(Number)) {
    const flags = /^flags:\s*(\d+)$/m.exec(readProc(`self/fdinfo/${descriptor}`))?.[1];
    if (descriptor > 2 && flags && !(Number.parseInt(flags, 8) & CLOSE_ON_EXEC)) closeSync(descriptor);
  }
}

function readProc(name: string): string {
  try {
    return readFileSync(`/proc/${name}`, "latin1");
  } catch {
    return "";
  }
}
