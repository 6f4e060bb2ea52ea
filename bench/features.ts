// Measures how the cost of each feature grows with its input. docs/performance.md has the method.
import { join } from "node:path";
import { CONTENT_FEATURES } from "./features/content.ts";
import type { Feature, Timing } from "./features/cost.ts";
import { LEARN } from "./features/learn.ts";
import { POLICY_FEATURES } from "./features/policy.ts";
import { formatNumber, formatTable } from "./lab/figures.ts";
import { isolate } from "./lab/isolate.ts";
import { Lab } from "./lab/lab.ts";
import { benchCommand, describeMachine, namesOf, picking, positive, type CommonOptions } from "./lab/options.ts";
import { unlessStalled } from "./lab/patience.ts";

const FEATURES = [...CONTENT_FEATURES, ...POLICY_FEATURES, LEARN];
/** Ten times the input, and room for noise. */
const LINEAR_GROWTH = 12;

function cellsOf({ title, unit, sizes }: Feature, costs: number[]): string[] {
  const [usual = NaN, large = NaN] = costs.slice(-2);
  const growth = large / usual;
  const figures = [...(costs.length < 3 ? [""] : []), ...costs.map(formatNumber)];
  const remark = growth > LINEAR_GROWTH ? ", faster than the input" : "";
  return [title, `${sizes.map(formatNumber).join(" / ")} ${unit}`, ...figures, `${growth.toFixed(1)}x${remark}`];
}

const options = benchCommand("Measure each feature at several sizes, and print a Markdown table.")
  .option("--rows <names>", `some of: ${namesOf(FEATURES)}`, picking(FEATURES))
  .option("--seconds <seconds>", "the length of each of a size's three turns", positive, 0.2)
  .option("--warm-up <seconds>", "unmeasured load for each new proxy", positive, 1.5)
  .parse()
  .opts<CommonOptions & Timing & { rows?: Feature[] }>();
const { rows = FEATURES, nodeFlags, profile } = options;
const lab = await Lab.open(await isolate(), { nodeFlags, profile, hosts: [] });

const table: string[][] = [];
let failed = false;
for (const feature of rows) {
  lab.options.profile = profile && join(profile, feature.name);
  try {
    const costs = await unlessStalled(feature.measure(lab, feature.sizes, options));
    console.error(`${feature.name}: ${costs.map(formatNumber).join(" / ")} ms`);
    table.push(cellsOf(feature, costs));
  } catch (error) {
    console.error(`${feature.name} failed: ${Error.isError(error) ? error.message : String(error)}`);
    table.push([feature.title, "", "", "", "", "failed"]);
    failed = true;
  }
}

console.log(`\n${describeMachine()}. Costs are in milliseconds. Growth is from the usual size to ten times it.\n`);
console.log(formatTable(["Feature", "Sizes", "Small", "Usual", "Ten times", "Growth"], table));
process.exit(failed ? 1 : 0);
