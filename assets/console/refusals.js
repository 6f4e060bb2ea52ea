// Refusals by cause, destination and program, each with the change that would allow it.
import { arrange, badge, byId, el } from "./dom.js";
import { baseName, cause, clock, count } from "./format.js";
import { hintBlock } from "./hint.js";

const MOST_GROUPS = 100;

function summaryOf(group) {
  const about = [cause(group.cause), baseName(group.program), `last at ${clock(group.last)}`];
  return [
    el(
      "div",
      "line",
      el("strong", "", group.destination || "no destination"),
      badge(group.verdict, `${count(group.count)} ${group.verdict}`),
    ),
    el("div", "muted", about.filter(Boolean).join(" · ")),
  ];
}

function variantNode({ request, detail, hint }) {
  const subject = !detail.includes(request) && el("code", "", request);
  return el("div", "variant", subject, el("p", "", detail), hint && hintBlock(hint));
}

export class Refusals {
  /** By key, in the order of first appearance, so that a group does not move while it is being read. */
  #cards = new Map();

  update({ groups, fresh }) {
    if (fresh) this.#cards.clear();
    for (const group of groups.toReversed()) this.#fill(group);
    const stalest = [...this.#cards.values()].sort((a, b) => b.group.last - a.group.last).slice(MOST_GROUPS);
    for (const { group } of stalest) this.#cards.delete(group.key);

    arrange(byId("groups"), [...this.#cards.values()].map(({ node }) => node).reverse());
    byId("no-groups").hidden = this.#cards.size > 0;
  }

  #fill(group) {
    const card = this.#cards.get(group.key) ?? this.#card(group.key);
    card.group = group;
    card.summary.replaceChildren(...summaryOf(group));
    card.variants = new Map(
      group.variants.map((each) => [each.hint, card.variants.get(each.hint) ?? variantNode(each)]),
    );
    arrange(card.body, [...card.variants.values()]);
  }

  #card(key) {
    const summary = el("summary", "");
    const body = el("div", "");
    const card = { node: el("details", "group", summary, body), summary, body, variants: new Map() };
    this.#cards.set(key, card);
    return card;
  }
}
