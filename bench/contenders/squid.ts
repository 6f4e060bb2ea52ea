import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { PeerCa } from "../lab/lab.ts";
import { API_HOST, DOMAIN, NEW_HOSTS_DOMAIN, PORTS, PROXY_CORE, SECRET } from "../lab/names.ts";
import { firstMissing, launch } from "../lab/processes.ts";
import { trusting } from "../load/tunnel.ts";
import { startIcap } from "./c-icap.ts";
import type { Contender } from "./contenders.ts";

const CERTIFICATE_HELPER = "/usr/lib/squid/security_file_certgen";

function configuration(dir: string, port: number, ca: PeerCa, originCaFile: string): string {
  return `
    http_port 127.0.0.1:${port} ssl-bump tls-cert=${ca.certFile} tls-key=${ca.keyFile} \
      generate-host-certificates=on dynamic_cert_mem_cache_size=64MB
    # With no database, the helper keeps new certificates off the disk.
    sslcrtd_program ${CERTIFICATE_HELPER}
    sslcrtd_children 2 startup=1 idle=1 queue-size=64
    # Bumping at the first step lets clients share connections to the origin.
    ssl_bump bump all
    tls_outgoing_options cafile=${originCaFile} default-ca=off

    acl allowed_hosts dstdomain -n .${DOMAIN}
    acl allowed_ports port ${Object.values(PORTS).join(" ")}
    acl bound_hosts dstdomain -n ${API_HOST} .${NEW_HOSTS_DOMAIN}
    acl get method GET
    acl post method POST
    acl readable urlpath_regex ^/v1/
    acl writable urlpath_regex ^/v1/files/[^/]*$ ^/v1/messages([?]|$)
    acl admin urlpath_regex ^/v1/admin/
    http_access deny !allowed_hosts
    http_access deny !allowed_ports
    http_access allow CONNECT
    http_access deny admin
    http_access allow get readable
    http_access allow post writable
    http_access deny all
    http_upgrade_request_protocols websocket allow all

    request_header_access Authorization deny bound_hosts
    request_header_add Authorization "Bearer ${SECRET}" bound_hosts

    access_log stdio:${dir}/access.log buffer-size=64KB
    buffered_logs on
    cache_log ${dir}/cache.log
    cache deny all
    cache_mem 0
    # Otherwise a POST never reuses a connection to the origin.
    server_pconn_for_nonretriable allow all
    read_ahead_gap 256 KB
    # Squid 5 drops an upload that fills this buffer (its bug 5405).
    client_request_buffer_max_size 1 GB
    client_db off
    via off
    forwarded_for delete
    max_filedescriptors 8192

    hosts_file /etc/hosts
    ipcache_size 16384
    dns_nameservers 127.0.0.1
    pinger_enable off
    visible_hostname localhost
    pid_filename none
    shutdown_lifetime 0 seconds
  `;
}

function icapConfiguration(url: string): string {
  return `
    icap_enable on
    icap_persistent_connections on
    icap_service guard reqmod_precache ${url} bypass=off
    adaptation_access guard deny CONNECT
    adaptation_access guard allow all
  `;
}

export const squid: Contender = {
  name: "squid",
  title: "Squid",
  compiles: false,
  cannot: ["builtIn", "inspectedWebSocket"],
  missing: (setup) => firstMissing("squid", CERTIFICATE_HELPER, ...(setup === "service" ? ["c-icap"] : [])),
  async start(lab, setup) {
    const ca = await lab.peerCa("ec");
    const dir = lab.folder();
    const port = lab.freePort();
    const icap = setup === "service" ? icapConfiguration(await lab.once("c-icap", () => startIcap(lab))) : "";
    const file = join(dir, "squid.conf");
    writeFileSync(file, configuration(dir, port, ca, lab.originCaFile) + icap);

    const command = ["squid", "-N", "-d", "1", "-n", `bench${port}`, "-f", file];
    const server = await launch(command, /Accepting SSL bumped/, { dir, core: PROXY_CORE });
    const stop = () => server.stop().then(() => rmSync(dir, { recursive: true }));
    return { ...server, port, stop, placeholder: "placeholder", trust: trusting(ca.cert) };
  },
};
