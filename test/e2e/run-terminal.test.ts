import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { shellQuote } from "../../src/cli/shell.ts";
import { canConfine, machine, type RunSetup } from "../confine/support.ts";
import { writeFiles } from "../support/files.ts";
import { needs } from "../support/tools.ts";

/** An interactive shell in a real terminal, in which `run` is `sallyport run ... --`. */
function terminal(setup: RunSetup = {}) {
  const box = machine(setup);
  const words = [process.execPath, ...box.args([])].map(shellQuote).join(" ");
  writeFiles(box.dir, { "bin/run": `#!/bin/sh\nexec ${words} "$@"\n` });
  chmodSync(join(box.dir, "bin/run"), 0o755);
  const env = { ...box.options.env, PATH: `${box.dir}/bin:${process.env.PATH}`, PS1: "outside$ ", SHELL: "/bin/sh" };

  const server = ["-S", join(box.dir, "tmux"), "-f", "/dev/null"];
  const tmux = (...args: string[]) => execFileSync("tmux", [...server, ...args], { env, encoding: "utf8" });
  tmux("new-session", "-d", "-x", "200", "-y", "50", "-c", box.work, "bash", "--norc", "--noprofile");
  onTestFinished(() => void spawnSync("tmux", [...server, "kill-server"]));

  const screen = () => tmux("capture-pane", "-p", "-J");
  return {
    ...box,
    tmux,
    screen,
    type: (line: string) => tmux("send-keys", "-l", `${line}\r`),
    press: (key: string) => tmux("send-keys", key),
    shows: (pattern: RegExp) => expect.poll(screen, { timeout: 40_000 }).toMatch(pattern),
  };
}

const AGENT = `
  const say = console.log;
  let interrupts = 0;
  process.on("SIGINT", () => say("interrupt", ++interrupts));
  process.stdout.on("resize", () => say("columns", process.stdout.columns));
  require("readline").createInterface({ input: process.stdin, terminal: false }).on("line", (line) => {
    if (line === "quit") process.exit(5);
    else if (line === "suspend") process.kill(process.pid, "SIGTSTP");
    else say("heard", line, "after", interrupts);
  });
  require("fs").writeFileSync("/dev/tty", "ready\\n");`;

async function startAgent() {
  const session = terminal({ files: { "work/agent.js": AGENT } });
  session.type(`run ${process.execPath} agent.js`);
  await session.shows(/ready$/m);
  return session;
}

describe.runIf(canConfine && needs("tmux", "bash", "perl"))("in a terminal", () => {
  test("Ctrl-C reaches the command once and it lives on, resizes arrive, and its status comes back", async () => {
    const session = await startAgent();
    session.press("C-c");
    await session.shows(/interrupt 1/);
    session.tmux("resize-window", "-x", "120");
    await session.shows(/columns 120/);
    session.type("more");
    await session.shows(/heard more after 1/);
    session.type("quit");
    await session.shows(/outside\$\s*$/);
    session.type("echo status $?");
    await session.shows(/status 5/);
  });

  test.each(["Ctrl-Z", "the command itself"])("a job suspended by %s resumes with fg", async (how) => {
    const session = await startAgent();
    if (how === "Ctrl-Z") session.press("C-z");
    else session.type("suspend");
    await session.shows(/Stopped/);
    session.type("fg");
    await session.shows(/fg\n.*agent\.js/);
    session.type("again");
    await session.shows(/heard again/);
  });

  test("a shell inside has job control of its own, and gives the terminal back", async () => {
    const session = terminal();
    session.type("run env PS1='inside$ ' bash --norc");
    await session.shows(/^inside\$/m);
    session.type("sh -c 'echo asleep; exec sleep 600'");
    await session.shows(/^asleep/m);
    session.press("C-z");
    await session.shows(/Stopped.*\ninside\$/);
    session.type("kill -9 %1; wait; getent hosts nope.example; exit 4");
    await session.shows(/refused lookup of nope.example.*outside\$\s*$/s);
    session.type("echo status $?");
    await session.shows(/status 4/);
  });

  test("the command cannot type into the terminal", async () => {
    const session = terminal({
      files: { "work/type.pl": 'my $key = "x"; print ioctl(STDIN, 0x5412, $key) ? "typed\\n" : "failed: $!\\n";' },
    });
    session.type("run perl type.pl");
    await session.shows(/failed: Operation not permitted/);
  });

  test("the proxy's messages wait until the command has ended", async () => {
    const session = await startAgent();
    session.setPolicy({ version: 1, misspelt: true });
    await expect.poll(() => JSON.stringify(session.events())).toContain("misspelt");
    expect(session.screen()).not.toContain("misspelt");
    session.type("quit");
    await session.shows(/misspelt/);
  });

  test("a changed policy is shown and asked about, and the command gets the input after the answer", async () => {
    const session = terminal({ files: { "work/policy.yaml": "version: 1\n" }, flags: ["--policy", "policy.yaml"] });
    await session.run(["true"]);
    writeFiles(session.work, { "policy.yaml": "version: 1 # changed\n" });
    const command = "clear; run sh -c 'echo ready; read line; echo heard $line'";

    session.type(command);
    await session.shows(/\+version: 1 # changed.*\[y\/N\]/s);
    session.type("");
    await session.shows(/was not accepted.*outside\$/s);

    session.type(command);
    await session.shows(/\[y\/N\]\s*$/);
    session.type("y");
    await session.shows(/^ready/m);
    session.type("this");
    await session.shows(/heard this/);
  });
});
