import { readdirSync, readFileSync } from "node:fs";

/** Empty if the process or thread has ended since it was listed. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "latin1");
  } catch {
    return "";
  }
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

/** A process and all its descendants, each with the text of its status file. */
function tree(root: number): { pid: number; status: string }[] {
  const all = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((name) => ({ pid: Number(name), status: readProc(`${name}/status`) }));
  const found = all.filter(({ pid }) => pid === root);
  if (found.length === 0) throw new Error("the proxy has exited");
  for (const { pid } of found) found.push(...all.filter(({ status }) => field(status, "PPid") === pid));
  return found;
}

function field(status: string, name: string): number {
  return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0);
}

/** User and kernel time of every thread in a process tree. The scheduler counts it in nanoseconds. */
export function cpuSeconds(root: number): number {
  const threads = tree(root).flatMap(({ pid }) => readdirSync(`/proc/${pid}/task`).map((id) => `${pid}/task/${id}`));
  return sum(threads.map((thread) => Number(readProc(`${thread}/schedstat`).split(" ")[0]))) / 1e9;
}

/** The resident memory of a process tree in MB, now and at its highest. */
export function memory(root: number): { resident: number; peak: number } {
  const processes = tree(root);
  const megabytes = (name: string) => (sum(processes.map(({ status }) => field(status, name))) * 1024) / 1e6;
  return { resident: megabytes("VmRSS"), peak: megabytes("VmHWM") };
}
