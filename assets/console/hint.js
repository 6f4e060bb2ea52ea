import { el } from "./dom.js";

const LABEL_MS = 1500;

/** What would allow a refused request, with a button that copies it. */
export function hintBlock(hint) {
  const lines = hint.split(/(?<=\n)/).map((line) => el("span", /^\s*#/.test(line) ? "muted" : "", line));
  const isYaml = /^\s*(#|- |[\w-]+:(\s|$))/.test(hint);
  if (!isYaml) return el("p", "advice", hint);

  const text = el("pre", "", ...lines);
  const button = el("button", "", "Copy");
  button.addEventListener("click", () => {
    void copy(hint, text).then((label) => {
      button.textContent = label;
      setTimeout(() => (button.textContent = "Copy"), LABEL_MS);
    });
  });
  return el("div", "hint", text, button);
}

async function copy(hint, node) {
  try {
    await navigator.clipboard.writeText(hint);
    return "Copied";
  } catch {
    // Browsers offer the clipboard only on localhost and over HTTPS.
    getSelection().selectAllChildren(node);
    return "Selected";
  }
}
