import { join } from "node:path";
import { DOMAIN, KEY_PATTERN, OPEN_HOST, PEERS, PROXY_CORE, ROOT, SECRET } from "../lab/names.ts";
import { firstMissing, launch } from "../lab/processes.ts";
import { trusting } from "../load/tunnel.ts";
import type { Contender } from "./contenders.ts";

const MITMDUMP = join(PEERS, "mitmproxy/bin/mitmdump");
const ADDON = join(ROOT, "bench/contenders/mitmproxy_addon.py");

export const mitmproxy: Contender = {
  name: "mitmproxy",
  title: "mitmproxy",
  compiles: false,
  cannot: ["service"],
  missing: () => firstMissing(MITMDUMP),
  async start(lab, setup) {
    const ca = await lab.peerCa("ec");
    const dir = lab.folder({ "mitmproxy-ca.pem": ca.key + ca.cert });
    const port = lab.freePort();
    const options = {
      confdir: dir,
      listen_host: "127.0.0.1",
      listen_port: port,
      ssl_verify_upstream_trusted_ca: lab.originCaFile,
      // The allow-list must be checked before the origin is contacted.
      connection_strategy: "lazy",
      upstream_cert: false,
      stream_large_bodies: "64k",
      // Where nothing reads the messages, an upgraded connection is relayed as bytes.
      websocket: setup === "inspectedWebSocket",
    };
    const flags = Object.entries(options).flatMap(([name, value]) => ["--set", `${name}=${value}`]);
    const inspects = setup === "builtIn" || setup === "inspectedWebSocket";
    const env = { DOMAIN, OPEN_HOST, SECRET, KEY_PATTERN: inspects ? KEY_PATTERN : "" };
    const server = await launch([MITMDUMP, "--quiet", "--scripts", ADDON, ...flags], /ready/, {
      dir,
      core: PROXY_CORE,
      env,
    });
    return { ...server, port, placeholder: "placeholder", trust: trusting(ca.cert) };
  },
};
