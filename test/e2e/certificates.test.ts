import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, watch } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { request, secureTunnel } from "../support/client.ts";
import { tempDir, writeFiles } from "../support/files.ts";
import { startOrigin } from "../support/origin.ts";
import { allowing, cleanEnv, CLI, exec, sallyport, startCommand } from "../support/proxy.ts";
import { available, findTool, needs } from "../support/tools.ts";

const LONG_NAME = `${"a".repeat(63)}.${"b".repeat(63)}.example`;
const HOSTS = ["api.example", LONG_NAME];

async function start(args = []) {
  const { port } = await startOrigin();
  const policy = allowing(...HOSTS.map((host) => ({ host, port })));
  const proxy = await startCommand({ policy, hosts: HOSTS, args });
  return { proxy, port, urls: HOSTS.map((host) => `https://${host}:${port}/`) };
}

describe("leaves pass the strict checks of", () => {
  test.runIf(needs("openssl"))("OpenSSL", async () => {
    const { proxy, port } = await start();
    for (const host of HOSTS) {
      const leaf = (await secureTunnel(proxy, host, port)).getPeerX509Certificate().toString();
      const checks = ["-x509_strict", "-check_ss_sig", "-purpose", "sslserver", "-verify_hostname", host];
      const { stdout } = await exec("openssl", ["verify", ...checks, "-CAfile", proxy.caFile], { input: leaf });
      expect(stdout).toBe("stdin: OK\n");
    }
  });

  test.runIf(needs("python3"))("Python", async () => {
    const { proxy, urls } = await start();
    const script = `import ssl, sys, urllib.request
context = ssl.create_default_context()
context.verify_flags |= ssl.VERIFY_X509_STRICT
context.hostname_checks_common_name = False
for url in sys.argv[1:]: print(urllib.request.urlopen(url, context=context).status)`;
    const env = { ...(await proxy.environment()), HOME: process.env.HOME };
    expect(await exec("python3", ["-c", script, ...urls], { env })).toMatchObject({ stdout: "200\n200\n", stderr: "" });
  });

  // On macOS, Go asks the system and ignores the variables.
  test.runIf(process.platform === "linux" && needs("go"))("Go", { timeout: 300_000 }, async () => {
    const { proxy, urls } = await start();
    const dir = tempDir({
      "main.go": `package main
import ("fmt"; "net/http"; "os")
func main() {
	for _, url := range os.Args[1:] {
		response, err := http.Get(url)
		if err != nil { panic(err) }
		fmt.Println(response.StatusCode)
	}
}`,
    });
    const built = await exec("go", ["build", "-o", "get", "main.go"], { cwd: dir });
    expect(built.stderr).toBe("");
    expect((await exec(join(dir, "get"), urls, { env: await proxy.environment() })).stdout).toBe("200\n200\n");
  });
});

describe("a state folder", () => {
  const reach = async (stateDir) => {
    const { proxy, urls } = await start(["--state-dir", stateDir]);
    return (await request({ ...proxy, caFile: join(stateDir, "public/ca.pem") }, urls[0])).status;
  };

  test("gives one CA to proxies that start on it at once", async () => {
    const dir = join(tempDir(), "state");
    expect(await Promise.all([reach(dir), reach(dir), reach(dir)])).toEqual([200, 200, 200]);
  });

  test.each([1, 8, 20])("opens after a kill at step %i of the first start", async (step) => {
    const dir = tempDir();
    const child = spawn(process.execPath, [CLI, "init", "--state-dir", dir], { env: cleanEnv(dir), stdio: "ignore" });
    let steps = 0;
    const watcher = watch(dir, () => ++steps === step && child.kill("SIGKILL"));
    await once(child, "exit");
    watcher.close();
    expect(await reach(dir)).toBe(200);
  });

  /** Root may write anywhere, so it needs a read-only mount. */
  const isRoot = process.getuid?.() === 0;
  const canDenyWrites = !isRoot || available("bwrap", findTool("bwrap") !== undefined);

  function readOnly(dir, args) {
    const options = { env: cleanEnv(tempDir()) };
    if (isRoot)
      return exec("bwrap", ["--dev-bind", "/", "/", "--ro-bind", dir, dir, process.execPath, CLI, ...args], options);
    const folders = [
      dir,
      ...readdirSync(dir, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isDirectory())
        .map((entry) => join(entry.parentPath, entry.name)),
    ];
    for (const folder of folders) chmodSync(folder, 0o555);
    onTestFinished(() => folders.forEach((folder) => chmodSync(folder, 0o755)));
    return exec(process.execPath, [CLI, ...args], options);
  }

  /** As Kubernetes lays a Secret out: each top-level name is a link through `..data`. */
  async function secretVolume(leaveOut = "none") {
    const made = join(tempDir(), "state");
    await sallyport(["init", "--state-dir", made]);
    const dir = tempDir();
    mkdirSync(join(dir, "..2030_01_01"));
    cpSync(made, join(dir, "..2030_01_01"), { recursive: true });
    symlinkSync("..2030_01_01", join(dir, "..data"));
    for (const name of readdirSync(made)) if (name !== leaveOut) symlinkSync(`..data/${name}`, join(dir, name));
    return dir;
  }

  test.runIf(canDenyWrites)("is used as it is when read-only and made of links, even with other roots", async () => {
    const dir = await secretVolume();
    const ca = readFileSync(join(dir, "public/ca.pem"), "utf8");
    writeFiles(dir, { "public/ca-bundle.pem": ca });
    expect(await readOnly(dir, ["init", "--state-dir", dir])).toMatchObject({ status: 0 });
    expect(readFileSync(join(dir, "public/ca-bundle.pem"), "utf8")).toBe(ca);
  });

  test.runIf(canDenyWrites).each(["placeholder-key", "public"])(
    "that is read-only without %s says so",
    async (name) => {
      const dir = await secretVolume(name);
      const { status, stderr } = await readOnly(dir, ["init", "--state-dir", dir]);
      expect([status, stderr]).toEqual([1, expect.stringMatching(new RegExp(`${name}.* is missing .* read-only`))]);
    },
  );

  test.runIf(canDenyWrites)("that is read-only and publishes another CA is refused", async () => {
    const dir = await secretVolume();
    writeFiles(dir, { "public/ca.pem": readFileSync(join(await secretVolume(), "public/ca.pem")) });
    expect((await readOnly(dir, ["init", "--state-dir", dir])).stderr).toContain("holds another CA");
  });
});
