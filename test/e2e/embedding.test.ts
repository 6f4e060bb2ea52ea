import { expect, test } from "vitest";
import { ProblemsError } from "../../src/index.ts";
import { startEmbedded } from "../support/proxy.ts";

test.each([
  ["polcy", 'unknown option "polcy"; did you mean "policy"?'],
  ["audit_log", 'unknown option "audit_log"; did you mean "auditLog"?'],
  ["colour", 'unknown option "colour"'],
])("startProxy refuses the option %s", async (name, message) => {
  const started = startEmbedded({ options: { [name]: "x" } });
  await expect(started).rejects.toThrow(ProblemsError);
  await expect(started).rejects.toMatchObject({ problems: [{ message }] });
});
