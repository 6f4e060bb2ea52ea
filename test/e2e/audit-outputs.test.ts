import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { visit } from "../admin/fixtures.ts";
import { parseEvents } from "../audit/fixtures.ts";
import { request } from "../support/client.ts";
import { tempDir } from "../support/files.ts";
import { startOrigin } from "../support/origin.ts";
import { allowing, cleanEnv, CLI, exec } from "../support/proxy.ts";
import { needs } from "../support/tools.ts";

/** The built command with its standard output on a pipe that nobody reads yet. */
async function serve({ args = [] as string[], wrap = (command: string[]) => command } = {}) {
  const origin = await startOrigin(undefined, { tls: false });
  const dir = tempDir({
    "policy.yaml": stringify(allowing({ host: "api.example", port: origin.port })),
    "sallyport.toml": "[limits]\naudit_queue_bytes = 65536\n",
  });
  const flags =
    "--policy policy.yaml --config sallyport.toml --listen 127.0.0.1:0 --admin 127.0.0.1:0 --resolve api.example=127.0.0.1";
  const [program, ...rest] = wrap([process.execPath, CLI, "serve", ...flags.split(" "), ...args]);
  const child = spawn(program, rest, { cwd: dir, env: cleanEnv(dir) });
  onTestFinished(() => void child.kill("SIGKILL"));
  let text = "";
  child.stderr.setEncoding("utf8").on("data", (more) => (text += more));
  const read = () => child.stdout.setEncoding("utf8").on("data", (more) => (text += more));
  if (program !== process.execPath) read();
  await expect.poll(() => text, { timeout: 40_000 }).toMatch(/^console: .*#/m);

  const via = { port: Number(/^listening on \S+:(\d+)/m.exec(text)![1]), dir, caFile: "" };
  const admin = /^console: (.*)\/#/m.exec(text)![1];
  let sent = 0;
  const send = () => request(via, `http://api.example:${origin.port}/${sent++}/${"x".repeat(2000)}`);
  return {
    child,
    dir,
    origin,
    send,
    text: () => text,
    health: async () => [(await visit(`${admin}/healthz`)).status, (await visit(`${admin}/readyz`)).status],
    async sendUntilRefused() {
      for (let tries = 0; tries < 2000; tries++) {
        const reply = await send();
        if (reply.status !== 200) return reply;
      }
      throw new Error("traffic was never refused");
    },
    /** The origin saw exactly what the log allowed, and the log accounts for every other request too. */
    expectAccountedFor(events) {
      const allowed = events.filter((event) => event.action === "Allowed");
      expect(allowed.map((event) => event.http_request.url.path)).toEqual(origin.requests.map(({ url }) => url));
      const refused = events.reduce((sum, event) => sum + (event.unmapped?.causes?.unavailable ?? 0), 0);
      expect(allowed.length + refused).toBe(sent);
    },
    async stop() {
      child.kill("SIGTERM");
      return (await once(child, "exit"))[0];
    },
  };
}

describe("standard output", () => {
  test("with a stalled reader gives 503 and fails the health checks, until it reads again", async () => {
    const proxy = await serve();
    const refusal = await proxy.sendUntilRefused();
    expect([refusal.status, refusal.json().detail]).toEqual([503, expect.stringContaining("audit")]);
    expect(await proxy.health()).toEqual([503, 503]);

    let log = "";
    const ended = once(
      proxy.child.stdout.setEncoding("utf8").on("data", (text) => (log += text)),
      "end",
    );
    await expect.poll(proxy.health).toEqual([200, 200]);
    expect((await proxy.send()).status).toBe(200);
    await Promise.all([proxy.stop(), ended]);
    proxy.expectAccountedFor(parseEvents(log));
  });

  test("with a stalled reader does not keep the proxy from stopping", async () => {
    const proxy = await serve();
    await proxy.sendUntilRefused();
    expect(await proxy.stop()).toBe(0);
    await expect.poll(proxy.text).toMatch(/\d+ audit events could not be written to standard output/);
  });

  test("with no reader left gives 503", async () => {
    const proxy = await serve();
    proxy.child.stdout.destroy();
    expect((await proxy.sendUntilRefused()).status).toBe(503);
    expect(await proxy.health()).toEqual([503, 503]);
  });

  test.runIf(process.platform === "linux" && needs("script"))("gets shorthand if it is a terminal", async () => {
    const onTerminal = (command: string[]) => [
      "script",
      "-qc",
      `exec ${command.map((word) => `'${word}'`).join(" ")}`,
      "/dev/null",
    ];
    const proxy = await serve({ wrap: onTerminal });
    await proxy.send();
    await expect
      .poll(proxy.text)
      .toMatch(/Z OCSF HTTP:GET \[INFO\] ALLOWED .*GET http:\/\/api\.example:\d+\/0\/x+\.\.\. \[policy:test/);
    proxy.child.stdin.write("\u0003");
    await once(proxy.child, "exit");
  });
});

// A limit on file size stands in for a full disk: it too takes part of a write, then fails the rest.
describe.runIf(process.platform === "linux" && needs("prlimit"))(
  "a file that runs out of room in the middle of a line",
  () => {
    async function fill() {
      const proxy = await serve({ args: ["--audit-log", "audit.jsonl"] });
      const file = join(proxy.dir, "audit.jsonl");
      const limit = (bytes: string) => exec("prlimit", ["--pid", String(proxy.child.pid), `--fsize=${bytes}:`]);
      await limit("30000");
      expect((await proxy.sendUntilRefused()).status).toBe(503);
      expect([await proxy.health(), statSync(file).size]).toEqual([[503, 503], 30_000]);
      return { proxy, file, limit };
    }

    test("is completed once there is room", async () => {
      const { proxy, file, limit } = await fill();
      await limit("unlimited");
      await expect.poll(proxy.health).toEqual([200, 200]);
      expect((await proxy.send()).status).toBe(200);
      await proxy.stop();
      proxy.expectAccountedFor(parseEvents(readFileSync(file, "utf8")));
    });

    test("starts again with that whole line after it is emptied", async () => {
      const { proxy, file, limit } = await fill();
      const copied = parseEvents(readFileSync(file, "utf8"));
      truncateSync(file);
      await limit("unlimited");
      await expect.poll(proxy.health).toEqual([200, 200]);
      await proxy.stop();
      proxy.expectAccountedFor([...copied, ...parseEvents(readFileSync(file, "utf8"))]);
    });
  },
);
