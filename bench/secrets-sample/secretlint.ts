import { lintSource } from "@secretlint/core";
import { presetRecommend } from "@secretlint/core/builtin/recommend";

// secretlint marks every step for its profiler, which then takes quadratic time over thousands of samples.
Object.assign(performance, { mark() {} });

// The sample's tokens are random, so they carry no valid checksum.
const rules = [{ id: "@secretlint/secretlint-rule-github", options: { checkChecksum: false } }];
const config = { rules: [{ id: "recommended", rule: presetRecommend, rules }] };

/** A second opinion, from rules that other people wrote. */
export async function secretlintFinds(content: string): Promise<boolean> {
  const source = { content, filePath: "sample.txt", ext: ".txt", contentType: "text" } as const;
  const { messages } = await lintSource({ source, options: { config } });
  return messages.length > 0;
}
