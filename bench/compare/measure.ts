import { direct } from "../contenders/contenders.ts";
import { unlessStalled } from "../lab/patience.ts";

/** For a contender that compiles nothing, and only has caches and pools to fill. */
const SHORT_WARM_UP_MS = 400;

/**
 * Each contender's figures by round, or the word for why it has none.
 *
 * @typedef {Map<string, Record<string, number>[] | "missing" | "failed">} Results
 */

/**
 * Starts every contender that can do a row, and measures them in turns, so that a drifting machine affects all alike.
 *
 * @param {import("../lab/lab.ts").Lab} lab
 * @param {import("./rows.ts").Row} row
 * @param {import("../contenders/contenders.ts").Contender[]} contenders
 * @param {{ rounds: number, seconds: number, warmUp: number }} timing
 * @returns {Promise<Results>}
 */
export async function measureRow(lab, row, contenders, timing) {
  const { setup = "plain", rounds = timing.rounds, admits = () => true } = row;
  const able = contenders.filter((contender) => admits(contender) && !contender.cannot.includes(setup));
  /** @type {Results} */
  const results = new Map();
  const samplers = new Map();
  const undo = [];

  const attempt = (contender, step) =>
    unlessStalled(step).catch((error) => {
      console.error(`${row.name}: ${contender.title} failed: ${error.message}`);
      results.set(contender.name, "failed");
      samplers.delete(contender);
    });

  for (const contender of row.added ? [...able, direct] : able) {
    const missing = contender.missing(setup);
    results.set(contender.name, missing ? "missing" : []);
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
      opening.then((sample) => samplers.set(contender, sample)),
    );
  }

  for (let round = 0; round < rounds; round++) {
    const turns = round % 2 ? [...samplers].reverse() : [...samplers];
    for (const [contender, sample] of turns) {
      await attempt(
        contender,
        sample().then((figures) => results.get(contender.name).push(figures)),
      );
    }
  }

  await Promise.all(undo.reverse().map(async (step) => step()));
  return results;
}
