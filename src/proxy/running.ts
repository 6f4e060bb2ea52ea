import { hostname } from "node:os";
import * as z from "zod";
import type { StateFolder } from "../state/folder.ts";
import type { Entrance } from "./access.ts";

const FILE = "running.json";

const recordSchema = z.object({
  machine: z.string(),
  pid: z.int().positive(),
  listener: z.object({ host: z.string(), port: z.int() }),
  needsToken: z.boolean(),
  placeholders: z.record(z.string(), z.string()),
});

/** Lets `sallyport env` describe this proxy without being given its flags. */
export async function announce(state: StateFolder, entrance: Entrance): Promise<void> {
  if (state.writable) await state.write(FILE, JSON.stringify({ machine: hostname(), pid: process.pid, ...entrance }));
}

export async function withdraw(state: StateFolder): Promise<void> {
  if (state.writable && (await readRecord(state))?.pid === process.pid) await state.remove(FILE);
}

/** The proxy that is running on this state folder, if one is. */
export async function findRunning(state: StateFolder): Promise<Entrance | undefined> {
  const record = await readRecord(state);
  if (!record) return undefined;
  try {
    process.kill(record.pid, 0);
    return record;
  } catch {
    return undefined;
  }
}

async function readRecord(state: StateFolder): Promise<z.output<typeof recordSchema> | undefined> {
  try {
    const record = recordSchema.parse(JSON.parse((await state.read(FILE)) ?? ""));
    return record.machine === hostname() ? record : undefined;
  } catch {
    return undefined;
  }
}
