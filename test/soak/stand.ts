// The three processes under test: the built proxy, a middleware service and an origin.
import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { createSecureContext } from "node:tls";
import { HOSTS, SECRET } from "./content.ts";

const ROOT = join(import.meta.dirname, "../..");
const CLI = join(ROOT, JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).bin.sallyport);
const HEAP_CAP_MB = 512;
const START_ATTEMPTS = 20;

/** A server that can be killed and started again on the same ports. */
class Peer {
  kills = 0;
  #child;

  constructor(script, args, ports, violated) {
    Object.assign(this, { script, args, ports, violated });
  }

  async start() {
    // Something else may hold a port for a moment while it is free.
    for (let attempt = 0; attempt < START_ATTEMPTS; attempt++) {
      const child = fork(join(import.meta.dirname, this.script), [...this.args, ...this.ports.map(String)]);
      this.#child = child.on("message", ({ violation }) => violation && this.violated(violation));
      const [message] = await Promise.race([once(child, "message"), once(child, "exit")]);
      if (message?.ready) return void (this.ports = message.ready);
      await delay(250);
    }
    throw new Error(`${this.script} does not start`);
  }

  async kill() {
    if (!this.#child?.kill("SIGKILL")) return this.violated(`${this.script} had ended by itself`);
    this.kills++;
    await once(this.#child, "exit");
  }
}

export class Stand {
  diagnostics = "";
  reloads = 0;
  #proxy;

  constructor(dir, violated) {
    this.dir = dir;
    this.origin = new Peer("origin.ts", [dir], [0, 0], violated);
    this.service = new Peer("service.ts", [], [0], violated);
  }

  async start() {
    const { dir } = this;
    await Promise.all([this.origin.start(), this.service.start()]);
    this.#save(this.#policy(true));
    writeFileSync(join(dir, "sallyport.toml"), this.#settings());
    const config = ["--config", join(dir, "sallyport.toml")];
    const env = { HOME: dir, SOAK_TOKEN: SECRET };

    this.#proxy = fork(CLI, ["serve", ...config], {
      env,
      execArgv: [`--max-old-space-size=${HEAP_CAP_MB}`, "--no-warnings", "--import", import.meta.resolve("./probe.js")],
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.exited = once(this.#proxy, "close");
    this.port = await new Promise((resolve, reject) => {
      this.#proxy.stderr.setEncoding("utf8").on("data", (text) => {
        const ready = /^listening on \S+:(\d+)$/m.exec((this.diagnostics += text));
        if (ready) resolve(Number(ready[1]));
      });
      void this.exited.then(() => reject(new Error(`the proxy did not start:\n${this.diagnostics}`)));
    });

    const variables = execFileSync(process.execPath, [CLI, "env", "--format", "json", ...config], { env });
    this.placeholder = JSON.parse(variables.toString()).SOAK_TOKEN;
    const ca = ["state/public/ca.pem", "origin/ca-cert.pem"].map((file) => readFileSync(join(dir, file)));
    this.trust = createSecureContext({ ca });
  }

  /** Grants or withdraws one host. Every seventh file is broken, and must change nothing. */
  reload() {
    this.reloads++;
    this.#save(this.reloads % 7 === 0 ? "version: 1\nnetwork_policies: [" : this.#policy(this.reloads % 2 === 0));
    this.#proxy.kill("SIGHUP");
  }

  /** `rss`, or `everything`, which is slow. */
  async measure(question) {
    const gone = this.exited.then(() =>
      Promise.reject(new Error(`the proxy ended:\n${this.diagnostics.slice(-2000)}`)),
    );
    this.#proxy.send(question, () => {});
    return (await Promise.race([once(this.#proxy, "message"), gone]))[0];
  }

  /** Resolves to the proxy's exit status, once its audit log is complete. */
  async stopProxy() {
    this.#proxy.kill("SIGTERM");
    return (await this.exited)[0];
  }

  #save(text) {
    writeFileSync(join(this.dir, "policy.new"), text);
    renameSync(join(this.dir, "policy.new"), join(this.dir, "policy.yaml"));
  }

  #policy(flickerOn) {
    const { ports } = this.origin;
    const rules = { ports, protocol: "rest", access: "full", deny_rules: [{ method: "*", path: "/refused/**" }] };
    const hosts = [HOSTS.guarded, HOSTS.plain, ...(flickerOn ? [HOSTS.flickering] : [])];
    const endpoints = [{ host: HOSTS.raw, ports, tls: "skip" }, ...hosts.map((host) => ({ host, ...rules }))];
    return JSON.stringify({
      version: 1,
      network_policies: { soak: { endpoints, binaries: [{ path: process.execPath }] } },
      network_middlewares: { guard: { middleware: "guard", endpoints: { include: [HOSTS.guarded] } } },
    });
  }

  #settings() {
    const bound = [HOSTS.guarded, HOSTS.plain].flatMap((host) => this.origin.ports.map((port) => `${host}:${port}`));
    return `
      [proxy]
      policy = "policy.yaml"
      listen = "127.0.0.1:0"
      admin = "127.0.0.1:0"
      state_dir = "state"
      audit_log = "audit.jsonl"
      upstream_ca = "origin/ca-cert.pem"
      resolve = ${JSON.stringify(Object.values(HOSTS).map((host) => `${host}=127.0.0.1`))}

      [limits]
      # So that each refusal has an event of its own, and pools empty soon after the traffic stops.
      audit_refusals_per_second = 1_000_000
      upstream_idle_timeout_ms = 1000

      [providers.soak]
      key = "SOAK_TOKEN"
      endpoints = ${JSON.stringify(bound)}

      [[openshell.supervisor.middleware]]
      name = "guard"
      grpc_endpoint = "http://127.0.0.1:${this.service.ports[0]}"
      allow_insecure_transport = true
      max_payload_bytes = 65536
      timeout = "30s"
    `;
  }
}
