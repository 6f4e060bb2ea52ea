import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { configure, serve, type Configuration } from "../contenders/sallyport.ts";
import type { Lab } from "../lab/lab.ts";
import { execute } from "../lab/processes.ts";
import { requestOnce } from "../load/requests.ts";
import { costOfCommand, type Feature } from "./cost.ts";

const BATCH = 1000;
const REFUSED_ONE_IN = 10;
const RESOURCES = 50;
const PATH = "/v1/messages";

interface SampleLines {
  allowed: string;
  refused: string;
}

/** The line in which a real proxy logs its decision on the load's request. */
async function loggedLine(lab: Lab, configuration: Configuration): Promise<string> {
  const proxy = await serve(lab, configuration);
  try {
    await requestOnce(proxy);
    for (;;) {
      const lines = readFileSync(proxy.auditFile, "utf8").split("\n").slice(0, -1);
      const line = lines.find((each) => each.includes(PATH));
      if (line) return line;
      await setTimeout(20);
    }
  } finally {
    await proxy.stop();
  }
}

async function sampleLines(lab: Lab): Promise<SampleLines> {
  const rules = { protocol: "rest", access: "read-only", enforcement: "audit" };
  return { allowed: await loggedLine(lab, {}), refused: await loggedLine(lab, { rules }) };
}

/** Every refusal is for a path of its own, as when an agent walks through an API's objects. */
function writeLog(file: string, events: number, { allowed, refused }: SampleLines): void {
  const line = (index: number) => {
    if (index % REFUSED_ONE_IN) return `${allowed}\n`;
    return `${refused.replaceAll(PATH, `/v2/resource-${(index / REFUSED_ONE_IN) % RESOURCES}/items/${index}`)}\n`;
  };
  for (let first = 0; first < events; first += BATCH) {
    appendFileSync(file, Array.from({ length: BATCH }, (_, offset) => line(first + offset)).join(""));
  }
}

async function timeLearn(lab: Lab, events: number): Promise<number> {
  const { command, where } = configure(lab);
  const file = join(where.dir, "events.jsonl");
  writeLog(file, events, await lab.once("audit-lines", () => sampleLines(lab)));
  const { stdout, ms } = await execute(command("learn", file), where).finally(() => rmSync(file));
  if (!stdout.includes("/v2/")) throw new Error("learn proposed no rule for the refused paths");
  return ms;
}

export const LEARN: Feature = {
  name: "learn",
  title: "`learn`, one event in ten a refusal",
  unit: "events",
  sizes: [1000, 100_000, 1_000_000],
  measure: costOfCommand(timeLearn),
};
