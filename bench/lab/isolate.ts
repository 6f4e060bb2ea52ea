import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { API_HOST, LOAD_CORE, OPEN_HOST } from "./names.ts";

const NAMESPACES = ["--map-root-user", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"];

// The second user namespace gives up root, as which Squid refuses to run.
const SET_UP = `
  set -e
  ip link set lo up
  mount --bind "$BENCH_DIR/hosts" /etc/hosts
  mount -t tmpfs none /dev/shm
  ulimit -n "$(ulimit -Hn)"
  unshare --map-user=1000 --map-group=1000 taskset -c ${LOAD_CORE} "$@"
`;

/**
 * Runs this program again in namespaces that have only loopback, so that no peer can reach anything else and no
 * process outlives the run. There it returns a scratch folder; outside, it exits with the run's status.
 * `hosts` are further names for the hosts file.
 */
export async function isolate(hosts: readonly string[] = []): Promise<string> {
  if (process.env.BENCH_DIR) return process.env.BENCH_DIR;
  if (process.platform !== "linux" || availableParallelism() < 2) throw new Error("this needs Linux and two cores");

  const dir = await mkdtemp(join(tmpdir(), "sallyport-bench-"));
  const names = ["localhost", API_HOST, OPEN_HOST, ...hosts];
  await writeFile(join(dir, "hosts"), names.map((name) => `127.0.0.1 ${name}\n`).join(""));

  const command = [process.execPath, ...process.argv.slice(1)];
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin`, BENCH_DIR: dir };
  const child = spawn("unshare", [...NAMESPACES, "sh", "-c", SET_UP, "sh", ...command], { env, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill("SIGKILL"));
  const [status] = await once(child, "exit");
  await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  process.exit(status ?? 1);
}
