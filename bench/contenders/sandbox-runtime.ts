import { join } from "node:path";
import { bundled } from "../lab/bundle.ts";
import type { Lab, PeerCa } from "../lab/lab.ts";
import { API_HOST, DOMAIN, NEW_HOSTS_DOMAIN, PEERS, PORTS, PROXY_CORE, ROOT, SECRET } from "../lab/names.ts";
import { execute, firstMissing, launch, type Where } from "../lab/processes.ts";
import { trusting } from "../load/tunnel.ts";
import type { Contender } from "./contenders.ts";
import type { Address, Settings } from "./sandbox-runtime-host.ts";

const PACKAGE = join(PEERS, "srt/node_modules/@anthropic-ai/sandbox-runtime");
const HOST = join(ROOT, "bench/contenders/sandbox-runtime-host.ts");

async function configure(lab: Lab): Promise<{ ca: PeerCa; where: Where }> {
  // It signs with node-forge, which has only RSA.
  const ca = await lab.peerCa("rsa");
  const settings: Settings = {
    network: {
      // A name may resolve to loopback only if that address is listed too.
      allowedDomains: [`*.${DOMAIN}`, `127.0.0.1:${PORTS.http1}`],
      deniedDomains: [],
      tlsTerminate: { caCertPath: ca.certFile, caKeyPath: ca.keyFile, maxTunnels: 4096 },
    },
    filesystem: { denyRead: [], allowWrite: ["."], denyWrite: [] },
    credentials: { envVars: [{ name: "BENCH_TOKEN", mode: "mask", injectHosts: [API_HOST, `*.${NEW_HOSTS_DOMAIN}`] }] },
  };
  const dir = lab.folder({ "settings.json": JSON.stringify(settings) });
  const env = { BENCH_TOKEN: SECRET, NODE_EXTRA_CA_CERTS: lab.originCaFile, TMPDIR: dir };
  return { ca, where: { dir, core: PROXY_CORE, env } };
}

export const sandboxRuntime: Contender = {
  name: "srt",
  title: "sandbox-runtime",
  compiles: true,
  // It refuses upgrades on a connection that it terminates.
  cannot: ["service", "webSocket", "inspectedWebSocket"],
  missing: () => firstMissing(PACKAGE, "bwrap", "socat", "rg"),
  async start(lab, setup) {
    const { ca, where } = await configure(lab);
    const command = [process.execPath, await bundled(lab, HOST), PACKAGE, setup];
    const server = await launch(command, /ready (.*)\n/, where);
    const { port, token, placeholder }: Address = JSON.parse(server.announced);
    const login = `Basic ${btoa(`srt:${token}`)}`;
    return { ...server, port, login, placeholder, trust: trusting(ca.cert) };
  },
  async runTrue(lab) {
    const { where } = await configure(lab);
    return (
      await execute([process.execPath, join(PACKAGE, "dist/cli.js"), "--settings", "settings.json", "true"], where)
    ).ms;
  },
};
