// The table of recent traffic, newest first.
import { arrange, badge, byId, el } from "./dom.js";
import { baseName, cause, clock, duration, size } from "./format.js";

const MOST_KEPT = 2000;
const MOST_DRAWN = 200;

function searchText(row) {
  const { id, kind, method, destination, path, operations, program, policy, rule, sandbox, status, refusal } = row;
  const fields = [id, kind, method, destination + path, operations, program, policy, rule, sandbox, status];
  return [...fields, refusal && cause(refusal.cause), refusal?.detail].join(" ").toLowerCase();
}

/** What a stage or a credential did that is worth seeing without opening the row. */
function tagOf(note) {
  if (note.kind === "credential") return note.action === "scrubbed" ? "scrubbed" : "key";
  if (note.kind === "finding") return "finding";
  if (note.kind !== "stage") return undefined;
  if (note.outcome === "fail_open") return "failed open";
  return note.transformed ? "changed" : undefined;
}

function cells(row) {
  const tags = [...new Set(row.notes.map(tagOf))].filter(Boolean);
  const request = el(
    "div",
    "request",
    el("span", "method", row.kind === "websocket" ? "WS" : row.method || row.kind.toUpperCase()),
    el("span", "target", row.destination, el("span", "muted", row.path, row.operations && ` ${row.operations}`)),
    ...tags.map((tag) => el("span", "tag", tag)),
  );
  request.title = row.destination + row.path;
  const bytes = row.bytesIn + row.bytesOut;
  return [
    el("td", "time muted", clock(row.time)),
    el("td", "verdict", badge(row.verdict)),
    el("td", "program", baseName(row.program) || el("span", "muted", "–")),
    el("td", "", request),
    el("td", "policy", row.policy === "-" ? el("span", "muted", "–") : row.policy),
    el("td", "status number", String(row.status ?? "")),
    el("td", "size number muted", !row.open && bytes > 0 && size(bytes)),
    el("td", "took number muted", row.open ? badge("open") : duration(row.milliseconds)),
  ];
}

export class Traffic {
  /** By id: the row, its text for the filter, and its `tr` once it has been drawn. */
  #items = new Map();
  /** The items that were there when the table was paused. */
  #frozen;
  #selected;
  #onSelect;

  /** `onSelect` gets the chosen row, again whenever it changes, and undefined when there is none. */
  constructor(onSelect) {
    this.#onSelect = onSelect;
    byId("search").addEventListener("input", () => this.#draw());
    byId("verdict").addEventListener("change", () => this.#draw());
    byId("pause").addEventListener("click", () => {
      this.#frozen = this.#frozen ? undefined : [...this.#items.values()];
      byId("pause").textContent = this.#frozen ? "Resume" : "Pause";
      byId("pause").classList.toggle("active", Boolean(this.#frozen));
      this.#draw();
    });
  }

  update({ rows, fresh }) {
    if (fresh) this.#items.clear();
    for (const row of rows) {
      const item = this.#items.get(row.id) ?? {};
      this.#items.set(row.id, Object.assign(item, { row, text: searchText(row) }));
      item.node?.replaceChildren(...cells(row));
      if (row.id === this.#selected?.row.id) this.#onSelect(row);
    }
    for (const id of this.#items.keys()) {
      if (this.#items.size <= MOST_KEPT) break;
      this.#items.delete(id);
    }
    if (rows.length > 0 || fresh) this.#draw();
  }

  select(item) {
    this.#selected?.node.classList.remove("selected");
    this.#selected = item;
    item?.node.classList.add("selected");
    this.#onSelect(item?.row);
  }

  #draw() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const verdict = byId("verdict").value;
    const items = this.#frozen ?? [...this.#items.values()];
    const matching = items
      .filter(({ row }) => verdict === "" || (verdict === "open" ? row.open : row.verdict === verdict))
      .filter(({ text }) => words.every((word) => text.includes(word)))
      .reverse()
      .sort((a, b) => b.row.time - a.row.time);
    arrange(
      byId("rows"),
      matching.slice(0, MOST_DRAWN).map((item) => (item.node ??= this.#node(item))),
    );

    let remark = "";
    if (matching.length === 0) remark = items.length === 0 ? "No traffic yet." : "No recent traffic matches.";
    if (matching.length > MOST_DRAWN) remark = `These are the latest ${MOST_DRAWN}. The audit log has the rest.`;
    byId("no-rows").textContent = remark;
  }

  #node(item) {
    const node = el("tr", "", ...cells(item.row));
    node.tabIndex = 0;
    // A live table can move between press and release, so the press selects.
    node.addEventListener("pointerdown", () => this.select(item));
    node.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.select(item);
    });
    return node;
  }
}
