import { direct, type Contender } from "../contenders/contenders.ts";
import type { Lab } from "../lab/lab.ts";
import { unlessStalled } from "../lab/patience.ts";
import type { Row } from "./rows.ts";
import type { Figures, Sampler } from "./trials.ts";

/** For a contender that compiles nothing, and only has caches and pools to fill. */
const SHORT_WARM_UP_MS = 400;

/** Each contender's figures by round, or the word for why it has none. */
export type Results = Map<string, Figures[] | "missing" | "failed">;

export interface Timing {
  rounds: number;
  seconds: number;
  warmUp: number;
}

/**
 * Starts every contender that can do a row, and measures them in turns, so that a drifting machine affects all alike.
 */
export async function measureRow(lab: Lab, row: Row, contenders: Contender[], timing: Timing): Promise<Results> {
  const { setup = "plain", rounds = timing.rounds, admits = () => true } = row;
  const able = contenders.filter((contender) => admits(contender) && !contender.cannot.includes(setup));
  const results: Results = new Map();
  const samplers = new Map<Contender, { sample: Sampler; taken: Figures[] }>();
  const undo: (() => unknown)[] = [];

  const attempt = (contender: Contender, step: Promise<unknown>) =>
    unlessStalled(step).catch((error: Error) => {
      console.error(`${row.name}: ${contender.title} failed: ${error.message}`);
      results.set(contender.name, "failed");
      samplers.delete(contender);
    });

  for (const contender of row.added ? [...able, direct] : able) {
    const missing = contender.missing(setup);
    const taken: Figures[] = [];
    results.set(contender.name, missing ? "missing" : taken);
    if (missing) {
      console.error(`${row.name}: skipping ${contender.title}, which needs ${missing}; see bench/install-peers.sh`);
      continue;
    }
    const opening = row.open({
      lab,
      contender,
      warmUpMs: contender.compiles ? timing.warmUp * 1000 : SHORT_WARM_UP_MS,
      roundMs: timing.seconds * 1000,
      defer: (step) => undo.push(step),
      async start() {
        const proxy = await contender.start(lab, setup);
        undo.push(proxy.stop);
        return proxy;
      },
    });
    await attempt(
      contender,
      opening.then((sample) => samplers.set(contender, { sample, taken })),
    );
  }

  for (let round = 0; round < rounds; round++) {
    const turns = round % 2 ? [...samplers].reverse() : [...samplers];
    for (const [contender, { sample, taken }] of turns) {
      await attempt(
        contender,
        sample().then((figures) => taken.push(figures)),
      );
    }
  }

  await Promise.all(undo.reverse().map(async (step) => step()));
  return results;
}
