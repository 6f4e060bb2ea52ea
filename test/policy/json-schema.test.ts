import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { policySchema } from "../../src/policy/schema.ts";
import { ROOT } from "../support/tools.ts";
import { withEndpoints } from "./support.ts";

const schema = z.toJSONSchema(policySchema.meta({ title: "Sallyport policy" }), { io: "input", target: "draft-7" });

test("the schema for editors is the loader's own (to renew it: npx vitest run json-schema --update)", async () => {
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(join(ROOT, "schema/policy.schema.json"));
});

test("the schema for editors accepts the bundled policies and catches mistakes", () => {
  const isValid = new Ajv().compile(schema);
  for (const file of readdirSync(join(ROOT, "policies")).filter((name) => name.endsWith(".yaml"))) {
    expect(isValid(parse(readFileSync(join(ROOT, "policies", file), "utf8"))), file).toBe(true);
  }
  const endpoints = [
    { protocol: "rest", access: "full" },
    { prot: 443 },
    { port: "https" },
    { protocol: "ftp" },
    { rules: [{}] },
  ];
  expect(endpoints.map((endpoint) => isValid(parse(withEndpoints(endpoint))))).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
});
