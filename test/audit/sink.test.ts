import { execFileSync } from "node:child_process";
import {
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
} from "node:fs";
import { Socket } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Sink } from "../../src/audit/sink.ts";
import { tempDir } from "../support/files.ts";
import { needs } from "../support/tools.ts";
import { makeRefusal, makeTrace, openLog, parseEvents, readEvents, stageNote } from "./fixtures.ts";

const say = (log, message: string) => log.notify({ kind: "warning", message });
const messages = (file: string) => readEvents(file).map((event) => event.message);

test("makes a private file and its folder, and writes without being closed", async () => {
  const { log, file } = await openLog({ file: join(tempDir(), "logs/audit.jsonl") });
  say(log, "one");
  await expect.poll(() => messages(file)).toEqual(["one"]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("refuses to open where it cannot write", async () => {
  await expect(openLog({ file: tempDir() })).rejects.toThrow("EISDIR");
});

test.each([
  ["a whole line", "{}\n", "{}"],
  ["a line torn by a crash", '{"time":17', '{"time":17'],
])("starts a line of its own after %s", async (_, before, first) => {
  const { log, file } = await openLog({ file: join(tempDir({ log: before }), "log") });
  say(log, "one");
  await log.close();
  const lines = readFileSync(file, "utf8").split("\n");
  expect([lines[0], JSON.parse(lines[1]).message, lines.length]).toEqual([first, "one", 3]);
});

test("the queue may hold exactly its limit", async () => {
  const sink = await Sink.open({ file: join(tempDir(), "log"), queueBytes: 10, warn() {} });
  sink.write("123456789\n");
  expect(sink.accepting).toBe(true);
  sink.write("\n");
  expect(sink.accepting).toBe(false);
  await expect.poll(() => sink.accepting).toBe(true);
  await sink.close();
});

describe("rotation", () => {
  test.each([
    ["a rename", (file) => renameSync(file, `${file}.1`)],
    ["truncation", (file) => truncateSync(file)],
    ["removal of the folder", (file) => rmSync(dirname(file), { recursive: true })],
  ])("by %s needs no signal", async (_, rotate) => {
    const { log, file, warnings } = await openLog();
    say(log, "before");
    await expect.poll(() => messages(file)).toEqual(["before"]);
    rotate(file);
    say(log, "after");
    await log.close();
    expect([messages(file), warnings]).toEqual([["after"], []]);
  });

  test("with a signal makes the new file at once", async () => {
    const { log, file } = await openLog();
    renameSync(file, `${file}.1`);
    log.reopen();
    await expect.poll(() => existsSync(file)).toBe(true);
  });

  test("recovers from a failed reopening even with nothing to write", async () => {
    const { log, file } = await openLog();
    rmSync(file);
    mkdirSync(file);
    log.reopen();
    await expect.poll(() => log.accepting).toBe(false);
    rmSync(file, { recursive: true });
    await expect.poll(() => log.accepting).toBe(true);
  });

  test("keeps to the renamed file while the new one cannot be made", async () => {
    const { log, file, warnings } = await openLog();
    renameSync(file, `${file}.1`);
    mkdirSync(file);
    say(log, "old");
    await expect.poll(() => messages(`${file}.1`)).toEqual(["old"]);
    expect([log.accepting, warnings]).toEqual([true, [expect.stringContaining("rotated file")]]);

    rmSync(`${file}.1`);
    say(log, "new");
    await expect.poll(() => log.accepting).toBe(false);
    rmSync(file, { recursive: true });
    await expect.poll(() => log.accepting).toBe(true);
    expect(messages(file)).toEqual(["new"]);
  });
});

describe.runIf(existsSync("/dev/full"))("a full disk", () => {
  async function openFull() {
    const file = join(tempDir(), "audit.jsonl");
    symlinkSync("/dev/full", file);
    const opened = await openLog({ file });
    say(opened.log, "kept");
    await expect.poll(() => opened.log.accepting).toBe(false);
    return opened;
  }

  test("stops traffic, and everything is written once there is room", async () => {
    const { log, file, warnings } = await openFull();
    for (let index = 0; index < 5; index++) makeTrace(log).end(makeRefusal("unavailable"));
    rmSync(file);
    await expect.poll(() => readEvents(file)).toMatchObject([{ message: "kept" }, { count: 5, disposition: "Error" }]);
    expect(log.accepting).toBe(true);
    expect(warnings).toEqual([expect.stringContaining("ENOSPC"), expect.stringContaining("recovered")]);
  });

  test("does not hold up a stop, which says how much was not written", async () => {
    const { log, warnings } = await openFull();
    say(log, "second");
    await log.close();
    expect(warnings.at(-1)).toMatch(/^2 audit events could not be written/);
  });
});

describe.runIf(needs("mkfifo"))("a named pipe", () => {
  function attach(file: string) {
    const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    const reader = {
      text: "",
      start() {
        const socket = new Socket({ fd, writable: false }).setEncoding("utf8");
        onTestFinished(() => void socket.destroy());
        return socket.on("data", (text) => (reader.text += text));
      },
    };
    return reader;
  }

  async function openPipe() {
    const file = join(tempDir(), "pipe");
    execFileSync("mkfifo", [file]);
    const reader = attach(file);
    return { reader, ...(await openLog({ file, limits: { audit_queue_bytes: 200_000 } })) };
  }

  test("whose reader stalls stops traffic, bounds what open streams add, and accounts for every event", async () => {
    const { log, reader } = await openPipe();
    const stream = makeTrace(log, { kind: "websocket" });
    stream.allow();
    for (let index = 0; index < 5000; index++) stream.note(stageNote());
    stream.end();
    expect(log.accepting).toBe(false);

    reader.start();
    await expect.poll(() => parseEvents(reader.text).at(-1).metadata.event_code).toBe("lost");
    const events = parseEvents(reader.text);
    expect(events.at(-2).metadata.event_code).toBe("end");
    expect(events.length - 3 + events.at(-1).count).toBe(5000);
    expect(reader.text.length).toBeLessThan(410_000);
    expect(log.accepting).toBe(true);
  });

  test("whose reader goes away stops traffic until another comes", async () => {
    const { log, file, reader } = await openPipe();
    reader.start().destroy();
    say(log, "kept");
    await expect.poll(() => log.accepting).toBe(false);
    const next = attach(file);
    next.start();
    await expect.poll(() => parseEvents(next.text)).toMatchObject([{ message: "kept" }]);
    await expect.poll(() => log.accepting).toBe(true);
  });
});
