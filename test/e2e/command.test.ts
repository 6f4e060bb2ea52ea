import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { dial, open, request } from "../support/client.ts";
import { tempDir } from "../support/files.ts";
import { echo, startOrigin, viaParentTo } from "../support/origin.ts";
import { CLI, allowing, cleanEnv, exec, sallyport, startCommand, startEmbedded } from "../support/proxy.ts";
import { ROOT, needs, shared } from "../support/tools.ts";

const HOST = "api.shop.example";

describe.runIf(needs("curl"))("with curl", () => {
  test("the bundled policy works after the printed next step", async () => {
    const origin = await startOrigin(echo);
    const args = ["--policy", join(ROOT, "policies/default.yaml"), ...(await viaParentTo(origin.port))];
    const proxy = await startCommand({ hosts: ["example.com"], args });
    await expect.poll(proxy.diagnostics).toContain("eval");
    const step = /^ +(eval .*)$/m.exec(proxy.diagnostics())?.[1];
    const script = `${step}; curl -sS https://example.com/read; curl -sS -d x https://example.com/write`;
    const { stdout } = await exec("sh", ["-c", script], { env: cleanEnv(proxy.dir) });
    expect(stdout).toMatch(/"url":"\/read"[^]*policy_denied/);
  });

  const quickstart = shared("policies/openshell-quickstart.yaml");
  test.runIf(quickstart)(
    "OpenShell's quickstart policy allows a GET, and refuses a POST and another host",
    async () => {
      const origin = await startOrigin(echo);
      const proxy = await startCommand({
        hosts: ["api.github.com", "unlisted.example"],
        args: ["--policy", quickstart ?? "", "--ignore-binaries", ...(await viaParentTo(origin.port))],
      });
      const env = await proxy.environment();
      const curl = (...args) => exec("curl", ["-sS", ...args], { env });
      expect(JSON.parse((await curl("https://api.github.com/zen")).stdout)).toMatchObject({ url: "/zen" });
      expect(JSON.parse((await curl("-d", "x", "https://api.github.com/x")).stdout)).toMatchObject({
        error: "policy_denied",
      });
      expect((await curl("https://unlisted.example/")).stderr).toContain("403");
      expect(origin.requests).toHaveLength(1);
    },
  );

  test("a finished HTTP/2 connection gives its place back", async () => {
    const origin = await startOrigin(echo);
    const policy = allowing({ host: HOST, port: origin.port });
    const proxy = await startCommand({ policy, hosts: [HOST], settings: "limits.connections = 3" });
    const env = await proxy.environment();
    for (let round = 0; round < 12; round++) {
      expect((await exec("curl", ["-sSf", "--http2", `https://${HOST}:${origin.port}/`], { env })).stderr).toBe("");
    }
  });

  test.each([false, true])("--http2 reaches an origin that offers HTTP/2: %s", async (http2) => {
    const origin = await startOrigin(echo, { http2 });
    const proxy = await startCommand({ policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST] });
    const args = ["-sS", "--http2", "-d", "hi", "-w", "\n%{http_version}", `https://${HOST}:${origin.port}/`];
    expect((await exec("curl", args, { env: await proxy.environment() })).stdout).toMatch(/"body":"hi"}\n2$/);
    expect(origin.requests[0].httpVersion).toBe(http2 ? "2.0" : "1.1");
  });
});

test.runIf(process.platform === "linux")(
  "1 GiB passes each way with the proxy under 250 MB",
  { timeout: 300_000 },
  async () => {
    const block = Buffer.alloc(1 << 20, "sallyport");
    const gibibyte = () => Readable.from(Array.from({ length: 1024 }, () => block));
    const count = async (stream) => {
      let bytes = 0;
      for await (const chunk of stream) bytes += chunk.length;
      return bytes;
    };
    const origin = await startOrigin(async (incoming, response) => {
      response.setHeader("x-received", await count(incoming));
      await pipeline(gibibyte(), response);
    });
    const proxy = await startCommand({ policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST] });
    const { headers, stream } = await open(proxy, `https://${HOST}:${origin.port}/`, { body: gibibyte() });
    expect([Number(headers["x-received"]), await count(stream)]).toEqual([2 ** 30, 2 ** 30]);
    const peakKibibytes = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${proxy.child.pid}/status`, "utf8"))?.[1];
    expect(Number(peakKibibytes) * 1024).toBeLessThan(250e6);
  },
);

describe("stopping", () => {
  async function withOpenRequest(settings = "") {
    let finish = () => {};
    const origin = await startOrigin((_, response) => {
      response.write("first ");
      finish = () => response.end("last");
    });
    const proxy = await startCommand({ policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST], settings });
    const { stream } = await open(proxy, `https://${HOST}:${origin.port}/`);
    const refusing = () =>
      dial(proxy.port).then(
        () => false,
        () => true,
      );
    return { proxy, body: buffer(stream).then(String, () => "cut"), refusing, finish: () => finish() };
  }

  test.each(["SIGINT", "SIGTERM"] as const)("%s lets a request in flight finish", async (signal) => {
    const { proxy, body, refusing, finish } = await withOpenRequest();
    proxy.child.kill(signal);
    await expect.poll(refusing).toBe(true);
    finish();
    expect([await body, await proxy.exited]).toEqual(["first last", 0]);
    expect(proxy.events().at(-1).activity_name).toBe("Stop");
  });

  test("a request that outlasts the timeout is cut, and audited", async () => {
    const { proxy, body } = await withOpenRequest("limits.shutdown_timeout_ms = 100");
    expect([await proxy.stop(), await body]).toEqual([0, "cut"]);
    expect(proxy.auditText()).toContain("proxy_stopping");
  });

  test("an embedded proxy stops at the end of its scope", async () => {
    const { proxy, port, events } = await startEmbedded();
    {
      await using _scoped = proxy;
    }
    await expect(dial(port)).rejects.toThrow("ECONNREFUSED");
    expect(events().at(-1).activity_name).toBe("Stop");
  });

  test("a second signal does not wait", async () => {
    const { proxy, body, refusing } = await withOpenRequest("limits.shutdown_timeout_ms = 600000");
    proxy.child.kill("SIGINT");
    await expect.poll(refusing).toBe(true);
    await delay(300);
    expect([await proxy.stop(), await body]).toEqual([0, "cut"]);
  });
});

describe("init and env", () => {
  test("init makes private keys and a public folder, once", async () => {
    const home = tempDir();
    const state = join(home, ".local/state/sallyport");
    expect((await sallyport(["init"], home)).status).toBe(0);
    const ca = readFileSync(join(state, "public/ca.pem"), "utf8");
    await sallyport(["init"], home);
    expect(readFileSync(join(state, "public/ca.pem"), "utf8")).toBe(ca);
    expect(readdirSync(join(state, "public"))).toEqual(
      expect.arrayContaining(["ca-bundle.pem", "ca.pem", "jwks.json"]),
    );
    const modes = readdirSync(state)
      .filter((name) => name !== "public")
      .map((name) => statSync(join(state, name)).mode & 0o777);
    expect(new Set(modes)).toEqual(new Set([0o600]));
  });

  test("env describes the running proxy, with a placeholder that works and no secret", async () => {
    const origin = await startOrigin((incoming, response) =>
      response.end(String(incoming.headers.authorization === "Bearer the-real-shop-secret")),
    );
    const proxy = await startCommand({
      policy: allowing({ host: HOST, port: origin.port }),
      settings: `[providers.shop]\nkey = "SHOP_TOKEN"\nendpoints = ["${HOST}:${origin.port}"]`,
      hosts: [HOST],
      env: { SHOP_TOKEN: "the-real-shop-secret" },
    });
    const { stdout } = await sallyport(["env", "--format", "json", "--state-dir", proxy.stateDir]);
    expect(stdout).not.toContain("the-real-shop-secret");
    const { HTTPS_PROXY, SHOP_TOKEN } = JSON.parse(stdout);
    expect(HTTPS_PROXY).toBe(proxy.url);
    const headers = { authorization: `Bearer ${SHOP_TOKEN}` };
    expect((await request(proxy, `https://${HOST}:${origin.port}/`, { headers })).text).toBe("true");
  });

  test("env gives a container's view, with the token that an open listener needs", async () => {
    const view = ["--listen", "0.0.0.0:3128", "--proxy-url", "http://gate.example:8080", "--ca-dir", "/trust"];
    const { stdout } = await sallyport(["env", "--format", "dotenv", ...view]);
    expect(stdout).toMatch(/^HTTPS_PROXY=http:\/\/agent:\w{64}@gate.example:8080$/m);
    expect(stdout).toMatch(/^NODE_EXTRA_CA_CERTS=\/trust\/ca.pem$/m);
  });

  test("what env prints stays text in a shell", async () => {
    const home = tempDir();
    const folder = "/it's $(touch pwned) `x`";
    const script = `eval "$("$0" "$1" env --ca-dir "$2")"; printf %s "$DENO_CERT"`;
    const { stdout } = await exec("sh", ["-c", script, process.execPath, CLI, folder], {
      cwd: home,
      env: cleanEnv(home),
    });
    expect(stdout).toBe(`${folder}/ca.pem`);
  });
});

describe("bad input", () => {
  const BAD =
    "version: 1\nnetwork_policies:\n  a:\n    endpionts: []\n  b:\n    endpoints: [{ host: a.example, port: 0x10000 }]\n";

  test.each(["serve", "check"])(
    "%s reports every error of a policy with its place, and starts nothing",
    async (command) => {
      const home = tempDir({ "p.yaml": BAD });
      const { status, stderr } = await sallyport([command, "--policy", "p.yaml"], home);
      expect(status).toBe(1);
      expect(stderr).toMatch(/p.yaml:4:5: error: .*"endpoints"[^]*p.yaml:6:\d+: error: /);
      expect(readdirSync(home)).toEqual(["p.yaml"]);
    },
  );

  test("a policy in the working directory is not picked up", async () => {
    const { stdout } = await sallyport(["check"], tempDir({ "policy.yaml": BAD, "sallyport.toml": "[" }));
    expect(stdout).toMatch(/default.yaml: ok/);
  });

  test("a port in use is named, with the flag to change it", async () => {
    const { port } = await startOrigin();
    const { status, stderr } = await sallyport(["serve", "--listen", `127.0.0.1:${port}`]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/EADDRINUSE.*--listen/)]);
  });

  test("an unregistered service passes only offline", async () => {
    const entry = "version: 1\nnetwork_middlewares:\n  g: { middleware: guard, endpoints: { include: [a.example] } }";
    const home = tempDir({ "p.yaml": entry });
    expect((await sallyport(["check", "--offline", "p.yaml"], home)).status).toBe(0);
    expect(await sallyport(["check", "p.yaml"], home)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("guard"),
    });
  });
});

const samples = shared("policies");
test.runIf(samples)("every sample policy passes check --offline", { timeout: 180_000 }, async () => {
  const files = readdirSync(samples ?? "").filter((name) => name.endsWith(".yaml"));
  for (const file of files) {
    const { status, stderr } = await sallyport(["check", "--offline", "--policy", join(samples ?? "", file)]);
    expect(status, stderr).toBe(0);
  }
});
