import * as z from "zod";
import { type Problem, sortProblems } from "./problem.ts";
import { didYouMean, listOf, suggest } from "./suggest.ts";

export type Path = readonly PropertyKey[];

/** A parsed file that knows where its values are written. */
export interface SourceDocument {
  readonly file: string;
  readonly value: unknown;
  /** For a path that does not exist, the place of its nearest ancestor that does. */
  locate(path: Path, part?: "key" | "value"): { line: number; column: number };
  /** Whether the value is written in braces or brackets, as in JSON, where lines of block YAML cannot be added. */
  isBracketed?(path: Path): boolean;
}

export function problemAt(
  document: SourceDocument,
  path: Path,
  message: string,
  severity: Problem["severity"] = "error",
): Problem {
  return { severity, message, file: document.file, ...document.locate(path) };
}

/** What lies at `path` in data of unknown shape. */
export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (parent, key) =>
      typeof parent === "object" && parent !== null && Object.hasOwn(parent, key)
        ? Reflect.get(parent, key)
        : undefined,
    value,
  );
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Checks the document, or its part at `base`, and reports every mismatch in plain words.
 * No message quotes a value, which could be a secret written in the wrong place.
 */
export function validate<T>(
  document: SourceDocument,
  schema: z.ZodType<T>,
  base: Path = [],
): { value: T | undefined; problems: Problem[] } {
  // A finished issue no longer knows its schema, so the keys that were expected are noted on the way.
  const expectedKeys = new Map<readonly string[], string[]>();
  const result = schema.safeParse(valueAt(document.value, base), {
    error(issue) {
      if (issue.code === "unrecognized_keys") {
        expectedKeys.set(issue.keys, Object.keys((issue.inst as z.ZodObject).shape));
      }
      return describe(issue);
    },
  });
  if (result.success) return { value: result.data, problems: [] };

  const problems: Problem[] = [];
  const missing: Path[] = [];
  const misspelt = new Set<string>();
  for (const { issue, path } of flatten(result.error.issues, base)) {
    if (issue.code === "unrecognized_keys") {
      const known = expectedKeys.get(issue.keys) ?? [];
      for (const key of issue.keys) {
        misspelt.add(JSON.stringify([...path, suggest(key, known)]));
        const advice =
          didYouMean(key, known) || (known.length > 0 ? `; the keys here are ${listOf(known, "and")}` : "");
        const place = document.locate([...path, key], "key");
        problems.push({ severity: "error", message: `unknown key "${key}"${advice}`, file: document.file, ...place });
      }
    } else if (issue.code === "custom") {
      problems.push(problemAt(document, path, issue.message));
    } else if (valueAt(document.value, path) === undefined) {
      missing.push(path);
    } else {
      const isPredicate = /^(?:must|cannot|has|is) /.test(issue.message);
      problems.push(problemAt(document, path, `${subject(path)}${isPredicate ? "" : ":"} ${issue.message}`));
    }
  }
  for (const path of missing) {
    if (!misspelt.has(JSON.stringify(path))) problems.push(problemAt(document, path, `${subject(path)} is required`));
  }
  return { value: undefined, problems: sortProblems(problems) };
}

/** Replaces a union's issue by those of the one alternative that has the right type, if there is one. */
function* flatten(issues: readonly z.core.$ZodIssue[], base: Path): Generator<{ issue: z.core.$ZodIssue; path: Path }> {
  for (const issue of issues) {
    const path = [...base, ...issue.path];
    const fitting = issue.code === "invalid_union" ? issue.errors.filter((errors) => !wrongType(errors)) : [];
    if (fitting.length === 1) yield* flatten(fitting.flat(), path);
    else yield { issue, path };
  }
}

function wrongType(issues: readonly z.core.$ZodIssue[]): z.core.$ZodIssueInvalidType | undefined {
  return issues.filter((issue) => issue.code === "invalid_type").find((issue) => issue.path.length === 0);
}

function subject(path: Path): string {
  const last = path.at(-1);
  if (last === undefined) return "the file";
  return typeof last === "number" ? `item ${last + 1} of ${subject(path.slice(0, -1))}` : `"${String(last)}"`;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map",
  record: "a map",
};

function typeName(type: string): string {
  return TYPE_NAMES[type] ?? type;
}

function mustBe(expected: readonly string[], input: unknown): string {
  const wanted = listOf([...new Set(expected.map(typeName))], "or");
  if (input === null) return `has no value; it must be ${wanted}`;
  if (expected.includes("string") && typeof input !== "object") return `must be ${wanted}; put the value in quotes`;
  return `must be ${wanted}, not ${typeof input === "number" ? input : typeName(Array.isArray(input) ? "array" : typeof input)}`;
}

/** Shows how to write a small map, such as `{ path: ... }`. */
function requiredKeys(schema: unknown): string {
  if (!(schema instanceof z.ZodObject)) return "";
  const keys = Object.entries<z.ZodType>(schema.shape).filter(([, member]) => !member.safeParse(undefined).success);
  return keys.length > 0 ? `; write { ${keys.map(([key]) => `${key}: ...`).join(", ")} }` : "";
}

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return mustBe([issue.expected], issue.input) + requiredKeys(issue.inst);
    case "invalid_value": {
      const words = issue.values.map(String);
      if (typeof issue.input === "string" && words.includes(issue.input)) {
        return `must be ${listOf(words, "or")}, without quotes`;
      }
      return `must be ${listOf(words, "or")}${typeof issue.input === "string" && words.length > 1 ? didYouMean(issue.input, words) : ""}`;
    }
    case "invalid_union": {
      const types = issue.errors.flatMap((errors) => wrongType(errors)?.expected ?? []);
      if (types.length === 0 || types.length < issue.errors.length)
        return "has none of the forms that are accepted here";
      const forms = issue.inst instanceof z.ZodUnion ? issue.inst.options.map(requiredKeys).filter(Boolean) : [];
      return mustBe(types, issue.input) + (Array.isArray(issue.input) && forms.length === 1 ? forms[0] : "");
    }
    case "invalid_key":
      return issue.issues[0]?.message;
    case "too_small":
      if (issue.origin === "string" || issue.origin === "array") {
        return issue.minimum === 1 ? "cannot be empty" : `must have a length of at least ${issue.minimum}`;
      }
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      if (issue.origin === "string") return `must have at most ${issue.maximum} characters`;
      if (issue.origin === "array") return `must have at most ${issue.maximum} items`;
      return `must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}`;
    default:
      return undefined;
  }
}
