import { execFileSync, spawn, spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { format } from "prettier";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { canConfine, machine } from "../confine/support.ts";
import { tempDir } from "../support/files.ts";
import { gitServer } from "../support/git-server.ts";
import { type Handler, listen, startOrigin } from "../support/origin.ts";
import { allowing, exec, startEmbedded } from "../support/proxy.ts";
import { available, needs, ROOT } from "../support/tools.ts";

const HOST = "origin.shop.example";
const PEERS = join(ROOT, "test/peers/clients");

type Route = "variables" | "JVM properties" | "capture";

interface Job {
  /** The origin's port. */
  port: number;
  /** More keys for its endpoint in the policy. */
  endpoint?: object;
  /** Runs in a copy of test/peers/clients, with the origin in `$URL`. */
  script: string;
  prints: string;
  check?: () => void;
}

interface Client {
  name: string;
  work: string;
  route: Route;
  tools: string[];
  job: () => Promise<Job>;
}

const READ_ONLY = { protocol: "rest", access: "read-only" };

function fetches(script: string, times = 1) {
  return async (): Promise<Job> => {
    const { port } = await startOrigin((_, response) => response.end("hello\n"), { http2: true });
    return { port, endpoint: READ_ONLY, script, prints: "hello\n".repeat(times) };
  };
}

function serving(routes: (origin: string) => Record<string, [type: string, body: string | Buffer]>): Handler {
  return (request, response) => {
    const [type, body] = routes(`https://${request.headers.host}`)[request.url ?? ""] ?? [];
    response.writeHead(type ? 200 : 404, { "content-type": type ?? "text/plain" }).end(body);
  };
}

async function cloneAndPush(): Promise<Job> {
  const { handler, git } = gitServer();
  const { port } = await startOrigin(handler);
  return {
    port,
    endpoint: { protocol: "rest", access: "read-write" },
    script: `git clone -q $URL/acme/shop.git && cd shop && cat README.md && head -c 3000000 /dev/urandom > data &&
      git add data && git -c user.name=test -c user.email=test@git.example commit -qm Pushed && git push -q`,
    prints: "hello\n",
    check: () => expect(git("log", "-1", "--format=%s")).toBe("Pushed"),
  };
}

async function npmInstall(): Promise<Job> {
  const manifest = { name: "@acme/greeting", version: "1.0.0" };
  const source = tempDir({
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": "exports.text = 'hi'",
  });
  const tarball = execFileSync("tar", ["-cz", "-C", source, "package"]);
  const packument = (origin: string) => ({
    name: manifest.name,
    "dist-tags": { latest: "1.0.0" },
    versions: { "1.0.0": { ...manifest, dist: { tarball: `${origin}/greeting.tgz` } } },
  });
  const { port } = await startOrigin(
    serving((origin) => ({
      "/@acme%2fgreeting": ["application/json", JSON.stringify(packument(origin))],
      "/greeting.tgz": ["application/octet-stream", tarball],
    })),
  );
  return {
    port,
    endpoint: READ_ONLY,
    script: `npm install --silent --prefix . --no-audit --no-update-notifier --registry $URL @acme/greeting &&
      node -p 'require("@acme/greeting").text'`,
    prints: "hi\n",
  };
}

async function pipInstall(): Promise<Job> {
  const wheel = execFileSync("python3", [join(PEERS, "make_wheel.py")]);
  const file = "greeting-1.0-py3-none-any.whl";
  const { port } = await startOrigin(
    serving(() => ({
      "/simple/greeting/": ["text/html", `<!doctype html><a href="/${file}">${file}</a>`],
      [`/${file}`]: ["application/octet-stream", wheel],
    })),
  );
  return {
    port,
    endpoint: READ_ONLY,
    script: `PIP_CONFIG_FILE=/dev/null python3 -m pip install -qq --disable-pip-version-check --index-url $URL/simple \
      --target site greeting && cd site && python3 -c 'import greeting; print(greeting.TEXT)'`,
    prints: "hello from a wheel\n",
  };
}

async function webSocket(): Promise<Job> {
  const { port, server } = await startOrigin();
  new WebSocketServer({ server }).on("connection", (socket) =>
    socket.on("message", (data: Buffer) => socket.send(`echo ${data.toString()}`)),
  );
  return {
    port,
    script: `node -e 'const socket = new (require("ws"))(process.env.URL.replace("https", "wss"));
      socket.on("open", () => socket.send("hi")).on("message", (data) => { console.log(String(data)); socket.close(); })'`,
    prints: "echo hi\n",
  };
}

async function redis(): Promise<Job> {
  const { port, close } = await listen(createServer());
  close();
  const server = spawn("redis-server", ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""], { cwd: tempDir() });
  onTestFinished(() => void server.kill("SIGKILL"));
  let log = "";
  server.stdout.on("data", (text) => (log += text));
  await expect.poll(() => log).toContain("Ready to accept");
  return {
    port,
    endpoint: { protocol: "tcp" },
    script: `printf 'SET greeting hello\\nGET greeting\\n' | redis-cli -h ${HOST} -p ${port}`,
    prints: "OK\nhello\n",
  };
}

const python = (library: string) =>
  fetches(`python3 -c 'import os, ${library}; print(${library}.get(os.environ["URL"]).text, end="")'`);

const GET = "HTTPS GET";
const NODE_FETCH = `node -e 'fetch(process.env.URL).then((reply) => reply.text()).then((text) => process.stdout.write(text))'`;

// prettier-ignore
const CLIENTS: Client[] = [
  { name: "curl", work: GET, route: "variables", tools: ["curl"], job: fetches("curl -sS $URL") },
  { name: "wget", work: GET, route: "variables", tools: ["wget"], job: fetches("wget -qO- $URL") },
  { name: "git", work: "Clone, and push 3 MB", route: "variables", tools: ["git"], job: cloneAndPush },
  { name: "npm", work: "Install a scoped package", route: "variables", tools: ["npm", "tar"], job: npmInstall },
  { name: "pip", work: "Install a wheel", route: "variables", tools: ["python3"], job: pipInstall },
  { name: "Python 3.15 requests", work: GET, route: "variables", tools: ["python3"], job: python("requests") },
  { name: "Python 3.15 httpx", work: GET, route: "variables", tools: ["python3"], job: python("httpx") },
  { name: "Node fetch", work: GET, route: "variables", tools: [], job: fetches(NODE_FETCH) },
  { name: "Node fetch, variables off", work: GET, route: "capture", tools: [], job: fetches(`NODE_USE_ENV_PROXY=0 ${NODE_FETCH}`) },
  { name: "Node ws", work: "Echo over WSS", route: "capture", tools: [], job: webSocket },
  { name: "Go net/http", work: GET, route: "variables", tools: ["go"], job: fetches("./fetch $URL") },
  { name: "Java HttpClient and URL", work: GET, route: "JVM properties", tools: ["javac"], job: fetches("java Fetch.java $URL", 2) },
  { name: "redis-cli", work: "SET and GET over raw TCP", route: "capture", tools: ["redis-cli", "redis-server"], job: redis },
];

/** A version manager's shim for Python may be there with no such version behind it, or without the libraries. */
function isUsable({ tools }: Client) {
  if (!needs(...tools)) return false;
  if (!tools.includes("python3")) return true;
  const options = { env: { PATH: process.env.PATH, HOME: "/nonexistent" } };
  const { status } = spawnSync("python3", ["-c", "import httpx, pip, requests"], options);
  return available("python3 with pip, requests and httpx", status === 0);
}

describe.runIf(canConfine)("under run", () => {
  for (const client of CLIENTS) {
    test.runIf(isUsable(client))(`${client.name}: ${client.work}`, { timeout: 180_000 }, async () => {
      const { port, endpoint, script, prints, check } = await client.job();
      const env = { URL: `https://${HOST}:${port}` };
      const box = machine({ policy: allowing({ host: HOST, port, ...endpoint }), hosts: [HOST], env });
      cpSync(PEERS, box.work, { recursive: true });
      cpSync(join(ROOT, "node_modules/ws"), join(box.work, "node_modules/ws"), { recursive: true });
      // Outside, where the build cache is warm.
      if (client.tools.includes("go")) execFileSync("go", ["build", "fetch.go"], { cwd: box.work });

      const { status, stdout, stderr } = await box.sh(script);
      expect({ status, stdout }, stderr).toEqual({ status: 0, stdout: prints });
      expect(stderr).not.toContain("refused");
      check?.();
      expect(box.events().some((event) => event.dst_endpoint?.domain === HOST)).toBe(true);
    });
  }
});

test.runIf(needs("javac"))("the manual's remedy makes the JVM send a client token", async () => {
  const { port } = await startOrigin((_, response) => response.end("hello"));
  const proxy = await startEmbedded({
    policy: allowing({ host: HOST, port }),
    hosts: [HOST],
    settings: "[clients.jvm]",
  });
  const remedy = /```java\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/clients.md"), "utf8"))?.[1];
  const source = `import java.net.*; class Login { public static void main(String[] args) throws Exception { ${remedy}
    System.out.print(new String(URI.create("https://${HOST}:${port}/").toURL().openStream().readAllBytes())); } }`;
  const cwd = tempDir({ "Login.java": source });
  const { stdout, stderr } = await exec("java", ["Login.java"], { cwd, env: proxy.environment() });
  expect(stdout, stderr).toBe("hello");
});

// `vitest run test/e2e/clients.test.ts --update` writes it.
test("the manual's table lists exactly these clients", async () => {
  const page = join(ROOT, "docs/clients.md");
  const rows = CLIENTS.map(({ name, work, route }) => `| ${name} | ${work} | ${route} |`);
  const table = ["| Client | Work done | Reaches the proxy by |", "| --- | --- | --- |", ...rows].join("\n");
  const text = readFileSync(page, "utf8").replace(/^\| Client .*\n(?:\|.*\n)*/m, `${table}\n`);
  await expect(await format(text, { parser: "markdown" })).toMatchFileSnapshot(page);
});
