import type { Verdict } from "./row.ts";

const STEP_MS = 5000;
const STEPS = 60;

type Counts = Record<Verdict, number>;

function noCounts(): Counts {
  return { allowed: 0, audited: 0, denied: 0, failed: 0 };
}

/** Counts of verdicts over the last few minutes, and since the start. */
export class Timeline {
  readonly #totals = noCounts();
  readonly #steps: ({ step: number; counts: Counts } | undefined)[] = [];

  /** A negative amount takes back an earlier count, for traffic whose verdict changed on its way. */
  add(time: number, verdict: Verdict, amount: 1 | -1): void {
    this.#totals[verdict] += amount;
    const step = Math.floor(time / STEP_MS);
    let slot = this.#steps[step % STEPS];
    if (!slot || slot.step < step) slot = this.#steps[step % STEPS] = { step, counts: noCounts() };
    if (slot.step === step) slot.counts[verdict] += amount;
  }

  view(now: number): { totals: Counts; start: number; stepMs: number; steps: Counts[] } {
    const first = Math.floor(now / STEP_MS) - STEPS + 1;
    const steps = Array.from({ length: STEPS }, (_, index) => {
      const slot = this.#steps[(first + index) % STEPS];
      return slot?.step === first + index ? slot.counts : noCounts();
    });
    return { totals: this.#totals, start: first * STEP_MS, stepMs: STEP_MS, steps };
  }
}
