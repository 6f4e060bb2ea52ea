import { lintSource } from "@secretlint/core";
import { creator } from "@secretlint/secretlint-rule-preset-recommend";

// secretlint marks every step for its profiler, which then takes quadratic time over thousands of samples.
performance.mark = () => {};

const config = { rules: [{ id: "recommended", rule: creator }] };

/** A second opinion, from rules that other people wrote. */
export async function secretlintFinds(content) {
  const source = { content, filePath: "sample.txt", ext: ".txt", contentType: "text" };
  const { messages } = await lintSource({ source, options: { config } });
  return messages.length > 0;
}
