import { execFileSync } from "node:child_process";
import { appendFileSync, copyFileSync, realpathSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { curl } from "../support/client.ts";
import { tempDir } from "../support/files.ts";
import { startOrigin } from "../support/origin.ts";
import { exec, startCommand } from "../support/proxy.ts";
import { findTool, needs } from "../support/tools.ts";

const real = (tool) => realpathSync(findTool(tool));

async function start(paths, args = []) {
  const origin = await startOrigin();
  const endpoints = [{ host: "api.example", port: origin.port, protocol: "rest", access: "read-only" }];
  const policy = { version: 1, network_policies: { api: { endpoints, binaries: paths.map((path) => ({ path })) } } };
  const proxy = await startCommand({ policy, hosts: ["api.example"], args });
  return { origin, proxy, target: `https://api.example:${origin.port}/`, env: await proxy.environment() };
}

describe.runIf(process.platform === "linux" && needs("curl", "python3", "bash"))("binaries", () => {
  // `python3` may be a launcher script.
  const python = () =>
    realpathSync(execFileSync("python3", ["-c", "import sys; print(sys.executable)"]).toString().trim());
  const fetchWithPython = (target, env) =>
    exec(python(), ["-c", "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).status)", target], { env });

  test("allow curl and refuse Python at one endpoint, and the audit log names both", async () => {
    const { origin, proxy, target, env } = await start([real("curl")]);
    expect(await curl(proxy, "--fail", target)).toMatchObject({ status: 0 });
    const refused = await fetchWithPython(target, env);
    expect(refused.stderr).toContain("403");
    expect(refused.stderr).toContain(python());
    expect(origin.requests).toHaveLength(1);

    await proxy.stop();
    const decisions = proxy.events().filter((event) => event.metadata.event_code === "decision");
    expect(decisions.map(({ action, actor }) => [action, actor.process.name])).toEqual([
      ["Allowed", real("curl")],
      ["Allowed", real("curl")],
      ["Denied", python()],
    ]);
  });

  test("match through a symbolic link from the first connection", async () => {
    const link = join(tempDir(), "python3");
    symlinkSync(python(), link);
    const { target, env } = await start([link]);
    expect((await fetchWithPython(target, env)).stdout).toBe("200\n");
  });

  test("cover what a listed program starts", async () => {
    const shell = join(tempDir(), "agent");
    copyFileSync(real("bash"), shell);
    const { proxy, target, env } = await start([shell]);
    expect((await curl(proxy, "--fail", target)).status).not.toBe(0);
    expect((await exec(shell, ["-c", `curl -sS --fail ${target} && true`], { env })).status).toBe(0);
  });

  test("refuse a program that was upgraded, and say so", async () => {
    const tool = join(tempDir(), "curl");
    copyFileSync(real("curl"), tool);
    const { target, env } = await start([tool]);
    expect((await exec(tool, ["-sS", "--fail", target], { env })).status).toBe(0);

    copyFileSync(tool, `${tool}.new`);
    appendFileSync(`${tool}.new`, "version 2");
    renameSync(`${tool}.new`, tool);
    const reply = JSON.parse((await exec(tool, ["-sS", target.replace("https", "http")], { env })).stdout);
    expect(reply).toMatchObject({ error: "policy_denied", detail: expect.stringContaining(`'${tool}' has changed`) });
    expect(reply.hint).toContain("restart");
  });

  test("refuse a socket that a listed program shares with another", async () => {
    const { origin, proxy } = await start([real("bash")]);
    const ask = `printf "GET http://api.example:${origin.port}/ HTTP/1.0\\r\\n\\r\\n"`;
    const sharer = `"${python()}" -c 'import os; os.write(3, os.read(0, 999)); print(os.fdopen(3).read())'`;
    const script = `exec 3<>/dev/tcp/127.0.0.1/${proxy.port}; ${ask} | ${sharer}; true`;
    const { stdout } = await exec("bash", ["-c", script]);
    expect(stdout).toMatch(/403[^]*socket is shared[^]*--ignore-binaries/);
    expect(origin.accepted()).toBe(0);
  });

  test("are not looked at with --ignore-binaries", async () => {
    const { target, env } = await start([real("curl")], ["--ignore-binaries"]);
    expect((await fetchWithPython(target, env)).stdout).toBe("200\n");
  });
});
