// Every string becomes a text node. Nothing in the console parses HTML, and its CSP would forbid it.

export function byId(id) {
  return document.getElementById(id);
}

/** `el("td", "number", "12")`. Children that are false, undefined or empty are left out. */
export function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

export function badge(tone, text = tone) {
  return el("span", `badge ${tone}`, text);
}

/** A list of `[name, value]`, without the pairs that have no value. */
export function facts(pairs) {
  const items = pairs
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)]);
  return el("dl", "facts", ...items);
}

/** Makes `nodes` the children of `parent`. Nodes that are in place stay there, and so keep focus and selection. */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of Array.from(parent.children)) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}
