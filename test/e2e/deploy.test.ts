import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseAllDocuments, stringify } from "yaml";
import { canConfine, isRoot } from "../confine/support.ts";
import { tempDir, writeFiles } from "../support/files.ts";
import { originCa, startOrigin } from "../support/origin.ts";
import { allowing, CLI, cleanEnv, exec, sallyport } from "../support/proxy.ts";
import { available, needs, ROOT } from "../support/tools.ts";

const DOCKER = join(ROOT, "docker");
const HOST = "api.shop.example";
const SECRET = "real-secret-0123456789abcdef";
const SECRETS = { ANTHROPIC_API_KEY: `other-${SECRET}`, SHOP_TOKEN: SECRET };

/** A deployment's own settings, with one more provider for the test's origin. */
function settingsFrom(file: string, port: number) {
  const shop = `[providers.shop]\nkey = "SHOP_TOKEN"\nendpoints = ["${HOST}:${port}"]\n`;
  return `${fs.readFileSync(join(DOCKER, file), "utf8")}\n${shop}`;
}

/** Starts a server and waits for its output to match. */
async function serve([program = "", ...args]: string[], env: NodeJS.ProcessEnv, ready: RegExp) {
  const child = spawn(program, args, { env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  await expect.poll(() => output, { timeout: 40_000 }).toMatch(ready);
  return () => output;
}

function composeModel(folder: string) {
  const json = execFileSync("docker-compose", ["config", "--format", "json"], { cwd: folder, env: cleanEnv(folder) });
  return JSON.parse(json.toString());
}

describe("the files in docker/", () => {
  test.runIf(needs("dockerfile-utils"))("the Dockerfile passes its linter", async () => {
    expect(await exec("dockerfile-utils", ["lint", join(DOCKER, "Dockerfile")])).toMatchObject({
      status: 0,
      stdout: "",
    });
  });

  test.runIf(needs("kustomize", "kubernetes-validate"))("the manifests build and fit the API's schemas", async () => {
    const built = execFileSync("kustomize", ["build", join(DOCKER, "kubernetes")]);
    const files = [join(tempDir({ "all.yaml": built }), "all.yaml"), join(DOCKER, "kubernetes/agent.yaml")];
    const { status, stdout } = await exec("kubernetes-validate", ["--strict", ...files]);
    expect({ status, passed: stdout.match(/passed for resource/g)?.length }, stdout).toEqual({ status: 0, passed: 7 });
  });

  test.each(["compose/config", "kubernetes"])("the settings and policy in %s load", async (folder) => {
    const { status, stderr } = await sallyport([
      "check",
      "--offline",
      "--config",
      join(DOCKER, folder, "sallyport.toml"),
    ]);
    expect(status, stderr).toBe(0);
  });
});

type End<Name> = [host: Name, address: string];

/** Hosts that are connected to each other as the test says, and to nothing else. */
function namespaces<Name extends string>(...names: Name[]) {
  const prefix = `sallyport-${randomBytes(4).toString("hex")}`;
  const ip = (name: Name, command: string) => execFileSync("ip", ["-n", `${prefix}-${name}`, ...command.split(" ")]);
  for (const name of names) {
    execFileSync("ip", ["netns", "add", `${prefix}-${name}`]);
    onTestFinished(() => void execFileSync("ip", ["netns", "delete", `${prefix}-${name}`]));
    ip(name, "link set lo up");
  }
  return {
    on: (name: Name, ...command: string[]) => ["ip", "netns", "exec", `${prefix}-${name}`, ...command],
    connect: (network: string, ...ends: [End<Name>, End<Name>]) => {
      ip(ends[0][0], `link add ${network} type veth peer name ${network} netns ${prefix}-${ends[1][0]}`);
      for (const [name, address] of ends) {
        ip(name, `address add ${address}/24 dev ${network}`);
        ip(name, `link set ${network} up`);
      }
    },
  };
}

const canMakeNetworks =
  needs("ip", "curl", "docker-compose") &&
  available("root's right to make networks", isRoot && spawnSync("unshare", ["--net", "true"]).status === 0);

test.runIf(canMakeNetworks)("in the Compose file's networks, the agent's only way out is the proxy", async () => {
  const { cert, key } = originCa.issue(HOST);
  const dir = tempDir({
    "compose.yaml": fs.readFileSync(join(DOCKER, "compose/compose.yaml")),
    "sallyport/sallyport.toml": settingsFrom("compose/config/sallyport.toml", 443),
    "sallyport/policy.yaml": stringify(allowing({ host: HOST, port: 443 })),
    cert,
    key,
    "origin-ca.pem": originCa.pem,
  });
  const stateDir = join(dir, "state/sallyport");
  const env = cleanEnv(dir, { XDG_CONFIG_HOME: dir, XDG_STATE_HOME: join(dir, "state"), ...SECRETS });

  const { services, networks } = composeModel(dir);
  expect(Object.keys(services.agent.networks)).toEqual(["agents"]);
  expect(networks.agents.internal).toBe(true);
  expect(services.agent.volumes).toMatchObject([{ source: "public", read_only: true }]);
  const inside = (host: number) => networks.agents.ipam.config[0].subnet.replace("0/24", host);
  const [PROXY_OUTSIDE, ORIGIN] = ["192.0.2.1", "192.0.2.2"];
  const { on, connect } = namespaces("agent", "proxy", "origin");
  connect("agents", ["agent", inside(3)], ["proxy", inside(2)]);
  connect("outside", ["origin", ORIGIN], ["proxy", PROXY_OUTSIDE]);

  // What `env` writes must survive Compose's reading of it.
  const view = ["--proxy-url", `http://${inside(2)}:3128`, "--ca-dir", join(stateDir, "public")];
  const printed = async (format: string) => (await sallyport(["env", "--format", format, ...view], dir, env)).stdout;
  writeFiles(dir, { "agent.env": await printed("dotenv") });
  const variables = composeModel(dir).services.agent.environment;
  expect(variables).toEqual(JSON.parse(await printed("json")));

  const originScript = join(ROOT, "test/peers/clients/origin.mjs");
  const originCommand = [process.execPath, originScript, join(dir, "cert"), join(dir, "key"), ORIGIN, "443"];
  const originLog = await serve(on("origin", ...originCommand), env, /listening/);
  const pins = ["--resolve", `${HOST}=${ORIGIN}`, "--upstream-ca", join(dir, "origin-ca.pem")];
  await serve(on("proxy", process.execPath, CLI, ...services.proxy.command, ...pins), env, /listening on/);

  const sh = (host: "agent" | "proxy" | "origin", script: string) => {
    const [program = "", ...args] = on(host, "sh", "-c", script);
    return exec(program, args, { env: cleanEnv(dir, variables) });
  };
  const url = `https://${HOST}`;
  expect((await sh("agent", `curl -sS -H "Authorization: Bearer $SHOP_TOKEN" ${url}/proxied`)).stdout).toBe("hello");
  expect((await sh("agent", `curl -sS -x http://${inside(2)}:3128 ${url}/no-token`)).stdout).toBe("hello");
  expect((await sh("agent", `curl -sSk --noproxy '*' --resolve ${HOST}:443:${ORIGIN} ${url}/direct`)).status).toBe(7);
  expect((await sh("agent", `curl -sS --noproxy '*' http://${inside(2)}:9090/healthz`)).status).toBe(7);
  expect((await sh("origin", `curl -sS -x http://${PROXY_OUTSIDE}:3128 ${url}/stranger`)).stderr).toContain("407");
  expect((await sh("proxy", `curl -fsS ${services.proxy.healthcheck.test.at(-1)}`)).status).toBe(0);
  await expect.poll(originLog).toBe(`listening on 443\n/proxied Bearer ${SECRET}\n/no-token undefined\n`);
});

/** Updates a volume as the kubelet does: every name is a link through `..data`, which is swapped by a rename. */
function project(volume: string, files: Record<string, string | Buffer>) {
  fs.mkdirSync(volume, { recursive: true });
  const version = fs.mkdtempSync(join(volume, "..version"));
  writeFiles(version, files);
  fs.symlinkSync(basename(version), join(volume, "..next"));
  fs.renameSync(join(volume, "..next"), join(volume, "..data"));
  for (const name of fs.readdirSync(version).filter((name) => !fs.existsSync(join(volume, name)))) {
    fs.symlinkSync(join("..data", name), join(volume, name));
  }
}

test.runIf(canConfine && needs("curl"))(
  "two replicas on the Deployment's read-only volumes are interchangeable, and reload a swapped policy",
  async () => {
    const origin = await startOrigin((_, response) => response.end("hello"));
    const dir = tempDir({ "origin-ca.pem": originCa.pem });
    const [deployment] = parseAllDocuments(fs.readFileSync(join(DOCKER, "kubernetes/proxy.yaml"), "utf8"));
    const { containers, volumes } = deployment!.toJS().spec.template.spec;

    const made = join(dir, "made");
    await sallyport(["init", "--state-dir", made]);
    const { items } = volumes.find(({ name }) => name === "state").secret;
    const state = items.map(({ path }) => [path, fs.readFileSync(join(made, path))]);
    project(join(dir, "pod/state/sallyport"), Object.fromEntries(state));
    const configure = (access: string) =>
      project(join(dir, "pod/config/sallyport"), {
        "sallyport.toml": settingsFrom("kubernetes/sallyport.toml", origin.port),
        "policy.yaml": stringify(allowing({ host: HOST, port: origin.port, protocol: "rest", access })),
      });
    configure("read-only");

    const pod = join(dir, "pod");
    const env = cleanEnv(dir, { XDG_CONFIG_HOME: `${pod}/config`, XDG_STATE_HOME: `${pod}/state`, ...SECRETS });
    const command = [
      ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--ro-bind", pod, pod],
      [process.execPath, CLI, ...containers[0].args, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"],
      ["--resolve", `${HOST}=127.0.0.1`, "--upstream-ca", join(dir, "origin-ca.pem")],
    ].flat();
    const logs = await Promise.all([serve(command, env, /console: .*#/), serve(command, env, /console: .*#/)]);

    // Made once, from the original folder, and good for either replica.
    const { stdout } = await sallyport(["env", "--format", "json", "--state-dir", made], dir, env);
    const agent = { env: cleanEnv(dir, JSON.parse(stdout)) };
    const through = async (log: () => string, method: string) => {
      const proxy = /listening on (\S+)/.exec(log())?.[1];
      const flags = `-sS -X ${method} -x http://${proxy} -H "Authorization: Bearer $SHOP_TOKEN"`;
      return (await exec("sh", ["-c", `curl ${flags} https://${HOST}:${origin.port}/`], agent)).stdout;
    };

    for (const log of logs) {
      expect(await through(log, "GET")).toBe("hello");
      expect(await through(log, "POST")).toContain("policy_denied");
      for (const { httpGet } of [containers[0].readinessProbe, containers[0].livenessProbe]) {
        expect((await fetch(new URL(httpGet.path, /console: (\S+)/.exec(log())?.[1]))).status).toBe(200);
      }
    }
    expect(origin.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${SECRET}`));

    configure("read-write");
    for (const log of logs) await expect.poll(() => through(log, "POST"), { interval: 200 }).toBe("hello");
  },
);
