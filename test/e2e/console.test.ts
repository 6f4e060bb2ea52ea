import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { useBrowser } from "../admin/browser.ts";
import { curl } from "../support/client.ts";
import { startOrigin } from "../support/origin.ts";
import { allowing, startCommand } from "../support/proxy.ts";
import { needs } from "../support/tools.ts";

describe.runIf(needs("chromium", "curl"))("the console of the built command", () => {
  const open = useBrowser();

  test("groups refusals, and the YAML that it copies allows them", async () => {
    const { port } = await startOrigin();
    const policy = allowing({ host: "api.example", port, protocol: "rest", access: "read-only" });
    const proxy = await startCommand({
      policy,
      hosts: ["api.example", "new.example"],
      args: ["--admin", "127.0.0.1:0"],
    });
    await expect.poll(proxy.diagnostics).toMatch(/^console: .*\n/m);
    const page = await open(/^console: (.*)$/m.exec(proxy.diagnostics())![1]);
    const fetchNew = () => curl(proxy, "--fail", `https://new.example:${port}/`);

    await curl(proxy, `https://api.example:${port}/notes?key=private`);
    await fetchNew();
    await fetchNew();
    await expect
      .poll(() => page.locator("#groups summary").allInnerTexts())
      .toEqual([expect.stringMatching(/new\.example.*2 denied.*host not in the policy/s)]);
    expect(await page.innerText("#rows tr:last-child")).toMatch(/allowed.*GET.*api\.example:\d+\/notes\s+test\s+200/s);
    if (process.platform === "linux") expect(await page.innerText("#rows tr:last-child .program")).toBe("curl");

    await page.click("#groups summary");
    await page.click("#groups button");
    await expect.poll(() => page.textContent("#groups button")).toBe("Copied");
    const copied = parse(await page.evaluate("navigator.clipboard.readText()"));
    writeFileSync(
      proxy.policyFile,
      stringify({
        ...policy,
        network_policies: { ...policy.network_policies, ...(copied.network_policies ?? copied) },
      }),
    );
    await expect.poll(() => page.textContent("#system")).toContain("2 endpoints");
    expect((await fetchNew()).status).toBe(0);
  });
});
