import { describe, expect, test } from "vitest";
import { basic, fakeToken, MISMATCH, openShop, openVault, SHOP, UNAVAILABLE } from "./harness.ts";

describe("headers", () => {
  test.each([
    ["the whole value", (value) => value],
    ["after a scheme word", (value) => `Bearer ${value}`],
    ["after any scheme word", (value) => `token ${value}`],
    ["as the Basic password", (value) => basic(`x-access-token:${value}`)],
    ["as the Basic user", (value) => basic(`${value}:`)],
  ])("the secret goes in as %s", async (_, place) => {
    const { send, secret, placeholder, notes } = await openShop();
    const sent = await send(SHOP, { headers: { Authorization: place(placeholder) } });
    expect(sent.headers).toEqual({ authorization: place(secret), "accept-encoding": "identity" });
    expect(notes).toEqual([{ kind: "credential", provider: "shop", action: "injected", place: "header", count: 1 }]);
  });

  test("a placeholder alone in a URL's user part is still valid Basic", async () => {
    const { send, secret, placeholder } = await openShop();
    expect((await send(SHOP, { headers: { authorization: basic(placeholder) } })).headers).toMatchObject({
      authorization: basic(`${secret}:`),
    });
  });

  test("a secret that is not ASCII goes out as UTF-8", async () => {
    const { send, secret, placeholder } = await openShop({}, { secret: fakeToken("pässwörd$&") });
    const sent = await send(SHOP, { headers: { authorization: basic(`zoë:${placeholder}`) } });
    expect(sent.headers).toMatchObject({ authorization: basic(`zoë:${secret}`) });
  });

  test("a request without placeholders, to a host with no binding, is the same request", async () => {
    const { begin } = await openShop();
    const { host, request, endpoint, trace } = begin("https://other.example/a?b=c", {
      headers: { authorization: basic("a:b") },
    });
    expect(host.inject(request, request, endpoint, trace)).toBe(request);
  });

  test("the agent cannot move the secret to a place that the host might store or reflect", async () => {
    const { send, placeholder, notes } = await openShop();
    for (const [path, headers] of [
      ["/", { "user-agent": placeholder }],
      ["/", { authorization: placeholder, "x-note": basic(`a:${placeholder}`) }],
      [`/?authorization=${placeholder}`, {}],
      [`/gists/${placeholder}`, {}],
    ] as const) {
      expect(await send(SHOP + path, { headers })).toMatchObject({
        ...UNAVAILABLE,
        hint: expect.stringContaining("the authorization header"),
      });
    }
    expect(notes).toEqual([]);
  });

  test.each([
    ["inside other text", (value) => ({ authorization: `Token token=${value}` })],
    ["twice", (value) => ({ authorization: value + value })],
    ["twice with a space", (value) => ({ authorization: `${value} ${value}` })],
    ["percent-encoded", (value) => ({ authorization: encodeURIComponent(value) })],
    ["percent-encoded inside Basic", (value) => ({ authorization: basic(`a:${encodeURIComponent(value)}`) })],
    ["in a name", () => ({ "x-OPENSHELL-RESOLVE-ENV-A": "1" })],
    ["cut short", (value) => ({ authorization: value.slice(0, 22) })],
    ["without its handle", () => ({ authorization: "openshell:resolve:env:SHOP_TOKEN" })],
    ["with a guessed handle", () => ({ authorization: `openshell:resolve:env:s${"0".repeat(64)}_SHOP_TOKEN` })],
    ["as an alias with no prefix", (value) => ({ authorization: `OPENSHELL-RESOLVE-ENV-${value.slice(22)}` })],
    [
      "as an alias that runs on",
      (value) => ({ authorization: basic(`a:x-OPENSHELL-RESOLVE-ENV-${value.slice(22)}.y`) }),
    ],
  ])("a placeholder %s is refused", async (_, headers) => {
    const { send, placeholder } = await openShop();
    expect(await send(SHOP, { headers: headers(placeholder) })).toMatchObject(UNAVAILABLE);
  });

  test("a placeholder is refused even when there are no providers; only the agent is told its key", async () => {
    const { send } = await openVault({ providers: {} });
    const refusal = await send(SHOP, { headers: { authorization: "Bearer openshell:resolve:env:v7_OLD_KEY" } });
    expect(refusal).toMatchObject({ ...UNAVAILABLE, detail: expect.stringContaining("OLD_KEY") });
    expect(refusal.reason + refusal.hint).not.toContain("OLD_KEY");
  });

  test("middleware cannot add a placeholder or move one", async () => {
    const { send, bearer, placeholder } = await openShop();
    const middleware = (request) => ({ ...request, headers: request.headers.set("authorization", placeholder) });
    expect(await send(SHOP, { middleware })).toMatchObject({
      ...UNAVAILABLE,
      detail: expect.stringContaining("middleware"),
    });
    const harmless = (request) => ({ ...request, headers: request.headers.set("x-checked", "yes") });
    expect(await send(SHOP, { ...bearer, middleware: harmless })).toMatchObject({ kind: "sent" });
  });
});

describe("query and path", () => {
  test("a query value is encoded for its place, and other parameters keep their bytes", async () => {
    const { send, placeholder } = await openShop({ query: "key" }, { secret: "a b+c/d=e&f-0123456789é" });
    for (const spelling of [placeholder, encodeURIComponent(placeholder)]) {
      expect((await send(`${SHOP}/?q=a+b%2f&key=${spelling}&flag`)).target).toBe(
        "/?q=a+b%2f&key=a%20b%2Bc%2Fd%3De%26f-0123456789%C3%A9&flag",
      );
    }
    expect(await send(`${SHOP}/?q=${placeholder}`)).toMatchObject(UNAVAILABLE);
    expect(await send(`${SHOP}/?${placeholder}=1`)).toMatchObject(UNAVAILABLE);
    expect(await send(SHOP, { headers: { authorization: placeholder } })).toMatchObject(UNAVAILABLE);
  });

  test("a path gets the secret in its template's slot and nowhere else", async () => {
    const { send, placeholder } = await openShop({ path: "/*/bot{credential}" }, { secret: "123456:abc def%ghi-jkl" });
    for (const spelling of [placeholder, encodeURIComponent(placeholder)]) {
      expect((await send(`${SHOP}/v1/bot${spelling}/send%3Bx?a=1`)).target).toBe(
        "/v1/bot123456:abc%20def%25ghi-jkl/send%3Bx?a=1",
      );
    }
    for (const path of ["/v1/P", "/v1/x/botP", "/v1/botxP", "/v1/botP.x", "/v1/botP/P", "/P/botx", "/v1/botPP"]) {
      expect(await send(SHOP + path.replaceAll("P", placeholder)), path).toMatchObject(UNAVAILABLE);
    }
  });

  test.each(["a/b", "a\\b", "a?b", "a#b", "..", "."])("the value %j is not put in a path", async (secret) => {
    const { send, placeholder } = await openShop({ path: "/{credential}" }, { secret });
    expect(await send(`${SHOP}/${placeholder}/x`)).toMatchObject(UNAVAILABLE);
  });
});

describe("bindings", () => {
  test("the secret goes only to its own host, port and path", async () => {
    const { send, bearer } = await openShop({ endpoints: ["API.shop.example./v2/**"] });
    expect(await send(`${SHOP}/v2/orders`, bearer)).toMatchObject({ kind: "sent" });
    for (const url of ["https://other.example/v2/a", `${SHOP}:8443/v2/a`, `${SHOP}/v1`, `${SHOP}/v20`]) {
      expect(await send(url, bearer), url).toMatchObject(MISMATCH);
    }
  });

  test("a path binding must hold however the origin reads the path", async () => {
    const { send, bearer } = await openShop({ endpoints: ["api.shop.example/v2/**"] });
    expect((await send(`${SHOP}/v1/../v2/%61`, bearer)).target).toBe("/v2/a");
    for (const path of ["/v2/../admin", "/v2/%2e%2e/admin", "/v2;x/a", "//v2/a", "/v2%2Fa"]) {
      expect(await send(SHOP + path, bearer), path).toMatchObject(MISMATCH);
    }
  });

  test("the secret is not sent in clear, even to its own port, unless the provider allows that", async () => {
    const strict = await openShop();
    expect(await strict.send("http://api.shop.example:443/", strict.bearer)).toMatchObject({
      ...MISMATCH,
      hint: expect.stringContaining("allow_cleartext"),
    });
    const lax = await openShop({ allow_cleartext: true });
    expect(await lax.send("http://api.shop.example/", lax.bearer)).toMatchObject({ kind: "sent" });
  });

  test("a raw tunnel to a bound endpoint needs the endpoint's consent", async () => {
    const opaque = async (url, flags = {}) => {
      const endpoints = [{ host: "api.shop.example", ports: [443, 8443], ...flags }];
      const { host, admission } = (await openShop({}, { endpoints })).begin(url);
      return host.opaque(admission as never);
    };
    expect(await opaque(SHOP)).toMatchObject({ status: 403, error: "uninspected_credentials" });
    expect(await opaque(`${SHOP}:8443`)).toBeUndefined();
    expect(await opaque(SHOP, { tls: "skip", allow_uninspected_credentials: true })).toBeUndefined();
    await expect(opaque(SHOP, { tls: "skip" })).rejects.toThrow(
      /policy.yaml:1:\d+: error: .*allow_uninspected_credentials/,
    );
  });

  test("a secret stops resolving when it expires", async () => {
    const { bearer } = await openShop();
    const { send, agent } = await openShop({ expires_at: "2020-01-01T00:00:00Z" });
    expect(agent).toEqual({});
    expect(await send(SHOP, bearer)).toMatchObject({
      ...UNAVAILABLE,
      detail: 'SHOP_TOKEN of provider "shop" has expired',
    });
  });
});

describe("placeholders", () => {
  test("one lasts across restarts, and says nothing about the secret or another placeholder", async () => {
    const { placeholder } = await openShop();
    expect(placeholder).toMatch(/^openshell:resolve:env:s[0-9a-f]{64}_SHOP_TOKEN$/);
    expect((await openShop()).placeholder).toBe(placeholder);
    for (const other of [
      await openShop({}, { placeholderKey: "another" }),
      await openShop({}, { sandboxId: "another" }),
      await openShop({ endpoints: ["api.shop.example", "other.example"] }),
    ]) {
      expect(await other.send(SHOP, { headers: { authorization: placeholder } })).toMatchObject(UNAVAILABLE);
    }
  });

  test("one can be shaped like the real token", async () => {
    const { send, secret, placeholder } = await openShop({
      placeholder_prefix: "1234:AA",
      header: "X-Token",
      path: "/bot{credential}",
    });
    expect(placeholder).toMatch(/^1234:AA[\w-]{35,}$/);
    const sent = await send(`${SHOP}/bot${placeholder}/me`, { headers: { "x-token": placeholder } });
    expect(sent).toMatchObject({ target: `/bot${secret}/me`, headers: { "x-token": secret } });
  });

  test("a shaped one has only letters and digits after its prefix, and is guarded like any other", async () => {
    const table = { placeholder_prefix: "ghp_", require_credential: true };
    const { send, begin, secret, placeholder, bearer } = await openShop(table);
    expect(placeholder).toMatch(/^ghp_[A-Za-z0-9]{36,251}$/);
    expect((await send(SHOP, { headers: { authorization: basic(`me:${placeholder}`) } })).headers).toMatchObject({
      authorization: basic(`me:${secret}`),
    });
    expect(await send("https://other.example", bearer)).toMatchObject(MISMATCH);
    expect(await send(SHOP, { headers: { authorization: `${placeholder.slice(0, -1)}x` } })).toMatchObject({
      ...UNAVAILABLE,
      detail: expect.stringMatching(/^a placeholder is not one/),
    });
    expect(begin(`${SHOP}/a/${placeholder}`).request.target.canonical).toBe("/a/[CREDENTIAL]");
  });

  test("an alias that is built by hand is replaced whole", async () => {
    const { send, secret, placeholder } = await openShop();
    const alias = placeholder.replace("openshell:resolve:env:", "xoxb-1.OPENSHELL-RESOLVE-ENV-");
    expect((await send(SHOP, { headers: { authorization: `Bearer ${alias}` } })).headers).toMatchObject({
      authorization: `Bearer ${secret}`,
    });
  });
});

describe("a required credential", () => {
  const REQUIRED = { kind: "refusal", status: 403, error: "credential_required" };

  test("someone else's key is refused wherever the host might look for one, even beside the placeholder", async () => {
    const { send, placeholder, notes } = await openShop({
      require_credential: true,
      allow_anonymous: true,
      query: "k",
      header: "authorization",
      path: "/bot{credential}",
    });
    const theirs = fakeToken();
    const ours: [string, string] = ["authorization", `Bearer ${placeholder}`];
    for (const line of [
      ["authorization", `Bearer ${theirs}`],
      ["authorization", basic(`me:${theirs}`)],
      ["authorization", basic(`${placeholder}:${theirs}`)],
      ["authorization", basic(`${theirs}:${placeholder}`)],
      ["X-Api-Key", theirs],
      ["sec-websocket-protocol", `realtime, insecure-api-key.${theirs}`],
    ] as [string, string][]) {
      expect(await send(SHOP, { headers: [line] }), line[1]).toMatchObject(REQUIRED);
      expect(await send(SHOP, { headers: [ours, line] }), line[1]).toMatchObject(REQUIRED);
    }
    for (const target of [
      "/?access_token=T",
      "/?a=1;Access%5Ftoken=T",
      "/?k=T",
      `/?k=T,${placeholder}`,
      "/botT/send",
    ]) {
      const refusal = await send(SHOP + target.replace("T", theirs), { headers: [ours] });
      expect(refusal, target).toMatchObject(REQUIRED);
      expect(JSON.stringify(refusal)).not.toContain(theirs);
    }
    expect(notes).toEqual([]);
  });

  test("the placeholder passes in each of its forms, and cookies are left behind", async () => {
    const { send, placeholder } = await openShop({ require_credential: true });
    for (const authorization of [
      placeholder,
      basic(`me:${placeholder}`),
      basic(`${placeholder}:x-oauth-basic`),
      basic(placeholder),
    ]) {
      const sent = await send(SHOP, { headers: { authorization, cookie: "session=theirs" } });
      expect(Object.keys(sent.headers)).toEqual(["authorization", "accept-encoding"]);
    }
  });

  test("a request with no credential passes only where that is allowed", async () => {
    expect(await (await openShop({ require_credential: true })).send(SHOP)).toMatchObject(REQUIRED);
    expect(await (await openShop({ require_credential: true, allow_anonymous: true })).send(SHOP)).toMatchObject({
      kind: "sent",
    });
  });

  test("without the requirement, and at other hosts, any key passes", async () => {
    const theirs = { headers: { authorization: fakeToken() } };
    expect(await (await openShop()).send(SHOP, theirs)).toMatchObject(theirs);
    expect(await (await openShop({ require_credential: true })).send("https://other.example", theirs)).toMatchObject(
      theirs,
    );
  });
});
