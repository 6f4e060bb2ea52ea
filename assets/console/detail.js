// Everything known about one request: its program, the deciding rule, and each step on its way.
import { badge, byId, el, facts } from "./dom.js";
import { cause, clock, count, duration, size } from "./format.js";
import { hintBlock } from "./hint.js";

const STAGE_TONES = { allow: "allowed", skip: "", deny: "denied", fail_open: "audited", fail_closed: "denied" };

function step(mark, name, about, time) {
  return el(
    "li",
    "",
    mark,
    el("div", "", el("strong", "", name), el("div", "muted", about)),
    el("span", "number", time),
  );
}

function stepOf(note) {
  switch (note.kind) {
    case "stage": {
      const about = [note.middleware, note.operation, note.transformed && "changed it", note.code];
      if (note.units > 1) about.push(`${count(note.units)} parts`);
      const mark = badge(STAGE_TONES[note.outcome], note.outcome.replace("_", " "));
      return step(mark, note.entry, about.filter(Boolean).join(" · "), duration(note.milliseconds));
    }
    case "finding":
      return step(
        badge("audited", "finding"),
        note.label,
        `${note.entry} · ${note.type} · ${note.severity} · ×${note.count}`,
      );
    case "coverage":
      return step(badge("", "unseen"), note.entry, `${note.operation} · ${note.state.replaceAll("_", " ")}`);
    default:
      return step(
        badge(note.action === "scrubbed" ? "audited" : "open", note.action),
        note.provider,
        `credential · ${note.place}`,
      );
  }
}

function programOf({ program, pid, unidentified }) {
  if (program) return el("code", "", `${program} (${pid})`);
  return unidentified ? `not identified: ${unidentified}` : "not looked up";
}

function content(row) {
  const { refusal, notes, omittedNotes } = row;
  return el(
    "div",
    "",
    el("p", "headline", badge(row.verdict), " ", el("code", "", `${row.method} ${row.destination}${row.path}`.trim())),
    facts([
      ["Operations", row.operations],
      ["Program", programOf(row)],
      ["Started by", row.ancestors.length > 0 && el("code", "", row.ancestors.join(" ← "))],
      ["Policy entry", row.policy === "-" ? "none" : row.policy],
      ["Rule", row.rule && el("code", "", row.rule)],
      ["Status", row.status && String(row.status)],
      ["Timing", `${clock(row.time)}, ${row.open ? "still open" : `took ${duration(row.milliseconds)}`}`],
      ["Bytes", !row.open && `${size(row.bytesOut)} sent, ${size(row.bytesIn)} received`],
      ["Client", `${row.client}, sandbox ${row.sandbox}`],
      ["Request id", el("code", "", row.id)],
    ]),
    notes.length > 0 && el("h3", "", "On its way"),
    notes.length > 0 && el("ol", "steps", ...notes.map(stepOf)),
    omittedNotes > 0 && el("p", "muted", `The audit log has ${count(omittedNotes)} more.`),
    refusal && el("h3", "", cause(refusal.cause)),
    refusal && el("p", "", refusal.detail),
    refusal?.hint && hintBlock(refusal.hint),
  );
}

export class Detail {
  constructor(onClose) {
    byId("close").addEventListener("click", onClose);
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") onClose();
    });
  }

  /** Takes the place of the refusals while there is a row. */
  show(row) {
    byId("detail").hidden = !row;
    byId("refusals").hidden = Boolean(row);
    if (row) byId("facts").replaceChildren(content(row));
  }
}
