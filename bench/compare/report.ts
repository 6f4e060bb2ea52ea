import { direct, PEER_CONTENDERS, type Contender } from "../contenders/contenders.ts";
import { formatNumber, formatTable, median } from "../lab/figures.ts";
import type { Results } from "./measure.ts";
import type { Line, Row } from "./rows.ts";

/** The share of the bare relay's figure from which little is left to gain on these libraries. */
const NEAR_THE_CEILING = 0.8;

/** A contender's figures by round, if it has any. */
function valuesOf(row: Row, line: Line, results: Results, name: string): number[] | undefined {
  const rounds = results.get(name);
  const baseline = row.added ? results.get(direct.name) : [];
  if (!Array.isArray(rounds) || !Array.isArray(baseline)) return undefined;
  return rounds.map((figures, round) => (figures[line.figure] ?? NaN) - (baseline[round]?.[line.figure] ?? 0));
}

/** The median, and half of the range as a share of it. */
function formatValues(values: number[]): string {
  const middle = median(values);
  if (values.length === 1) return formatNumber(middle);
  const spread = (Math.max(...values) - Math.min(...values)) / 2 / Math.abs(middle);
  return `${formatNumber(middle)} ±${Math.round(spread * 100)}%`;
}

/** How many times better Sallyport is than each of these. Noise can leave a delay at or below zero, with no ratio. */
function advantages(row: Row, line: Line, results: Results, names: string[]): number[] {
  const [own, ...others] = ["sallyport", ...names].map((name) => valuesOf(row, line, results, name));
  if (!own) return [];
  const ours = median(own);
  const medians = others.filter((values) => values !== undefined).map(median);
  return medians.map((other) => {
    if (ours <= 0 || other <= 0) return NaN;
    return line.lowerIsBetter ? other / ours : ours / other;
  });
}

function formatRatio(ratio: number): string {
  return Number.isFinite(ratio) ? `${ratio.toFixed(2)}x` : "";
}

function verdict(line: Line, own: number[] | undefined, toPeer: number, toRelay: number): string {
  if ("under" in line) return `under ${line.under}${own ? `: ${median(own) < line.under ? "met" : "missed"}` : ""}`;
  if (!Number.isFinite(toPeer)) return `${line.times}x`;
  if (toPeer >= line.times) return `${line.times}x: met`;
  return `${line.times}x: missed${toRelay >= NEAR_THE_CEILING ? ", near the relay" : ""}`;
}

function cellsOf(row: Row, line: Line, results: Results, contenders: Contender[]): string[] {
  const figures = contenders.map(({ name }) => {
    const values = valuesOf(row, line, results, name);
    const result = results.get(name);
    return values ? formatValues(values) : typeof result === "string" ? result : "";
  });
  const peers = line.against ? [line.against] : PEER_CONTENDERS.map(({ name }) => name);
  const toPeer = Math.min(...advantages(row, line, results, peers));
  const [toRelay = NaN] = advantages(row, line, results, ["relay"]);
  const target = verdict(line, valuesOf(row, line, results, "sallyport"), toPeer, toRelay);
  return [line.title, ...figures, formatRatio(toPeer), formatRatio(toRelay), target];
}

export function formatReport(measured: Map<Row, Results>, contenders: Contender[]): string {
  const header = ["Row", ...contenders.map(({ title }) => title), "To best peer", "To relay", "Target"];
  const lines = [...measured].flatMap(([row, results]) =>
    row.lines.map((line) => cellsOf(row, line, results, contenders)),
  );
  return formatTable(header, lines);
}

/** One line for each finished row. A proxy that was busy for much less than all of the time was not the bottleneck. */
export function formatProgress(row: Row, results: Results): string {
  const [line] = row.lines;
  const parts = [...results].map(([name, rounds]) => {
    if (!Array.isArray(rounds)) return `${name} ${rounds}`;
    const of = (figure: string) => median(rounds.map((figures) => figures[figure] ?? NaN));
    const busy = line.figure === "rate" ? ` (busy ${Math.round(of("busy") * 100)}%)` : "";
    return `${name} ${formatNumber(of(line.figure))}${busy}`;
  });
  return `${row.name}: ${parts.join(", ")}`;
}
