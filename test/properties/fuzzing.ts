// Stands in for fast-check under `npm run fuzz`, so that every property gets that run's seed and more cases.
import * as fc from "real-fast-check";

const DEFAULT_RUNS = 100;

export * from "real-fast-check";

export const assert = (property, parameters: { numRuns?: number } = {}) =>
  fc.assert(property, {
    ...parameters,
    seed: Number(process.env.FUZZ_SEED),
    numRuns: (parameters.numRuns ?? DEFAULT_RUNS) * Number(process.env.FUZZ_FACTOR),
  });
