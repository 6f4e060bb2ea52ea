// Measures Sallyport beside its peers and a bare relay. docs/performance.md has the method.
import { join } from "node:path";
import { measureRow, type Results, type Timing } from "./compare/measure.ts";
import { formatProgress, formatReport } from "./compare/report.ts";
import { NEW_HOSTS_PER_ROUND, ROWS, type Row } from "./compare/rows.ts";
import { CONTENDERS, type Contender } from "./contenders/contenders.ts";
import { isolate } from "./lab/isolate.ts";
import { Lab } from "./lab/lab.ts";
import { newHosts } from "./lab/names.ts";
import { benchCommand, describeMachine, namesOf, picking, positive, type CommonOptions } from "./lab/options.ts";

const options = benchCommand("Measure Sallyport beside other proxies, and print a Markdown table.")
  .option("--rows <names>", `some of: ${namesOf(ROWS)}`, picking(ROWS))
  .option("--contenders <names>", `some of: ${namesOf(CONTENDERS)}`, picking(CONTENDERS))
  .option("--rounds <count>", "turns for each contender in a row", positive, 5)
  .option("--seconds <seconds>", "the length of a turn", positive, 0.6)
  .option("--warm-up <seconds>", "unmeasured load first, for the proxies that run on Node", positive, 4)
  .parse()
  .opts<CommonOptions & Timing & { rows?: Row[]; contenders?: Contender[] }>();
const { rows = ROWS, contenders = CONTENDERS, nodeFlags, profile, rounds } = options;

const hosts = newHosts(NEW_HOSTS_PER_ROUND * (Math.ceil(rounds) + 1));
const lab = await Lab.open(await isolate(hosts), { nodeFlags, profile, hosts });

const measured = new Map<Row, Results>();
for (const row of rows) {
  lab.options.profile = profile && join(profile, row.name);
  const results = await measureRow(lab, row, contenders, options);
  console.error(formatProgress(row, results));
  measured.set(row, results);
}

console.log(`\n${describeMachine()}. Work is for each second of the proxy's processor time.\n`);
console.log(formatReport(measured, contenders));
process.exit([...measured.values()].some((results) => [...results.values()].includes("failed")) ? 1 : 0);
