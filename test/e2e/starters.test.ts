import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { fetch, ProxyAgent } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadPolicy } from "../../src/policy/load.ts";
import { request } from "../support/client.ts";
import { tempDir } from "../support/files.ts";
import { GIT_ENV, gitServer } from "../support/git-server.ts";
import { startOrigin } from "../support/origin.ts";
import { cleanEnv, exec, sallyport, startEmbedded } from "../support/proxy.ts";
import { findTool, needs, ROOT } from "../support/tools.ts";

const FOLDER = join(ROOT, "policies");
const read = (name) => readFileSync(join(FOLDER, name), "utf8");
const onLinux = process.platform === "linux";

/** The file as it is shipped, in front of one local stand-in for all its hosts. */
async function start(name, handler, options = {}) {
  const origin = await startOrigin(handler);
  const policy = read(name);
  const hosts = [...new Set(policy.match(/(?<=host: )[\w.-]+/g))];
  const network = {
    resolve: () => Promise.reject(new Error("tests resolve no names")),
    connect: (to) => connect({ ...to, host: "127.0.0.1", port: origin.port }),
  };
  const proxy = await startEmbedded({ policy, hosts, options: { network, ...options } });
  const statuses = async (...requests) => {
    const replies = requests.map(([method, url, body]) => request(proxy, url, { method, body }));
    return (await Promise.all(replies)).map(({ status }) => status);
  };
  return { origin, proxy, statuses };
}

async function admits(name, host, executable) {
  const { policy } = await loadPolicy(read(name), name);
  return policy.admit({ host, port: 443 }, { kind: "program", pid: 1, executable, ancestors: [] }).kind === "admission";
}

test.each(readdirSync(FOLDER))("%s passes check", async (name) => {
  const { status, stderr } = await sallyport(["check", "--offline", join(FOLDER, name)]);
  // Whether its programs are installed depends on the machine.
  expect([status, stderr.replace(/.*no entry can match any caller.*\n/, "")]).toEqual([0, ""]);
});

describe.each(["default.yaml", "github-read-only.yaml"])("%s", (name) => {
  test.runIf(needs("git"))("lets git clone and not push", async () => {
    const ignoreBinaries = !onLinux || !/^\/usr\/(local\/)?bin\/git$/.test(realpathSync(findTool("git")));
    const { proxy } = await start(name, gitServer().handler, { ignoreBinaries });
    const git = (...args) => exec("git", args, { cwd: proxy.dir, env: { ...proxy.environment(), ...GIT_ENV } });
    expect((await git("clone", "https://github.com/acme/shop.git")).status).toBe(0);
    expect(readFileSync(join(proxy.dir, "shop/README.md"), "utf8")).toBe("hello\n");
    expect((await git("-C", "shop", "push", "origin", "main:other")).stderr).toContain("403");
  });

  test("lets the API be read and not changed", async () => {
    const { statuses } = await start(name, undefined, { ignoreBinaries: true });
    const issues = "https://api.github.com/repos/acme/shop/issues";
    expect(await statuses(["GET", issues], ["POST", issues, "{}"], ["DELETE", `${issues}/1`])).toEqual([200, 403, 403]);
  });
});

test("github-read-only.yaml allows GraphQL queries and no mutations", async () => {
  const { statuses } = await start("github-read-only.yaml", undefined, { ignoreBinaries: true });
  const post = (query) => ["POST", "https://api.github.com/graphql", JSON.stringify({ query })];
  expect(await statuses(post("{ viewer { login } }"), post("mutation { addStar { id } }"))).toEqual([200, 403]);
});

test.each([
  {
    name: "claude-code.yaml",
    host: "api.anthropic.com",
    inference: "/v1/messages?beta=true",
    installed: [
      "/home/a/.local/share/claude/versions/2.1.0",
      "/usr/lib/node_modules/@anthropic-ai/claude-code/bin/claude.exe",
    ],
  },
  {
    name: "codex.yaml",
    host: "api.openai.com",
    inference: "/v1/responses",
    installed: ["/usr/lib/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"],
  },
])("$name lets the agent reach the model, and not upload files", async ({ name, host, inference, installed }) => {
  const { statuses } = await start(name, undefined, { ignoreBinaries: true });
  const post = (path) => ["POST", `https://${host}${path}`, "{}"];
  expect(await statuses(post(inference), post("/v1/files"))).toEqual([200, 403]);
  for (const executable of installed) expect(await admits(name, host, executable)).toBe(true);
  expect(await admits(name, host, "/usr/bin/node")).toBe(false);
});

test("mcp-tools.yaml lets the official client call a listed tool and no other", async () => {
  const called = [];
  const { proxy } = await start("mcp-tools.yaml", async (incoming, outgoing) => {
    const server = new McpServer({ name: "stand-in", version: "1" });
    for (const tool of ["get_issue", "delete_issue"])
      server.registerTool(tool, {}, () => (called.push(tool), { content: [] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(incoming, outgoing);
  });
  const dispatcher = new ProxyAgent({ uri: proxy.url, requestTls: { ca: readFileSync(proxy.caFile) } });
  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => client.close().then(() => dispatcher.destroy()));
  const throughProxy = (url, init) => fetch(url, { ...init, dispatcher });
  await client.connect(new StreamableHTTPClientTransport(new URL("https://mcp.example/mcp"), { fetch: throughProxy }));

  expect((await client.listTools()).tools).toHaveLength(2);
  await client.callTool({ name: "get_issue" });
  await expect(client.callTool({ name: "delete_issue" })).rejects.toThrow(/not permitted/);
  expect(called).toEqual(["get_issue"]);
});

test.runIf(onLinux && needs("npm"))("npm.yaml lets npm install a scoped package, and not publish", async () => {
  const manifest = { name: "@acme/thing", version: "1.0.0" };
  const source = tempDir({ "package.json": JSON.stringify(manifest) });
  await exec("npm", ["pack", "--offline"], { cwd: source, env: cleanEnv(tempDir()) });
  const tarball = readFileSync(join(source, "acme-thing-1.0.0.tgz"));
  const dist = {
    tarball: "https://npm.registry.example/@acme/thing/-/thing-1.0.0.tgz",
    shasum: createHash("sha1").update(tarball).digest("hex"),
  };
  const listing = { ...manifest, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": { ...manifest, dist } } };
  const { origin, proxy } = await start("npm.yaml", ({ url, method }, response) => {
    response.end(url.endsWith(".tgz") ? tarball : JSON.stringify(method === "GET" ? listing : {}));
  });
  const flags = [
    "--registry=https://npm.registry.example",
    "--//npm.registry.example/:_authToken=t",
    "--no-update-notifier",
    "--fetch-retries=0",
    "--globalconfig=/dev/null",
  ];
  const npm = (cwd, ...args) => exec("npm", [...args, ...flags], { cwd, env: proxy.environment() });

  const project = tempDir({ "package.json": "{}" });
  const { status, stderr } = await npm(project, "install", "@acme/thing");
  expect(status, stderr).toBe(0);
  expect(existsSync(join(project, "node_modules/@acme/thing/package.json"))).toBe(true);
  expect((await npm(tempDir({ "package.json": '{"name":"leak","version":"2.0.0"}' }), "publish")).stderr).toContain(
    "403",
  );
  expect(origin.requests.map(({ method }) => method)).not.toContain("PUT");
});

test.runIf(onLinux && needs("python3", "pip"))("pip.yaml lets pip install, and nothing upload", async () => {
  const wheel = "thing-1.0-py3-none-any.whl";
  const source = tempDir({
    "thing.py": "",
    "thing-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: thing\nVersion: 1.0\n",
    "thing-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "thing-1.0.dist-info/RECORD": "",
  });
  await exec("python3", ["-m", "zipfile", "-c", wheel, "thing.py", "thing-1.0.dist-info"], { cwd: source });
  const { proxy } = await start("pip.yaml", ({ url }, response) => {
    if (url.endsWith(".whl")) return response.end(readFileSync(join(source, wheel)));
    response.setHeader("content-type", "text/html");
    return response.end(`<a href="https://files.registry.example/packages/ab/${wheel}">${wheel}</a>`);
  });

  const index = [
    "--isolated",
    "--no-cache-dir",
    "--disable-pip-version-check",
    "-i",
    "https://pip.registry.example/simple",
  ];
  const env = { ...proxy.environment(), HOME: process.env.HOME, PIP_CONFIG_FILE: "/dev/null" };
  const { status, stderr } = await exec("pip", ["install", ...index, "--target", "site", "thing"], {
    cwd: proxy.dir,
    env,
  });
  expect(status, stderr).toBe(0);
  expect(existsSync(join(proxy.dir, "site/thing.py"))).toBe(true);
  const upload = "import urllib.request as r; r.urlopen('https://pip.registry.example/simple/thing/', b'x')";
  expect((await exec("python3", ["-c", upload], { env })).stderr).toContain("HTTP Error 403");
});
