import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempDir } from "../support/files.ts";
import { GIT_ENV, gitServer } from "../support/git-server.ts";
import { startOrigin } from "../support/origin.ts";
import { cleanEnv, CLI, exec, sallyport, startCommand } from "../support/proxy.ts";
import { needs } from "../support/tools.ts";

const POLICY = `# Ours, by the way.
version: 1

network_policies:
  docs:   # aligned by hand
    endpoints: [{ host: docs.example, port: 443, protocol: rest, enforcement: enforce, access: read-only }]
    binaries:  [{ path: "/**" }]

# The end.
`;

test.runIf(process.platform === "linux" && needs("git", "curl", "bash"))(
  "rounds of a real job and learn end in a run with no denial, and allow no more than the job needs",
  async () => {
    const git = await startOrigin(gitServer().handler);
    const api = await startOrigin();
    const [repository, orders] = [
      `https://git.example:${git.port}/acme/shop.git`,
      `https://api.example:${api.port}/orders`,
    ];
    const job = (id) => `set -e
      rm -rf shop; git clone --quiet ${repository}
      curl -sSf ${orders}/@acme%2Fshop
      curl -sSf -d '{}' ${orders}/${id}/lines`;

    let policy = POLICY;
    const round = async (script) => {
      const proxy = await startCommand({ policy, hosts: ["git.example", "api.example"] });
      const env = { ...(await proxy.environment()), ...GIT_ENV };
      const { status } = await exec("bash", ["-c", script], { cwd: proxy.dir, env });
      await proxy.stop();
      const learned = await sallyport(["learn", proxy.auditFile, "--policy", proxy.policyFile, "--write", "--yes"]);
      expect(learned.status).toBe(0);
      policy = readFileSync(proxy.policyFile, "utf8");
      return { status, denials: proxy.events().filter(({ action }) => action === "Denied").length };
    };

    const rounds = [];
    for (let id = 1; id <= 5; id++) rounds.push(await round(job(id)));
    expect(rounds.map(({ denials }) => denials)).toEqual([1, 1, 1, 1, 0]);
    expect(rounds.at(-1).status).toBe(0);
    expect(policy.split("\n")).toEqual(expect.arrayContaining(POLICY.split("\n")));

    const more = `curl -sf -X DELETE ${orders}/1/lines || curl -sf -d x ${orders}/1 || curl -sf ${repository}/info/refs`;
    expect((await round(more)).denials).toBe(3);
  },
  180_000,
);

describe("the command", () => {
  const refused = (domain) =>
    `${JSON.stringify({ dst_endpoint: { domain, port: 443 }, unmapped: { cause: "host", attempts: [] } })}\n`;
  const prepare = (policy = POLICY) =>
    tempDir({ "policy.yaml": policy, log: refused("a.example") + refused("b.example") });
  const read = (dir, name = "policy.yaml") => readFileSync(join(dir, name), "utf8");
  const write = (dir, input, args = ["--policy", "policy.yaml"]) =>
    exec(process.execPath, [CLI, "learn", "log", "--write", ...args], { cwd: dir, env: cleanEnv(dir), input });

  test("prints a policy that passes check, and changes no file", async () => {
    const dir = prepare();
    const { stdout, stderr } = await sallyport(["learn", "log", "--policy", "policy.yaml"], dir);
    expect(stderr).toContain("new: a.example:443 for every program");
    expect(read(dir)).toBe(POLICY);
    writeFileSync(join(dir, "learned.yaml"), stdout);
    expect(await sallyport(["check", "--offline", "learned.yaml"], dir)).toMatchObject({ status: 0, stderr: "" });
  });

  test("asks about each new host, and saves only those accepted", async () => {
    const dir = prepare();
    const { status, stdout, stderr } = await write(dir, "n\ny\ny\n");
    expect([status, stderr]).toEqual([0, expect.stringMatching(/Allow a.example:443.*\nAllow b.example:443.*\nSave /)]);
    expect(stdout).toContain("+  learned_b_example:");
    expect(read(dir).match(/learned_\w+/g)).toEqual(["learned_b_example"]);
  });

  test.each(["", "y\ny\n", "y\ny\nno\n"])("saves nothing after the answers %j", async (input) => {
    const dir = prepare();
    expect((await write(dir, input)).status).toBe(1);
    expect(read(dir)).toBe(POLICY);
  });

  test("keeps a link, the mode, a byte-order mark and CRLF", async () => {
    const dir = prepare(`\uFEFF${POLICY.replaceAll("\n", "\r\n")}`);
    chmodSync(join(dir, "policy.yaml"), 0o640);
    symlinkSync("policy.yaml", join(dir, "link.yaml"));
    await write(dir, "", ["--policy", "link.yaml", "--yes"]);
    expect(lstatSync(join(dir, "link.yaml")).isSymbolicLink()).toBe(true);
    expect(statSync(join(dir, "policy.yaml")).mode & 0o777).toBe(0o640);
    expect(read(dir)).toMatch(/^\uFEFF# Ours[^]*learned_a_example/);
    expect(read(dir)).not.toMatch(/[^\r]\n/);
  });

  test("does not overwrite an edit made while it was asking", async () => {
    const dir = prepare();
    const args = [CLI, "learn", "log", "--write", "--policy", "policy.yaml"];
    const child = spawn(process.execPath, args, { cwd: dir, env: cleanEnv(dir) });
    await once(child.stdout, "data");
    writeFileSync(join(dir, "policy.yaml"), "version: 1\n");
    child.stdin.end("y\ny\ny\n");
    expect(await once(child, "exit")).toEqual([1, null]);
    expect(read(dir)).toBe("version: 1\n");
  });

  test("builds on a provider's endpoints without editing its profile", async () => {
    const [dst_endpoint, path] = [{ domain: "api.github.com", port: 443 }, "/repos/a/b/branches/x%2Fy"];
    const mutation = { protocol: "graphql", path: "/graphql", type: "mutation", name: "", fields: ["addStar"] };
    const events = [
      { dst_endpoint, http_request: { url: { path } }, unmapped: { cause: "protocol" } },
      { dst_endpoint, unmapped: { cause: "rule", attempts: [{ protocol: "rest", method: "POST", path: "/gists" }] } },
      { dst_endpoint, unmapped: { cause: "rule", attempts: [mutation] } },
    ];
    const dir = tempDir({ "policy.yaml": POLICY, log: events.map((event) => JSON.stringify(event)).join("\n") });
    const flags = ["--policy", "policy.yaml", "--provider", "github"];
    // Every GraphQL endpoint for a path must allow an operation, so only the profile itself could.
    expect((await write(dir, "", [...flags, "--yes"])).stderr).toContain("not learned for api.github.com:443");
    const status = async (method, target, ...more) =>
      (await sallyport(["explain", ...flags, method, `https://api.github.com${target}`, ...more], dir)).status;
    const star = ["--body", '{"query":"mutation { addStar }"}'];
    const verdicts = [
      status("GET", path),
      status("POST", "/gists"),
      status("POST", "/graphql", ...star),
      status("PUT", "/gists"),
    ];
    expect(await Promise.all(verdicts)).toEqual([0, 0, 1, 1]);
  });

  test("extends the bundled policy into the user's own", async () => {
    const dir = prepare();
    await write(dir, "", ["--yes"]);
    expect(read(dir, ".config/sallyport/policy.yaml")).toMatch(/github\.com[^]*learned_a_example/);
    expect((await sallyport(["explain", "GET", "https://a.example/"], dir)).status).toBe(0);
  });
});
