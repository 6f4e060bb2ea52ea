// The totals, and a stacked chart of verdicts over the last minutes.
import { byId, el } from "./dom.js";
import { clock, count } from "./format.js";

/** From the axis up. Refusals come first, so that a few stay visible under much allowed traffic. */
const STACK = ["denied", "failed", "audited", "allowed"];

function total(name, value, tone) {
  return el("div", tone, el("dt", "", name), el("dd", "", count(value)));
}

function sum(counts) {
  return STACK.reduce((all, verdict) => all + counts[verdict], 0);
}

/** A round number at or just above the tallest bar. */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 10)));
  return Math.max(10, Math.ceil(value / unit) * unit);
}

function bar(counts, top, time) {
  const present = STACK.filter((verdict) => counts[verdict] > 0);
  const parts = present.map((verdict) => {
    const part = el("i", verdict);
    part.style.height = `${(100 * counts[verdict]) / top}%`;
    return part;
  });
  const node = el("div", "bar", ...parts);
  node.title = [clock(time), ...present.map((verdict) => `${count(counts[verdict])} ${verdict}`)].join("\n");
  return node;
}

export function showOverview({ timeline, open }) {
  const { totals, steps, start, stepMs } = timeline;
  byId("totals").replaceChildren(
    total("Allowed", totals.allowed, "allowed"),
    total("Denied", totals.denied, "denied"),
    total("Audited", totals.audited, "audited"),
    total("Failed", totals.failed, "failed"),
    total("Open now", open, "open"),
  );

  const top = ceiling(Math.max(...steps.map(sum)));
  const bars = el("div", "bars", ...steps.map((counts, index) => bar(counts, top, start + index * stepMs)));
  bars.role = "img";
  bars.ariaLabel = "Requests over the last minutes, by verdict";
  byId("chart").replaceChildren(
    el("div", "axis", `${count(top)} per ${stepMs / 1000} s`),
    bars,
    el(
      "div",
      "axis",
      ...[clock(start), clock(start + (steps.length / 2) * stepMs), "now"].map((label) => el("span", "", label)),
    ),
  );
}
