import { readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Lab } from "../lab/lab.ts";
import { API_HOST, MIB, NEW_HOSTS_DOMAIN, OPEN_HOST, PORTS, PROXY_CORE, ROOT, SECRET } from "../lab/names.ts";
import { execute, firstMissing, launch, type Where } from "../lab/processes.ts";
import { trusting, type Proxy } from "../load/tunnel.ts";
import type { Contender, Setup } from "./contenders.ts";

const MANIFEST: { bin: { sallyport: string } } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const CLI = join(ROOT, MANIFEST.bin.sallyport);
const REGEX = { middleware: "openshell/regex" };

const REST_RULES = {
  protocol: "rest",
  rules: [
    { allow: { method: "GET", path: "/v1/**" } },
    { allow: { method: "POST", path: "/v1/files/*" } },
    { allow: { method: "POST", path: "/v1/messages" } },
  ],
  deny_rules: [{ method: "*", path: "/v1/admin/**" }],
};

const MESSAGE_RULES = {
  protocol: "websocket",
  rules: ["GET", "WEBSOCKET_TEXT"].map((method) => ({ allow: { method, path: "/v1/socket" } })),
};

export interface Configuration {
  /** In place of the REST rules of the API's endpoint. */
  rules?: object;
  /** More entries for the policy. */
  entries?: object;
  /** The one program that the policy allows. */
  binary?: string;
  /** The name `service` stands for the one at `service`. */
  stages?: { middleware: string; config?: object }[];
  /** A URL. */
  service?: string;
  /** More names to pin. */
  hosts?: readonly string[];
}

interface Commands {
  where: Where;
  command: (name: string, ...rest: string[]) => string[];
  unmeasured: (name: string, ...rest: string[]) => string[];
}

function policyText({ rules = REST_RULES, entries, binary = "/**", stages = [] }: Configuration): string {
  const endpoints = [
    { host: API_HOST, ports: [PORTS.http1, PORTS.http2], ...rules },
    { host: `*.${NEW_HOSTS_DOMAIN}`, port: PORTS.http1, ...REST_RULES },
    { host: API_HOST, port: PORTS.webSocket, ...MESSAGE_RULES },
    { host: OPEN_HOST, port: PORTS.webSocket, ...REST_RULES },
  ];
  const middlewares = stages.map((stage, order) => [
    `stage-${order}`,
    { ...stage, order, endpoints: { include: [API_HOST] } },
  ]);
  const policy = {
    version: 1,
    network_policies: { ...entries, bench: { endpoints, binaries: [{ path: binary }] } },
    network_middlewares: Object.fromEntries(middlewares),
  };
  return stringify(policy, { aliasDuplicateObjects: false });
}

function settingsText(lab: Lab, { service, hosts = [] }: Configuration): string {
  const bound = [...Object.values(PORTS).map((port) => `${API_HOST}:${port}`), `*.${NEW_HOSTS_DOMAIN}:${PORTS.http1}`];
  const registration = `
    [[openshell.supervisor.middleware]]
    name = "service"
    grpc_endpoint = "${service}"
    allow_insecure_transport = true
    max_payload_bytes = ${4 * MIB}
    timeout = "10s"`;
  return `
    [proxy]
    policy = "policy.yaml"
    audit_log = "audit.jsonl"
    state_dir = ${JSON.stringify(join(lab.dir, "sallyport"))}
    upstream_ca = [${JSON.stringify(lab.originCaFile)}]
    resolve = ${JSON.stringify([API_HOST, OPEN_HOST, ...hosts].map((host) => `${host}=127.0.0.1`))}

    [providers.bench]
    key = "BENCH_TOKEN"
    endpoints = ${JSON.stringify(bound)}
    ${service ? registration : ""}`;
}

/** Writes a policy and settings, and gives the means to run the built command on them. */
export function configure(lab: Lab, configuration: Configuration = {}): Commands {
  const dir = lab.folder({
    "policy.yaml": policyText(configuration),
    "sallyport.toml": settingsText(lab, configuration),
  });
  const { nodeFlags, profile } = lab.options;
  const profiling = profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [];
  const words = (name: string) => [CLI, name, "--config", join(dir, "sallyport.toml")];
  return {
    where: { dir, core: PROXY_CORE, env: { BENCH_TOKEN: SECRET } },
    command: (name, ...rest) => [process.execPath, ...nodeFlags, ...profiling, ...words(name), ...rest],
    unmeasured: (name, ...rest) => [process.execPath, ...words(name), ...rest],
  };
}

/** Makes the keys before anything is timed, as the peers' CAs are. */
function credentials(lab: Lab): Promise<Pick<Proxy, "placeholder" | "trust">> {
  return lab.once("sallyport", async () => {
    const { unmeasured, where } = configure(lab);
    await execute(unmeasured("init"), where);
    const { stdout } = await execute(unmeasured("env", "--format", "json"), where);
    const variables: { BENCH_TOKEN: string } = JSON.parse(stdout);
    const ca = readFileSync(join(lab.dir, "sallyport/public/ca.pem"));
    return { placeholder: variables.BENCH_TOKEN, trust: trusting(ca) };
  });
}

export async function serve(lab: Lab, configuration: Configuration): Promise<Proxy & { auditFile: string }> {
  const client = await credentials(lab);
  const { command, where } = configure(lab, configuration);
  const port = lab.freePort();
  const server = await launch(command("serve", "--listen", `127.0.0.1:${port}`), /listening on/, where);
  const auditFile = join(where.dir, "audit.jsonl");
  return { ...server, ...client, port, auditFile, stop: () => server.stop().then(() => rmSync(auditFile)) };
}

const SETUPS: Record<Setup, (lab: Lab) => Configuration | Promise<Configuration>> = {
  plain: () => ({}),
  memory: () => ({}),
  webSocket: () => ({}),
  newHosts: (lab) => ({ hosts: lab.options.hosts }),
  binaries: () => ({ binary: realpathSync(process.execPath) }),
  builtIn: () => ({ stages: [REGEX] }),
  inspectedWebSocket: () => ({ stages: [REGEX] }),
  service: async (lab) => ({
    service: await lab.service("legacy", "request"),
    stages: [{ middleware: "service", config: { mode: "whole" } }],
  }),
};

export const sallyport: Contender = {
  name: "sallyport",
  title: "Sallyport",
  compiles: true,
  cannot: [],
  missing: () => firstMissing(CLI),
  start: async (lab, setup) => serve(lab, await SETUPS[setup](lab)),
  async runTrue(lab) {
    await credentials(lab);
    const { command, where } = configure(lab);
    return (
      await execute(command("run", "--", "true"), {
        ...where,
        dir: lab.folder(),
        env: { ...where.env, HOME: where.dir },
      })
    ).ms;
  },
};
