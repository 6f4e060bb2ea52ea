import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  copyFileSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { Identifier } from "../../src/identity/identifier.ts";
import { tempDir } from "../support/files.ts";
import { findTool, needs } from "../support/tools.ts";

const NODE = realpathSync(process.execPath);
const real = (tool) => realpathSync(findTool(tool));

/** A listener that identifies whoever writes to it. Clients write once they are in the state under test. */
async function listen({ host = "127.0.0.1", limits = {}, idleMs } = {}) {
  const identifier = new Identifier({ ...DEFAULT_LIMITS, ...limits }, idleMs);
  const sockets = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.push(socket.on("error", () => {}));
    socket.once("data", () => server.emit("ready", socket));
  }).listen(0, host);
  await once(server, "listening");
  onTestFinished(async () => {
    for (const socket of sockets) socket.destroy();
    server.close();
    await identifier.close();
  });
  const { port } = server.address();
  const next = async () => (await once(server, "ready"))[0];
  return {
    identifier,
    server,
    port,
    next,
    caller: async () => identifier.identify(await next()),
    /** Bash: connect on descriptor 3. */
    dial: `exec 3<>/dev/tcp/127.0.0.1/${port}`,
    /** Bash: connect, and stay until the listener closes. */
    call: `exec 3<>/dev/tcp/127.0.0.1/${port}; echo >&3; read <&3`,
  };
}

function start(command, ...args) {
  const child = spawn(command, args, { stdio: "ignore", detached: true });
  onTestFinished(() => {
    try {
      process.kill(-Number(child.pid), "SIGKILL");
    } catch {
      // The whole group has ended.
    }
  });
  return child;
}

function copyOfBash(name = "tool") {
  const path = join(tempDir(), name);
  copyFileSync(real("bash"), path);
  return path;
}

function replace(path, addition) {
  copyFileSync(real("bash"), `${path}.new`);
  appendFileSync(`${path}.new`, addition);
  renameSync(`${path}.new`, path);
}

describe.runIf(process.platform === "linux" && needs("bash", "cat", "sleep", "timeout"))("the caller", () => {
  test("is the executable with its ancestors, nearest first, which end below the proxy's own process", async () => {
    const { caller, call } = await listen();
    const tool = copyOfBash();
    start("bash", "-c", `timeout --foreground 60 ${tool} -c '${call}'; :`);
    expect(await caller()).toEqual({
      kind: "program",
      pid: expect.any(Number),
      executable: tool,
      ancestors: [real("timeout"), real("bash")],
    });
  });

  test("is named by its real path, whatever link or name it was started under", async () => {
    const { caller, call } = await listen();
    const link = join(tempDir(), "x) S 1 (y");
    symlinkSync(real("bash"), link);
    const child = start(link, "-c", call);
    expect(await caller()).toEqual({ kind: "program", pid: child.pid, executable: real("bash"), ancestors: [] });
  });

  test("keeps its path once the file is deleted", async () => {
    const { identifier, next, call } = await listen();
    const tool = copyOfBash();
    start(tool, "-c", call);
    const socket = await next();
    rmSync(tool);
    expect(await identifier.identify(socket)).toMatchObject({ kind: "program", executable: tool });
  });

  test("cannot pass for another file by having a name that ends as a deleted file's does", async () => {
    const { caller, call } = await listen();
    const tool = copyOfBash("tool (deleted)");
    start(tool, "-c", call);
    expect(await caller()).toMatchObject({ executable: tool });
  });

  test("can be the application that embeds the proxy", async () => {
    const { caller, port } = await listen();
    connect(port, "127.0.0.1")
      .on("error", () => {})
      .write("x");
    expect(await caller()).toMatchObject({ kind: "program", pid: process.pid, executable: NODE });
  });

  const ipv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === "::1"));
  test.runIf(ipv6).each([
    ["IPv6", "::1", "::1"],
    ["an IPv6 socket to an IPv4 listener", "127.0.0.1", "::ffff:127.0.0.1"],
    ["an IPv4 socket to an IPv6 listener", "::ffff:127.0.0.1", "127.0.0.1"],
  ])("is found over %s", async (_, host, dialled) => {
    const { caller, port } = await listen({ host });
    const child = start("bash", "-c", `exec 3<>/dev/tcp/${dialled}/${port}; echo >&3; read <&3`);
    expect(await caller()).toMatchObject({ pid: child.pid });
  });

  test("is right for each of many programs that connect at once", async () => {
    const { identifier, server, port } = await listen();
    const callers = [];
    server.on("connection", (socket) =>
      socket.once("data", (pid) => void identifier.identify(socket).then((it) => callers.push([Number(pid), it.pid]))),
    );
    for (let i = 0; i < 40; i++) start("bash", "-c", `exec 3<>/dev/tcp/127.0.0.1/${port}; echo $$ >&3; read <&3`);
    await expect.poll(() => callers.length).toBe(40);
    for (const [claimed, found] of callers) expect(found).toBe(claimed);
  });

  test("is unknown when two programs share the socket", async () => {
    const { caller, dial } = await listen();
    const tool = copyOfBash();
    start("bash", "-c", `${dial}; ${tool} -c 'echo >&3; read <&3'; :`);
    const { kind, reason } = await caller();
    expect(kind).toBe("unknown");
    expect(reason).toContain(tool);
    expect(reason).toContain(real("bash"));
  });

  test("is unknown when one program shares the socket with itself under another ancestor", async () => {
    const { caller, dial } = await listen();
    const inner = `exec 3<&4; echo >&3; read <&3`;
    const viaTool = `bash -c "${inner}" & exec 3<&- 4<&-; wait`;
    start("bash", "-c", `${dial}; ${copyOfBash()} -c '${viaTool}' 4<&3; :`);
    expect(await caller()).toMatchObject({ kind: "unknown", reason: expect.stringContaining("shared") });
  });

  test("is the parent when a program shares the socket with its own fork", async () => {
    const { caller, dial } = await listen();
    const child = start("bash", "-c", `${dial}; (echo >&3; read <&3); :`);
    expect(await caller()).toEqual({ kind: "program", pid: child.pid, executable: real("bash"), ancestors: [] });
  });

  test("is found while it starts one child after another", async () => {
    const { identifier, next, port } = await listen();
    const script = `require("net").connect(${port}, "127.0.0.1").write("x", () => {
      for (;;) require("child_process").spawnSync("cat", ["/dev/null"]);
    })`;
    const child = start(NODE, "-e", script);
    const socket = await next();
    for (let i = 0; i < 30; i++) expect(await identifier.identify(socket)).toMatchObject({ pid: child.pid });
  });

  test("is unknown once it has closed the connection", async () => {
    const { identifier, next, dial } = await listen();
    const [socket] = await Promise.all([next(), once(start("bash", "-c", `${dial}; echo >&3`), "exit")]);
    expect(await identifier.identify(socket)).toEqual({
      kind: "unknown",
      reason: "it has already closed the connection",
    });
  });

  test("is unknown, without a search, when it is on another machine", async () => {
    const socket = { remoteAddress: "192.0.2.9", remotePort: 5000, localAddress: "192.0.2.1", localPort: 3128 };
    expect((await new Identifier(DEFAULT_LIMITS).identify(socket)).reason).toContain("another machine");
  });

  test("is unknown when the search is late, and the reason names the limit", async () => {
    const { caller, call } = await listen({ limits: { identify_timeout_ms: 1 } });
    start("bash", "-c", call);
    expect((await caller()).reason).toContain("identify_timeout_ms");
  });

  test("is unknown during and after a stop", async () => {
    const { identifier, next, call } = await listen();
    start("bash", "-c", call);
    const socket = await next();
    const during = identifier.identify(socket);
    await identifier.close();
    expect([(await during).kind, (await identifier.identify(socket)).kind]).toEqual(["unknown", "unknown"]);
  });

  test("has changed when other content appears at its path, until the first content is back", async () => {
    const { caller, call } = await listen();
    const tool = copyOfBash();
    const run = () => (start(tool, "-c", call), caller());
    expect((await run()).kind).toBe("program");
    replace(tool, "version 2");
    expect(await run()).toEqual({ kind: "changed", path: tool });
    replace(tool, "");
    expect((await run()).kind).toBe("program");
  });

  test("has changed when an ancestor has", async () => {
    const { caller, call } = await listen();
    const parent = copyOfBash();
    const run = () => (start(parent, "-c", `bash -c '${call}'; :`), caller());
    expect((await run()).ancestors).toEqual([parent]);
    replace(parent, "version 2");
    expect(await run()).toEqual({ kind: "changed", path: parent });
  });

  test("is neither forgotten nor hashed again after the idle worker has stopped", async () => {
    const { caller, call } = await listen({ idleMs: 1 });
    const tool = copyOfBash();
    const size = 32 * 1024 * 1024;
    truncateSync(tool, size);
    const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync("/proc/self/io", "utf8"))[1]);
    const runThenIdle = async () => {
      const stopped = once(process, "worker").then(([worker]) => once(worker, "exit"));
      start(tool, "-c", call);
      return (await Promise.all([caller(), stopped]))[0];
    };
    expect((await runThenIdle()).kind).toBe("program");
    const before = bytesRead();
    expect((await runThenIdle()).kind).toBe("program");
    expect(bytesRead() - before).toBeLessThan(size);
    replace(tool, "version 2");
    expect(await runThenIdle()).toEqual({ kind: "changed", path: tool });
  });

  test("is answered while another caller's large executable is still being hashed", async () => {
    const { identifier, next, call } = await listen({ limits: { identify_timeout_ms: 60_000 } });
    const large = copyOfBash();
    // Sparse, so it costs no disk. It is never hashed to its end.
    truncateSync(large, 64 * 1024 ** 3);
    start(large, "-c", call);
    const slow = identifier.identify(await next());
    start("bash", "-c", call);
    const quick = identifier.identify(await next());
    expect(await Promise.race([slow, quick])).toMatchObject({ executable: real("bash") });
  });

  describe("in a sandbox", () => {
    test("has no ancestor at or above the sandbox's first process", async () => {
      const { identifier, caller, call } = await listen();
      const tool = copyOfBash();
      const root = start("bash", "-c", `timeout --foreground 60 ${tool} -c '${call}'; :`);
      identifier.confine({ rootPid: root.pid });
      expect(await caller()).toMatchObject({ executable: tool, ancestors: [real("timeout")] });
    });

    test("is unknown when it is outside the sandbox", async () => {
      const { identifier, caller, call } = await listen();
      identifier.confine({ rootPid: start("timeout", "60", "sleep", "60").pid });
      start("bash", "-c", call);
      expect((await caller()).kind).toBe("unknown");
    });
  });
});
