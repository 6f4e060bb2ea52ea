import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Lab } from "../lab/lab.ts";
import { launch } from "../lab/processes.ts";

/** Starts c-icap's echo service beside the load, until the run ends, and gives its URL. */
export async function startIcap(lab: Lab): Promise<string> {
  const dir = lab.folder();
  const port = lab.freePort();
  const file = join(dir, "c-icap.conf");
  writeFileSync(
    file,
    `
    Port 127.0.0.1:${port}
    PidFile ${dir}/pid
    CommandsSocket ${dir}/control
    ServerLog ${dir}/server.log
    TmpDir ${dir}
    ServerName localhost
    StartServers 1
    MaxServers 1
    ThreadsPerChild 64
    MaxSpareThreads 64
    MaxKeepAliveRequests -1
    Service echo srv_echo.so
    `,
  );
  await launch(["stdbuf", "-oL", "c-icap", "-N", "-D", "-d", "2", "-f", file], /echo/, { dir });
  return `icap://127.0.0.1:${port}/echo`;
}
