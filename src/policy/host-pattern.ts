import { Minimatch } from "minimatch";
import { canonicalHost } from "../http/authority.ts";
import { endsAgree, endsOf, hasWildcard } from "./wildcards.ts";

/** A pattern over canonical hosts, matched label by label. */
export interface HostPattern {
  /** In lower case; a literal host is in its canonical spelling. */
  readonly text: string;
  /** Whether it names exactly one host. */
  readonly literal: boolean;
  matches(host: string): boolean;
  /** Whether some host could match both. It errs towards yes. */
  overlaps(other: HostPattern): boolean;
}

const OPTIONS = { dot: true, nocomment: true, noext: true, nonegate: true, braceExpandMax: 64 };

/** A `**` label takes one or more labels; `*`, `?` and `[...]` work inside a label. Throws if malformed. */
export function compileHostPattern(text: string): HostPattern {
  const problem = /[{}]/.test(text) ? "has braces; list each host by itself" : syntaxProblem(text);
  if (problem !== undefined) throw new Error(`the host pattern "${text}" ${problem}`);
  return hasWildcard(text) ? wildcard(text) : literal(text);
}

/** An endpoint's host is a pattern only if it holds `*`. Check it with `endpointHostProblem` first. */
export function compileEndpointHost(text: string): HostPattern {
  return text.includes("*") ? wildcard(text) : literal(text);
}

/** Why the text cannot be an endpoint's host, whose wildcards must leave a domain to stand on. */
export function endpointHostProblem(text: string): string | undefined {
  const problem = syntaxProblem(text) ?? (hasWildcard(text) ? wildcardProblem(text) : undefined);
  return problem === undefined ? undefined : `the host "${text}" ${problem}`;
}

function labelsOf(text: string): string[] {
  return text.toLowerCase().replace(/\.$/, "").split(".");
}

function syntaxProblem(text: string): string | undefined {
  if (canonicalHost(text) !== undefined) return undefined;
  if (text === "") return "is empty";
  if (text.includes("/")) return "must be a host alone, without a scheme, path or prefix length";
  if (/^\[.*:.*\]$/.test(text)) return "must be written without brackets";
  if (text.includes(":")) return "must be a host alone; the port does not belong in it";
  if (/\s/.test(text)) return "holds white space";
  if (/[^ -~]/.test(text)) return "must be ASCII; write an international name in its xn-- form";
  const labels = labelsOf(text);
  if (labels.includes("")) return "has an empty label";
  if (labels.some((label) => label !== "**" && label.includes("**"))) return 'has "**" beside other characters';
  if (text.length > 254 || !hasWildcard(text) || /[^\w.*?[\]{},!^-]/.test(text)) return "is not a host name or address";
  if (labels.some((label) => /\[[^\]]*$|\{[^}]*$/.test(label))) return "has a bracket that is not closed in its label";
  return undefined;
}

function wildcardProblem(text: string): string | undefined {
  if (!text.includes("*")) return 'is a pattern only if it holds "*"; list each host by itself';
  const labels = labelsOf(text);
  if (labels.length < 3) return "is too wide: a wildcard needs at least three labels, as in *.api.example";
  if (labels.slice(1).some((label) => label.includes("*") && label !== "*")) {
    return 'may use "**", or "*" beside other characters, only in its first label';
  }
  return undefined;
}

function literal(written: string): HostPattern {
  const text = canonicalHost(written) ?? written.toLowerCase();
  return { text, literal: true, matches: (host) => host === text, overlaps: (other) => other.matches(text) };
}

function wildcard(written: string): HostPattern {
  const labels = labelsOf(written);
  const text = labels.join(".");
  const tests = labels.map(labelTest);
  const matches = (host: string): boolean => {
    const parts = host.split(".");
    return align(labels, parts, (mine, theirs) => tests[mine]?.(parts[theirs] as string) === true);
  };
  const overlaps = (other: HostPattern): boolean => {
    if (other.literal) return matches(other.text);
    const others = other.text.split(".");
    return align(labels, others, (mine, theirs) => labelsOverlap(labels[mine] as string, others[theirs] as string));
  };
  return { text, literal: false, matches, overlaps };
}

function labelTest(pattern: string): (label: string) => boolean {
  if (pattern === "*" || pattern === "**") return () => true;
  if (!hasWildcard(pattern)) return (label) => label === pattern;
  const glob = new Minimatch(pattern, OPTIONS);
  return (label) => glob.match(label);
}

function labelsOverlap(a: string, b: string): boolean {
  if (!hasWildcard(a)) return labelTest(b)(a);
  if (!hasWildcard(b)) return labelTest(a)(b);
  return endsAgree(endsOf(a), endsOf(b));
}

/** Whether the two lists can be walked to their ends together, with `**` on either side taking several labels. */
function align(a: readonly string[], b: readonly string[], fit: (inA: number, inB: number) => boolean): boolean {
  const width = b.length + 1;
  const reached = new Set([0]);
  for (const state of reached) {
    const inA = Math.floor(state / width);
    const inB = state % width;
    if (inA === a.length || inB === b.length || !fit(inA, inB)) continue;
    reached.add(state + width + 1);
    if (a[inA] === "**") reached.add(state + 1);
    if (b[inB] === "**") reached.add(state + width);
  }
  return reached.has(a.length * width + b.length);
}
