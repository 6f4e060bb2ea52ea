import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { canConfine, isRoot, machine } from "../confine/support.ts";
import { tempDir } from "../support/files.ts";
import { listen, startOrigin } from "../support/origin.ts";
import { allowing, exec } from "../support/proxy.ts";
import { needs } from "../support/tools.ts";

const SECRET = "real-secret-0123456789abcdef";
const users = [{ who: "the user who runs the tests", asNobody: false }];
if (isRoot) users.push({ who: "an ordinary user", asNobody: true });

/** A script that connects, and prints the first thing that it reads or else the error's code. */
function dial(target: object) {
  return `require("net").connect(${JSON.stringify(target)})
    .once("data", (data) => { console.log(String(data)); process.exit(); })
    .on("error", (error) => console.log(error.code));`;
}

const greeter = () => createServer((socket) => socket.end("hello"));

describe.runIf(canConfine && needs("curl")).each(users)("as $who", ({ asNobody }) => {
  test("the command keeps its user, working directory, input and exit status, and has no capabilities", async () => {
    const box = machine({ asNobody });
    const run = box.start("id -u; pwd; cat; grep CapEff /proc/self/status; exit 42");
    run.child.stdin.end("typed\n");
    expect(await run.finished).toMatchObject({
      status: 42,
      stdout: `${asNobody ? 65534 : process.getuid?.()}\n${box.work}\ntyped\nCapEff:\t0000000000000000\n`,
      stderr: "",
    });
  });

  test("a secret reaches its origin, and is nowhere inside", async () => {
    const origin = await startOrigin((_, response) => response.end("ok\n"));
    const box = machine({
      asNobody,
      policy: allowing({ host: "api.shop.example", port: origin.port }),
      hosts: ["api.shop.example"],
      env: { SHOP_TOKEN: SECRET, ALSO: `Bearer ${SECRET}` },
      files: {
        "home/.config/sallyport/sallyport.toml": `[providers.shop]\nkey = "SHOP_TOKEN"\nendpoints = ["api.shop.example:${origin.port}"]`,
      },
    });
    const { stdout } = await box.sh(`
      curl -sS -H "Authorization: Bearer $SHOP_TOKEN" https://api.shop.example:${origin.port}/
      cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -r PRIVATE ${box.stateDir} /run/sallyport`);
    expect(stdout).toMatch(/^ok\n.*SHOP_TOKEN=/s);
    expect(stdout).not.toContain(SECRET);
    expect(stdout).not.toContain("PRIVATE KEY");
    expect(origin.requests[0]?.headers.authorization).toBe(`Bearer ${SECRET}`);
  });

  test("a direct connection, a DNS query and the host's Unix sockets all fail", async () => {
    const box = machine({ asNobody });
    const tcp = await listen(greeter());
    const dns = createSocket("udp4").bind(0, "127.0.0.1");
    onTestFinished(() => void dns.close());
    await once(dns, "listening");
    let reached = 0;
    dns.on("message", () => reached++);
    const paths = [join(box.dir, "host.sock"), join(box.work, "host.sock"), `\0${box.dir}`];
    for (const path of paths) {
      const server = greeter().on("connection", () => reached++);
      onTestFinished(() => void server.close());
      await once(server.listen({ path, readableAll: path[0] === "/", writableAll: path[0] === "/" }), "listening");
    }

    const script = [
      dial({ host: "127.0.0.1", port: tcp.port }),
      ...paths.map((path) => dial({ path })),
      `const resolver = new (require("dns").Resolver)({ timeout: 200, tries: 1 });
       resolver.setServers(["127.0.0.1:${dns.address().port}"]);
       resolver.resolve4("data.leak.example", (error) => console.log(error.code));`,
    ];
    const { stdout } = await box.node(script.join("\n"));
    expect(stdout).toMatch(/^(E[A-Z]+\n){5}$/);
    expect([tcp.accepted(), reached]).toEqual([0, 0]);

    // The same script does get through without confinement.
    expect((await box.node(script[2]!, ["--unconfined"])).stdout).toBe("hello\n");
  });

  test("an entry for node admits neither curl nor, through ancestry, everything", async () => {
    const origin = await startOrigin((_, response) => response.end("ok"));
    const endpoints = [{ host: "api.shop.example", port: origin.port }];
    const policy = { version: 1, network_policies: { shop: { endpoints, binaries: [{ path: process.execPath }] } } };
    const box = machine({ asNobody, policy, hosts: ["api.shop.example"] });
    const url = `https://api.shop.example:${origin.port}/`;
    const { stdout, stderr } = await box.sh(`
      curl -s ${url}; curl -s --noproxy '*' ${url} >/dev/null
      ${process.execPath} -e 'fetch("${url}").then((reply) => reply.text()).then(console.log)'`);
    expect(stdout).toBe("ok\n");
    expect(origin.requests).toHaveLength(1);
    expect(stderr).toMatch(/refused .*api\.shop\.example.* by \S*curl/);
  });

  test("a client that ignores the variables is captured, on a low port too", async () => {
    const box = machine({
      asNobody,
      policy: allowing({ host: "api.shop.example", port: 443, protocol: "rest", access: "read-only" }),
      hosts: ["api.shop.example"],
    });
    const { stdout } = await box.sh("curl -sS --noproxy '*' -X DELETE https://api.shop.example/orders/1");
    expect(JSON.parse(stdout)).toMatchObject({ error: "policy_denied" });
  });
});

describe.runIf(canConfine)("the network inside", () => {
  test("a name outside the policy fails at once, and is logged once", async () => {
    const box = machine();
    const { stdout, stderr } = await box.node(dial({ host: "data.leak.example", port: 443 }));
    expect(stdout).toBe("ENOTFOUND\n");
    expect(stderr).toContain("refused lookup of data.leak.example");
    expect(box.events().filter((event) => event.dst_endpoint?.domain === "data.leak.example")).toHaveLength(1);
  });

  test("raw TCP works where the server speaks first, and on a port that a reload adds", async () => {
    const [first, second] = [await listen(greeter()), await listen(greeter())];
    const database = (...ports: number[]) => allowing({ host: "db.shop.example", ports, protocol: "tcp" });
    const box = machine({
      policy: database(first.port),
      hosts: ["db.shop.example"],
      files: {
        // It remembers the address, as a connection pool would.
        "work/client.js": `
          const { connect } = require("net");
          const socket = connect(${first.port}, "db.shop.example").once("data", (data) => {
            console.log("first", String(data));
            const address = socket.remoteAddress;
            (function again() {
              connect(${second.port}, address)
                .once("data", (data) => console.log("second", String(data)))
                .on("error", () => setTimeout(again, 50));
            })();
          });`,
      },
    });
    const run = box.start(`${process.execPath} client.js`);
    await run.prints("first hello");
    expect(second.accepted()).toBe(0);
    box.setPolicy(database(first.port, second.port));
    expect((await run.finished).stdout).toBe("first hello\nsecond hello\n");
  });

  test("the command can run a server on its own loopback", async () => {
    const { stdout } = await machine().node(`
      const server = require("http").createServer((_, response) => response.end("mine")).listen(8080, async () => {
        console.log(await (await fetch("http://localhost:8080")).text());
        process.exit();
      });`);
    expect(stdout).toBe("mine\n");
  });
});

describe.runIf(canConfine)("the command's life", () => {
  test.each(["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1"] as const)("%s reaches the command's handler", async (signal) => {
    const run = machine().start(
      `trap 'echo caught; exit 7' ${signal.slice(3)}; echo ready; while :; do sleep 0.05; done`,
    );
    await run.prints("ready");
    run.child.kill(signal);
    expect(await run.finished).toMatchObject({ status: 7, stdout: "ready\ncaught\n" });
  });

  test("death by a signal and a missing command give the shell's statuses", async () => {
    const box = machine();
    expect((await box.sh("kill -TERM $$")).status).toBe(143);
    expect(await box.run(["no-such-program"])).toMatchObject({
      status: 127,
      stderr: expect.stringContaining("no-such-program"),
    });
    expect((await box.run(["./a=b"])).status).toBe(127);
  });

  test("signalling its whole group reaches neither the proxy nor its caller", async () => {
    expect(await machine().sh("trap '' USR1 TERM; kill -USR1 0; kill 0; echo alive")).toMatchObject({
      status: 0,
      stdout: "alive\n",
      stderr: "",
    });
  });

  // The output closes only once every process that holds it has gone.
  test("everything inside dies with the proxy", async () => {
    const run = machine().start("setsid sleep 600 & echo ready; sleep 600");
    await run.prints("ready");
    run.child.kill("SIGKILL");
    expect((await run.finished).status).toBeNull();
  });

  test("what the command leaves running dies with it", async () => {
    expect((await machine().sh("setsid sleep 600 &")).status).toBe(0);
  });

  test("it inherits only its three standard streams", async () => {
    const box = machine();
    const command = [process.execPath, ...box.args(["sh", "-c", "ls /proc/$$/fd"])];
    const { stdout } = await exec("bash", ["-c", 'exec "$@" 5<.. 200<..', "bash", ...command], box.options);
    expect(stdout).toBe("0\n1\n2\n");
  });

  test("it cannot make a user namespace, in which it could pose as another program", async () => {
    expect((await machine().run(["unshare", "--user", "true"])).stderr).toContain("Operation not permitted");
  });

  test.runIf(needs("git"))("the user's own git and Java settings stay beside the proxy's", async () => {
    const git = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.abbrev", GIT_CONFIG_VALUE_0: "9" };
    const box = machine({ env: { ...git, JAVA_TOOL_OPTIONS: "-Xmx1g" } });
    const { stdout } = await box.sh("git config core.abbrev; git config http.version; echo $JAVA_TOOL_OPTIONS");
    expect(stdout).toMatch(/^9\nHTTP\/1.1\n-Xmx1g -Dhttp.proxyHost/);
  });

  test("variables that look like secrets are withheld unless named, and a failure says so", async () => {
    const env = { CLOUD_API_KEY: "one", CI_TOKEN: "two", EDITOR: "vi", SSH_AUTH_SOCK: "/x", all_proxy: "socks5://x" };
    const box = machine({ env, flags: ["--env", "CI_TOKEN"] });
    const { stdout, stderr } = await box.sh('echo "$CLOUD_API_KEY,$CI_TOKEN,$EDITOR,$SSH_AUTH_SOCK,$all_proxy"; false');
    expect(stdout).toBe(",two,vi,,\n");
    expect(stderr).toContain("withheld as likely secrets: CLOUD_API_KEY;");
  });
});

describe.runIf(canConfine && needs("curl"))("the summary", () => {
  test("names what was refused, and its learn command allows it", async () => {
    const origin = await startOrigin((_, response) => response.end("ok"));
    const box = machine({ hosts: ["api.shop.example"] });
    const command = ["curl", "-s", `https://api.shop.example:${origin.port}/`];
    const { stderr } = await box.sh(`${command.join(" ")}; ${command.join(" ")}`);
    expect(stderr).toMatch(/refused api\.shop\.example:\d+.*\(2 times\)/);

    const learn = /: (\S.* learn .*) --write$/m.exec(stderr)?.[1];
    await exec("sh", ["-c", `${learn} > ../learnt.yaml && mv ../learnt.yaml ${box.policyFile}`], box.options);
    expect(await box.run(command)).toMatchObject({ stdout: "ok", stderr: "" });
  });
});

describe("without confinement", () => {
  test.runIf(process.platform === "linux")("run refuses, and says how to get it", async () => {
    const box = machine({ env: { PATH: tempDir() } });
    const { status, stderr } = await box.run(["/bin/sh", "-c", "echo ran > ran"]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^note: .*bubblewrap.*\nnote: .*--unconfined/m);
    expect(readdirSync(box.work)).not.toContain("ran");
  });

  test.runIf(canConfine)("bubblewrap's own complaint is passed on", async () => {
    const tools = tempDir({ bwrap: "#!/bin/sh\necho 'bwrap: no permission to create a namespace' >&2; exit 1" });
    await exec("chmod", ["+x", join(tools, "bwrap")]);
    const { status, stderr } = await machine({ env: { PATH: `${tools}:${process.env.PATH}` } }).run(["true"]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/no permission to create a namespace.*user namespaces/s);
  });

  test("--unconfined sets the variables, warns, and keeps the exit status", async () => {
    const box = machine({ env: { OPENAI_API_KEY: SECRET }, flags: ["--unconfined", "--provider", "openai"] });
    const { status, stdout, stderr } = await box.sh(
      'echo "$HTTPS_PROXY $OPENAI_API_KEY"; cat "$NODE_EXTRA_CA_CERTS"; exit 3',
    );
    expect(status).toBe(3);
    expect(stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+ \S+\n/);
    expect(stdout).toContain(readFileSync(join(box.stateDir, "public/ca.pem"), "utf8"));
    expect(stdout).not.toContain(SECRET);
    expect(stderr).toContain("not confined");
    expect((await box.run(["no-such-program"])).status).toBe(127);
  });
});
