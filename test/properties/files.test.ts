import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { settingsSchema } from "../../src/config/schema.ts";
import { parseToml } from "../../src/config/toml.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { validate } from "../../src/source/document.ts";
import { ProblemsError, formatProblem, type Problem } from "../../src/source/problem.ts";
import { ROOT } from "../support/tools.ts";
import { damaged } from "./text.ts";

const JUNK = [
  ..."\n\t :-[]{}\"'#*&!|>,=.\\\0\x1b".split(""),
  "\n  ",
  "null",
  "-1",
  "1e99",
  "true",
  "__proto__",
  "<<: ",
  "*a",
  "&a ",
  "**",
];

function expectLocatedError(problems: readonly Problem[], text: string) {
  const errors = problems.filter(({ severity }) => severity === "error");
  expect(errors).not.toEqual([]);
  for (const error of errors) {
    expect(error.line).toBeLessThanOrEqual(text.split("\n").length + 1);
    expect(formatProblem(error)).not.toMatch(/[\0-\x09\x0b-\x1f]/);
  }
}

test("a damaged policy loads, or gets an error at a line of the file", async () => {
  const folder = join(ROOT, "policies");
  const policies = readdirSync(folder)
    .filter((name) => name.endsWith(".yaml"))
    .map((name) => readFileSync(join(folder, name), "utf8").replace(/^ *#.*\n/gm, ""));
  const property = fc.property(damaged(fc.constantFrom(...policies), JUNK), async (text) => {
    const { policy, problems } = await loadPolicy(text, "policy.yaml");
    if (policy) expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
    else expectLocatedError(problems, text);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

const SETTINGS = `[proxy]
listen = "127.0.0.1:3128"
resolve = ["shop.example=127.0.0.1"]
trusted_clients = ["192.0.2.0/24"]
upstream_proxy = "http://parent.example:8080"
upstream_no_proxy = ["*.shop.example:443,[::1]:80"]
[limits]
connections = 10
[providers.shop]
key = "SHOP_TOKEN"
secret = { command = ["cat", "token"] }
endpoints = ["api.shop.example:443/v2/**"]
[[openshell.supervisor.middleware]]
name = "guard"
grpc_endpoint = "https://guard.example:50051"
max_payload_bytes = 1024
timeout = "2s"
`;

test("damaged settings load, or get an error at a line of the file", async () => {
  const problemsOf = (text: string) => {
    try {
      return validate(parseToml(text, "sallyport.toml"), settingsSchema).problems;
    } catch (error) {
      if (error instanceof ProblemsError) return error.problems;
      throw error;
    }
  };
  expect(problemsOf(SETTINGS)).toEqual([]);
  const property = fc.property(damaged(fc.constant(SETTINGS), JUNK), (text) => {
    const problems = problemsOf(text);
    if (problems.length > 0) expectLocatedError(problems, text);
  });
  await fc.assert(property, { seed: 2, numRuns: 1500 });
});
