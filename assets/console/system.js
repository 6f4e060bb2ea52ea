// The state of the loaded policy, the audit log and the middleware services.
import { badge, byId, el, facts } from "./dom.js";
import { count } from "./format.js";

const MOST_PROBLEMS = 20;

function service({ name, endpoint, up, required }) {
  const downTone = required ? "denied" : "audited";
  const node = el(
    "div",
    "line",
    up ? badge("allowed", "up") : badge(downTone, "down"),
    el("strong", "", name),
    el("span", "muted", required ? `required · ${endpoint}` : endpoint),
  );
  node.title = endpoint;
  return node;
}

function rejection(problems) {
  return el(
    "div",
    "rejected",
    el("strong", "", "The last reload was rejected. The policy above stays in force."),
    el("pre", "", problems.slice(0, MOST_PROBLEMS).join("\n")),
  );
}

export class System {
  #shown = "";
  #connections = el("span", "");

  show({ connections, ...status }) {
    this.#connections.textContent = `${count(connections)} connected`;
    // Drawing again would undo a selection, so it waits for a change.
    const state = JSON.stringify(status);
    if (state === this.#shown) return;
    this.#shown = state;

    const { policy, services, auditAccepting } = status;
    const loaded = new Date(policy.loadedAt).toLocaleString(undefined, {
      dateStyle: "medium",
      timeStyle: "medium",
      hourCycle: "h23",
    });
    const content = el(
      "div",
      "",
      facts([
        ["Policy", el("code", "", policy.file)],
        ["Loaded", loaded],
        [
          "Contents",
          el("span", "", `${count(policy.endpoints)} endpoints · `, el("code", "", policy.hash.slice(0, 19))),
        ],
        ["Audit log", auditAccepting ? badge("allowed", "writing") : badge("denied", "blocked")],
        ["Clients", this.#connections],
        ["Services", services.length > 0 ? el("div", "", ...services.map(service)) : "none registered"],
      ]),
      policy.rejected.length > 0 && rejection(policy.rejected),
    );
    byId("system").replaceChildren(content);
  }
}
