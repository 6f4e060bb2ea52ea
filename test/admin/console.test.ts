import { describe, expect, test } from "vitest";
import { CREDENTIAL, makeRefusal, makeTrace, stageNote } from "../audit/fixtures.ts";
import { needs } from "../support/tools.ts";
import { useBrowser } from "./browser.ts";
import { openAdmin, TOKEN } from "./fixtures.ts";

describe.runIf(needs("chromium"))("the console", () => {
  const open = useBrowser();
  const targets = (page) => page.locator("#rows .target").allTextContents();

  test("shows nothing until it has the token, and keeps the token out of the address bar", async () => {
    const { admin, observer } = await openAdmin();
    makeTrace(observer).end();
    const page = await open(`${admin.url}/#token=wrong`);
    await page.locator("#login").waitFor();
    expect([page.url(), await targets(page)]).toEqual([`${admin.url}/`, []]);

    await page.fill("#token", TOKEN);
    await page.keyboard.press("Enter");
    await expect.poll(() => targets(page)).toEqual(["api.shop.example/notes"]);
    await page.reload();
    await expect.poll(() => targets(page)).toEqual(["api.shop.example/notes"]);
  });

  test("follows traffic, filters it, and holds still when paused", async () => {
    const { admin, observer } = await openAdmin();
    const page = await open(admin.consoleUrl);
    const stream = makeTrace(observer, { path: "/stream" });
    stream.allow();
    makeTrace(observer, { path: "/cart", method: "PUT" }).end(makeRefusal());
    await expect.poll(() => targets(page)).toEqual(["api.shop.example/cart", "api.shop.example/stream"]);
    expect(await page.locator(".bars i.denied").count()).toBe(1);

    await page.fill("#search", "put CURL");
    expect(await targets(page)).toEqual(["api.shop.example/cart"]);
    await page.fill("#search", "");
    await page.selectOption("#verdict", "open");
    expect(await targets(page)).toEqual(["api.shop.example/stream"]);
    stream.end();
    await expect.poll(() => targets(page)).toEqual([]);

    await page.selectOption("#verdict", "allowed");
    await page.click("#pause");
    makeTrace(observer, { path: "/later" }).end();
    await expect.poll(() => page.textContent("#totals .allowed dd")).toBe("2");
    expect(await targets(page)).toEqual(["api.shop.example/stream"]);
    await page.click("#pause");
    expect(await targets(page)).toHaveLength(2);
  });

  test("shows a request's program, rule, stages and credential", async () => {
    const { admin, observer } = await openAdmin();
    const trace = makeTrace(observer);
    trace.note(stageNote({ outcome: "fail_open", code: "middleware_timeout", milliseconds: 500 }));
    trace.note(CREDENTIAL);
    trace.allow();
    const page = await open(admin.consoleUrl);
    await page.click("#rows tr");
    expect(await page.innerText("#facts")).toMatch(
      /\/usr\/bin\/curl \(412\).*policy\.yaml:12.*still open.*fail open.*dlp.*500 ms.*injected.*shop/s,
    );
    trace.end(makeRefusal("upstream", { detail: "the origin hung up" }));
    await expect.poll(() => page.innerText("#facts")).toContain("the origin hung up");
    await page.keyboard.press("Escape");
    expect(await page.isVisible("#refusals")).toBe(true);
  });

  test("shows whatever the agent wrote as text", async () => {
    const { admin, observer } = await openAdmin();
    const text = '<img src=x onerror="document.title=1"><b>\u202e\u001b';
    const caller = { kind: "program", pid: 1, executable: text, ancestors: [text] } as const;
    makeTrace(observer, { path: text, method: text, operations: text, caller }).end(
      makeRefusal("rule", { detail: text, hint: `# ${text}` }),
    );
    const page = await open(admin.consoleUrl);
    await page.click("#groups summary");
    await page.click("#rows tr");
    for (const part of ["#rows", "#facts", "#groups"]) {
      expect(await page.textContent(part)).toContain('<img src=x onerror="document.title=1"><b>\\u{202e}\\u{1b}');
    }
    expect(await page.textContent("main")).not.toMatch(/[\u202e\u001b]/);
    expect([await page.locator("main img, main b").count(), await page.title()]).toEqual([0, "Sallyport"]);
  });

  test("tells of a dead service, a rejected policy, and a proxy that stops and comes back", async () => {
    const { admin, observer, status } = await openAdmin();
    makeTrace(observer).end();
    const page = await open(admin.consoleUrl);
    await expect.poll(() => page.textContent("#state")).toBe("Ready");
    status.services[0].up = false;
    status.policy.rejected = ["policy.yaml:3:1: error: unknown key"];
    await expect.poll(() => page.textContent("#banner")).toContain("scanner is down");
    expect(await page.textContent("#system")).toContain("unknown key");

    await admin.close();
    await expect.poll(() => page.textContent("#state")).toBe("Disconnected");
    const next = await openAdmin(admin.port);
    makeTrace(next.observer, { path: "/new" }).end();
    await expect.poll(() => targets(page)).toEqual(["api.shop.example/new"]);
  });
});
