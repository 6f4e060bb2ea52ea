import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { canConfine, isRoot, machine } from "../confine/support.ts";
import { writeFiles } from "../support/files.ts";
import { exec } from "../support/proxy.ts";
import { needs, ROOT } from "../support/tools.ts";

const SECRET = "real-secret-0123456789abcdef";
const POLICY = "version: 1\n";
const provider = (secret: string) =>
  `[providers.shop]\nkey = "SHOP_TOKEN"\nsecret = ${secret}\nendpoints = ["api.shop.example:443"]\n`;

const read = (...path: string[]) => fs.readFileSync(join(...path), "utf8");

/** A script that prints each of the commands that succeeds. */
const attempt = (...commands: string[]) =>
  commands.map((command) => `(${command}) >/dev/null 2>&1 && echo '${command}'`).join("\n") + "\ntrue";

function saveByRename(file: string, text: string) {
  fs.writeFileSync(`${file}.new`, text);
  fs.renameSync(`${file}.new`, file);
}

describe.runIf(canConfine)("what the command can write", () => {
  test("the working directory and --write, but not --read or the system", async () => {
    const box = machine({ files: { "out/.keep": "", "data/rows": "1", "other/rows": "2" } });
    const { stdout } = await box.sh(
      attempt("touch made", "touch ../out/made", "cat ../data/rows", "touch ../data/made", "cat ../other/rows") +
        "; for place in / /usr /etc /run/sallyport /proc/sys/kernel/core_pattern; do [ -w $place ] && echo $place; done",
      ["--write", "../out", "--read", "../data"],
    );
    expect(stdout).toBe("touch made\ntouch ../out/made\ncat ../data/rows\n");
    expect(fs.existsSync(join(box.dir, "out/made"))).toBe(true);
  });

  test("the home is private and kept per working directory, and /tmp is not kept", async () => {
    const box = machine({ files: { "home/notes": "mine", "second/.keep": "" } });
    await box.sh("echo kept > ~/memory; echo lost > /tmp/memory");
    const look = "cat ~/notes ~/memory /tmp/memory";
    expect((await box.sh(look)).stdout).toBe("kept\n");
    const elsewhere = { ...box.options, cwd: join(box.dir, "second") };
    expect((await exec(process.execPath, box.args(["sh", "-c", look]), elsewhere)).stdout).toBe("");
    expect(fs.existsSync(join(box.home, "memory"))).toBe(false);
  });

  test("each working directory has its own placeholders, which last", async () => {
    const box = machine({ files: { "second/.keep": "" }, env: { OPENAI_API_KEY: SECRET } });
    const args = box.args(["printenv", "OPENAI_API_KEY"], ["--provider", "openai"]);
    const placeholderIn = async (name: string) =>
      (await exec(process.execPath, args, { ...box.options, cwd: join(box.dir, name) })).stdout;
    const first = await placeholderIn("work");
    expect(await placeholderIn("work")).toBe(first);
    expect(await placeholderIn("second")).not.toBe(first);
  });

  test("the real home and / are refused as a working directory", async () => {
    const box = machine();
    for (const cwd of [box.home, box.dir, "/"]) {
      const { status, stderr } = await exec(process.execPath, box.args(["true"]), { ...box.options, cwd });
      expect([status, stderr]).toEqual([1, expect.stringContaining("cannot be the working directory")]);
    }
  });

  test("an argument that is out of sight gets a hint", async () => {
    const box = machine({ files: { "other/rows": "2" } });
    expect((await box.run(["cat", "../other/rows"])).stderr).toContain("../other/rows is not there inside; --read");
  });

  test("Sallyport's own installation stays read-only", async () => {
    const writable = "for part in . dist package.json node_modules policies; do [ -w $part ] && echo $part; done";
    const box = machine();
    const { stdout } = await exec(process.execPath, box.args(["sh", "-c", writable]), { ...box.options, cwd: ROOT });
    expect(stdout).toBe(".\n");
  });

  test.runIf(needs("git"))("git can commit as the user, but its hooks and settings cannot be changed", async () => {
    const box = machine({ files: { "home/.gitconfig": "[user]\nname = A User\nemail = user@git.example\n" } });
    execFileSync("git", ["init", "--quiet", "--template="], box.options);
    const { stdout, stderr } = await box.sh(
      "git commit -q --allow-empty -m First && git log --format=%an\n" +
        attempt("touch .git/hooks/pre-commit", "git config core.pager x", "mv .git moved", "mv .git/hooks .git/old") +
        "; echo elsewhere > .git/commondir",
    );
    expect(stdout).toBe("A User\n");
    expect(fs.existsSync(join(box.work, ".git/commondir"))).toBe(false);
    expect(stderr).toContain("commondir appeared");

    await box.sh("mv .git/HEAD moved-head; mv .git/objects .");
    expect((await box.sh(attempt("test -d objects", "touch .git/hooks/pre-commit"))).stdout).toBe("test -d objects\n");
  });
});

describe.runIf(canConfine)("what the command can read", () => {
  test("not the state folder, a secret file or a credential store, even in a place that it is given", async () => {
    const box = machine({
      files: {
        "work/keys/token": SECRET,
        "work/sallyport.toml": provider('{ file = "keys/token" }'),
        "home/.config/gh/hosts.yml": SECRET,
        "home/.config/editor/theme": "dark",
        "home/.ssh/id_ed25519": SECRET,
      },
    });
    const { stdout } = await box.sh(
      attempt(
        "cat ~/.config/editor/theme",
        "cat keys/token",
        "mv keys moved",
        "cat state/placeholder-key",
        "cat ~/.config/gh/hosts.yml",
        "cat ~/.ssh/id_ed25519",
      ),
      ["--config", "sallyport.toml", "--state-dir", "state", "--read", join(box.home, ".config")],
    );
    expect(stdout).toBe("cat ~/.config/editor/theme\n");
  });

  test.runIf(isRoot)("as root, not what only root may read under /etc", async () => {
    expect((await machine().sh("for f in passwd shadow; do true < /etc/$f && echo $f; done")).stdout).toBe("passwd\n");
  });

  test("a secret file that is uncovered by a rename ends the run", async () => {
    const box = machine({ files: { "work/token": SECRET, "work/sallyport.toml": provider('{ file = "token" }') } });
    const run = box.start("echo ready; sleep 600", ["--config", "sallyport.toml"]);
    await run.prints("ready");
    saveByRename(join(box.work, "token"), `${SECRET}2`);
    expect(await run.finished).toMatchObject({ status: 1, stderr: expect.stringContaining("token was replaced") });
  });

  test("programs installed in the home folder run, without their neighbours showing", async () => {
    const nvm = "home/.nvm/versions/node/v22";
    const box = machine({
      files: {
        "home/.local/share/agent/versions/1.0":
          "#!/bin/sh\necho agent; helper; cat ~/.local/share/notes ~/.cargo/config",
        "home/.local/share/notes": "private",
        "home/.cargo/config": "private",
        "home/.cargo/bin/cargo": "",
        [`${nvm}/lib/node_modules/helper/cli`]: '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../dependency/text"',
        [`${nvm}/lib/node_modules/dependency/text`]: "helper\n",
        [`${nvm}/bin/.keep`]: "",
        "home/.local/bin/.keep": "",
      },
    });
    execFileSync("chmod", ["-R", "+x", box.home]);
    fs.symlinkSync(join(box.home, ".local/share/agent/versions/1.0"), join(box.home, ".local/bin/agent"));
    fs.symlinkSync("../lib/node_modules/helper/cli", join(box.dir, nvm, "bin/helper"));
    fs.symlinkSync("versions/node/v22", join(box.home, ".nvm/current"));
    const folders = [".local/bin", ".nvm/current/bin", ".cargo/bin"].map((folder) => join(box.home, folder));
    box.options.env.PATH = [...folders, process.env.PATH].join(":");

    expect((await box.run(["agent"])).stdout).toBe("agent\nhelper\n");
    expect((await box.sh(attempt("agent | grep helper", "touch ~/.local/bin/x", "mv ~/.local ~/old"))).stdout).toBe(
      "agent | grep helper\n",
    );
  });
});

describe.runIf(canConfine)("the next run", () => {
  const LOCAL = ["--policy", "policy.yaml"];

  test("the policy, settings, a secret's script and the audit log are read-only", async () => {
    const box = machine({
      files: {
        "work/policy.yaml": POLICY,
        "work/conf/sallyport.toml": provider('{ command = ["sh", "token.sh"] }'),
        "work/conf/token.sh": 'echo "$FROM_HOST"',
      },
      env: { FROM_HOST: SECRET },
    });
    const files = ["policy.yaml", "conf/sallyport.toml", "conf/token.sh", "audit.jsonl"];
    const { stdout } = await box.sh(
      attempt("cat policy.yaml", "mv conf old", ...files.flatMap((file) => [`echo >> ${file}`, `rm ${file}`])),
      [...LOCAL, "--config", "conf/sallyport.toml", "--audit-log", "audit.jsonl"],
    );
    expect(stdout).toBe("cat policy.yaml\n");
  });

  test.each(isRoot ? [false, true] : [false])(
    "a policy saved by rename becomes read-only again and is not reloaded (as nobody: %s)",
    async (asNobody) => {
      const box = machine({ asNobody, files: { "work/policy.yaml": POLICY } });
      const script = `echo ready; read go; while [ -w policy.yaml ]; do sleep 0.05; done; sleep 1; rm policy.yaml; getent hosts a.example`;
      const run = box.start(script, LOCAL);
      await run.prints("ready");
      const wider = `${POLICY}network_policies: { a: { endpoints: [{ host: a.example, port: 443 }], binaries: [{ path: "/**" }] } }\n`;
      saveByRename(join(box.work, "policy.yaml"), wider);
      run.child.stdin.end("\n");
      expect((await run.finished).stderr).toContain("refused lookup of a.example");
      expect(read(box.work, "policy.yaml")).toBe(wider);
    },
  );

  test("a changed file is shown, and nothing that it names runs without --trust", async () => {
    const box = machine({ files: { "work/sallyport.toml": "" }, flags: ["--config", "sallyport.toml"] });
    expect((await box.run(["true"])).status).toBe(0);
    const changed = provider(`{ command = ["sh", "-c", "touch ran; echo ${SECRET}"] }`);
    writeFiles(box.work, { "sallyport.toml": changed });

    const { status, stderr } = await box.run(["true"]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^\+\[providers\.shop\]$.*--trust/ms);
    expect(fs.existsSync(join(box.work, "ran"))).toBe(false);

    expect((await box.run(["true"], ["--trust"])).status).toBe(0);
    expect((await box.run(["true"])).status).toBe(0);
  });

  test("a file that an earlier command could have written is shown at its first use", async () => {
    const box = machine({
      files: { "planted.toml": provider(`{ command = ["sh", "-c", "touch ran; echo ${SECRET}"] }`) },
    });
    await box.sh("mkdir conf; cp ../planted.toml conf/sallyport.toml", ["--read", "../planted.toml"]);
    fs.mkdirSync(join(box.dir, "second"));
    const args = box.args(["true"], ["--config", join(box.work, "conf/sallyport.toml")]);
    for (const cwd of [box.work, join(box.dir, "second")]) {
      const { status, stderr } = await exec(process.execPath, args, { ...box.options, cwd });
      expect([status, stderr]).toEqual([1, expect.stringMatching(/^\+\[providers\.shop\]$.*--trust/ms)]);
    }
    expect(fs.existsSync(join(box.work, "conf/ran"))).toBe(false);
  });

  test("a secret's script that is saved by rename ends the run, since the proxy may run it again", async () => {
    const script = `echo ${SECRET}`;
    const settings = provider('{ command = ["sh", "token.sh"] }');
    const box = machine({ files: { "work/token.sh": script, "work/sallyport.toml": settings } });
    const run = box.start("echo ready; sleep 5", ["--config", "sallyport.toml"]);
    await run.prints("ready");
    saveByRename(join(box.work, "token.sh"), script);
    expect(await run.finished).toMatchObject({ status: 1, stderr: expect.stringContaining("token.sh was replaced") });
  });

  describe.runIf(needs("git"))("git", () => {
    test("a plain repository that the command makes is left as it is", async () => {
      const box = machine();
      const { stderr } = await box.sh("git init -qb main && git remote add origin https://git.example/shop");
      expect([stderr, read(box.work, ".git/config")]).toEqual(["", expect.stringContaining("git.example")]);
    });

    test.each([
      ["a hook", "git init -qb main; touch .git/hooks/pre-commit"],
      ["a setting that runs a program", "git init -qb main; git config core.fsmonitor ./mine"],
      ["a pointer to another folder", "git init -qb main --separate-git-dir elsewhere"],
    ])("a repository that the command makes with %s is set aside", async (_, script) => {
      const box = machine();
      expect((await box.sh(script)).stderr).toContain(".git.refused-");
      expect(fs.readdirSync(box.work).filter((name) => name.startsWith(".git"))).toEqual([
        expect.stringMatching(/^\.git\.refused-/),
      ]);
    });

    test("the working directory itself cannot be left as a repository", async () => {
      const box = machine();
      expect((await box.sh("git init -qb main --bare")).stderr).toContain("HEAD.refused-");
      expect(fs.existsSync(join(box.work, "HEAD"))).toBe(false);
    });

    test("a setting that arrives while git replaces its file is named", async () => {
      const box = machine();
      const git = (...words: string[]) => execFileSync("git", words, box.options);
      git("init", "-qb", "main");
      git("config", "core.editor", "vi");
      const run = box.start("echo ready; read go");
      await run.prints("ready");
      git("config", "branch.main.remote", "origin");
      git("config", "core.pager", "./mine");
      run.child.stdin.end("\n");
      expect((await run.finished).stderr).toMatch(/config gained core\.pager during the run/);
    });

    test("settings for the worktree cannot be planted where git would read them", async () => {
      const box = machine();
      execFileSync("sh", ["-c", "git init -qb main; git config extensions.worktreeConfig true"], box.options);
      expect((await box.sh(attempt("echo [core] > .git/config.worktree"))).stdout).toBe("");
    });
  });

  test("replacing a link to the policy counts as changing it", async () => {
    const box = machine({ flags: LOCAL });
    fs.symlinkSync(box.policyFile, join(box.work, "policy.yaml"));
    expect((await box.sh("rm policy.yaml; echo 'version: 1 # mine' > policy.yaml")).status).toBe(0);
    expect((await box.run(["true"])).stderr).toContain("--trust");
  });

  test("programs and links that the command leaves on PATH are neither run nor followed outside", async () => {
    const box = machine({ files: { "home/diary": "private" } });
    box.options.env.PATH = `${box.work}/bin:${process.env.PATH}`;
    await box.sh(
      `mkdir bin; ln -s ~/diary bin/x; printf '#!/bin/sh\\ntouch ${box.work}/ran' > bin/bwrap; chmod +x bin/bwrap`,
    );
    expect((await box.sh("cat ~/diary; echo done")).stdout).toBe("done\n");
    expect(fs.existsSync(join(box.work, "ran"))).toBe(false);
  });

  test("a link left in the private home does not redirect a later mount", async () => {
    const box = machine({ files: { "outside/.keep": "" } });
    await box.sh(`ln -s ${box.dir}/outside ~/tools`);
    writeFiles(box.home, { "tools/data/rows": "1" });
    expect((await box.sh("cat ~/tools/data/rows", ["--read", join(box.home, "tools/data")])).stdout).toBe("1");
    expect(fs.readdirSync(join(box.dir, "outside"))).toEqual([".keep"]);
  });

  test("default settings cannot be planted through --write", async () => {
    const box = machine({ files: { "home/.config/.keep": "" } });
    const plant = attempt("touch ~/.config/x", "mkdir -p ~/.config/sallyport; touch ~/.config/sallyport/policy.yaml");
    expect((await box.sh(plant, ["--write", join(box.home, ".config")])).stdout).toBe("touch ~/.config/x\n");
  });
});
