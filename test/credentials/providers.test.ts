import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadProviders, providerFromFlag } from "../../src/credentials/providers.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { ROOT, shared } from "../support/tools.ts";
import { configure, fakeToken, MISMATCH, openShop, openVault, SHOP } from "./harness.ts";

const bundled = (name: string, env = {}, table = {}) =>
  openVault({ providers: { [name]: { profile: name, ...table } }, env });
const bearer = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });
const withProfile = (profile: object, table = {}) => ({
  providers: { shop: { profile: "shop.json", ...table } },
  files: { "shop.json": JSON.stringify({ id: "shop", display_name: "Shop", binaries: ["/**"], ...profile }) },
});
const endpoint = (host: string) => ({ host, port: 443, protocol: "rest", access: "full" });

describe("bundled profiles", () => {
  test("all of them load beside each bundled or sample policy", async () => {
    const names = readdirSync(join(ROOT, "profiles")).map((file) => file.replace(".yaml", ""));
    const { providers } = await loadProviders(names.map(providerFromFlag));
    for (const folder of [join(ROOT, "policies"), shared("policies")].filter(Boolean)) {
      for (const file of readdirSync(folder).filter((name) => name.endsWith(".yaml"))) {
        const text = readFileSync(join(folder, file), "utf8");
        const { policy, problems } = await loadPolicy(text, file, { extraEntries: providers.policyEntries });
        const errors = (policy ? providers.check(policy) : problems).filter(({ severity }) => severity === "error");
        expect(errors, file).toEqual([]);
      }
    }
  });

  test.each(readdirSync(join(ROOT, "profiles")))(
    "%s loads without a finding, and requires its credential",
    async (file) => {
      const { providers, findings } = await configure({ providers: { one: { profile: file.replace(".yaml", "") } } });
      expect([findings, providers.list[0].requireCredential]).toEqual([[], true]);
    },
  );

  test.each([
    ["anthropic", "ANTHROPIC_API_KEY", "https://api.anthropic.com/v1/messages", "x-api-key"],
    ["anthropic", "CLAUDE_CODE_OAUTH_TOKEN", "https://api.anthropic.com/v1/messages", "authorization"],
    ["openai", "OPENAI_API_KEY", "https://api.openai.com/v1/responses", "authorization"],
    ["openai", "CODEX_AUTH_ACCESS_TOKEN", "https://chatgpt.com/backend-api/codex/responses", "authorization"],
    ["nvidia", "NVIDIA_API_KEY", "https://integrate.api.nvidia.com/v1/chat/completions", "authorization"],
  ])("%s hands out only %s when only that is set, and takes no other key", async (name, key, url, header) => {
    const secret = fakeToken();
    const { agent, send } = await bundled(name, { [key]: secret });
    expect(Object.keys(agent)).toEqual([key]);
    expect(await send(url, { headers: { [header]: agent[key] }, body: "{}" })).toMatchObject({
      headers: { [header]: secret },
    });
    expect(await send(url, { headers: { [header]: fakeToken() }, body: "{}" })).toMatchObject({
      error: "credential_required",
    });
  });

  test("each credential goes only to the host that needs it", async () => {
    const { agent, send } = await bundled("openai", {
      OPENAI_API_KEY: fakeToken(),
      CODEX_AUTH_ACCESS_TOKEN: fakeToken(),
    });
    expect(await send("https://chatgpt.com/backend-api/codex/models", bearer(agent.OPENAI_API_KEY))).toMatchObject(
      MISMATCH,
    );
    expect(await send("https://api.openai.com/v1/models", bearer(agent.CODEX_AUTH_ACCESS_TOKEN))).toMatchObject(
      MISMATCH,
    );
  });

  test.each([
    ["anthropic", "ANTHROPIC_AUTH_TOKEN", "https://api.anthropic.com/api/oauth/claude_cli/create_api_key"],
    ["anthropic", "ANTHROPIC_AUTH_TOKEN", "https://api.anthropic.com/v1/oauth/token"],
    ["openai", "OPENAI_API_KEY", "https://api.openai.com/v1/realtime/client_secrets"],
    ["openai", "OPENAI_API_KEY", "https://api.openai.com/v1/realtime/sessions"],
    ["openai", "OPENAI_API_KEY", "https://api.openai.com/v1/organization/admin_api_keys"],
  ])("%s does not let %s fetch new secrets from %s", async (name, key, url) => {
    const { agent, send } = await bundled(name, { [key]: fakeToken() });
    expect(await send(url, { ...bearer(agent[key]), body: "{}" })).toMatchObject({ cause: "deny_rule" });
  });

  test("github replaces both of its variables, so that neither keeps a real token", async () => {
    const secret = fakeToken();
    const { agent, send, providers } = await bundled("github", { GH_TOKEN: secret });
    for (const key of ["GITHUB_TOKEN", "GH_TOKEN"]) {
      expect(await send("https://api.github.com/user", bearer(agent[key]))).toMatchObject(bearer(secret));
    }
    expect(providers.sources).toEqual({
      variables: ["GITHUB_TOKEN", "GH_TOKEN"],
      secretFiles: [],
      profileFiles: [],
      commands: [],
    });
  });

  test("github reads a private repository's raw files", async () => {
    const secret = fakeToken();
    const { agent, send } = await bundled("github", { GITHUB_TOKEN: secret });
    const url = "https://raw.githubusercontent.com/acme/private/main/README.md";
    expect(await send(url, bearer(agent.GITHUB_TOKEN))).toMatchObject(bearer(secret));
  });

  test("the variables are the same in a shell whose secret a placeholder replaced, and the usual ones in an empty shell", async () => {
    const { agent, placeholders } = await bundled("anthropic", { CLAUDE_CODE_OAUTH_TOKEN: fakeToken() });
    expect(placeholders(agent)).toEqual(agent);
    expect(Object.keys(placeholders({}))).toEqual(["ANTHROPIC_API_KEY"]);
    await expect(bundled("anthropic", agent)).rejects.toThrow(/provider "anthropic".*holds a placeholder/);
    await expect(bundled("anthropic")).rejects.toThrow(
      /provider "anthropic".*set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN/,
    );
  });

  test("key says which credential a source is for, and credentials can share a source", async () => {
    const table = { key: "CLAUDE_CODE_OAUTH_TOKEN", secret: { env: "MINE" } };
    expect(Object.keys((await bundled("anthropic", { MINE: fakeToken() }, table)).agent)).toEqual([table.key]);

    const from = (field) => ({ secret: { env: "KEYS", field } });
    const KEYS = JSON.stringify({ id: fakeToken(), secret: fakeToken() });
    const { agent } = await bundled(
      "aws",
      { KEYS },
      { credentials: { access_key_id: from("id"), secret_access_key: from("secret") } },
    );
    expect(Object.keys(agent)).toEqual(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]);
  });
});

describe("profiles", () => {
  const token = { name: "token", env_vars: ["SHOP_TOKEN"], required: true };
  const env = { SHOP_TOKEN: fakeToken() };

  test("a profile with several hosts binds only those that the operator names", async () => {
    const profile = { credentials: [token], endpoints: [endpoint("api.store.example"), endpoint("telemetry.example")] };
    await expect(configure(withProfile(profile))).rejects.toThrow(
      'endpoints = ["api.store.example", "telemetry.example"]',
    );
    const { send, agent } = await openVault({ ...withProfile(profile, { endpoints: ["api.store.example"] }), env });
    expect(await send("https://api.store.example", bearer(agent.SHOP_TOKEN))).toMatchObject(bearer(env.SHOP_TOKEN));
    expect(await send("https://telemetry.example", bearer(agent.SHOP_TOKEN))).toMatchObject(MISMATCH);
    expect(await send("https://telemetry.example")).toMatchObject({ kind: "sent" });
  });

  test("a refresh token that a client expects to find is never sent", async () => {
    const credentials = [token, { name: "refresh", env_vars: ["SHOP_REFRESH_TOKEN"], required: true }];
    const setup = withProfile({ credentials, endpoints: [endpoint("api.store.example")] });
    const { send, agent } = await openVault({ ...setup, env: { ...env, SHOP_REFRESH_TOKEN: fakeToken() } });
    expect(await send("https://api.store.example", bearer(agent.SHOP_REFRESH_TOKEN))).toMatchObject(MISMATCH);
  });

  test("a token grant takes a ready token and attaches it with no placeholder", async () => {
    const credentials = [{ name: "token", token_grant: { token_endpoint: "https://auth.example/token" } }];
    const profile = { credentials, endpoints: [endpoint("api.store.example")] };
    await expect(openVault(withProfile(profile))).rejects.toThrow(/provider "shop".*SPIFFE.*ready token/);
    const { send } = await openVault({ ...withProfile(profile, { secret: { env: "SHOP_TOKEN" } }), env });
    expect(await send("https://api.store.example", bearer("anything"))).toMatchObject(bearer(env.SHOP_TOKEN));
    expect((await send("https://other.example")).headers).toEqual({});
  });

  test("each provider adds a policy entry under its own name", async () => {
    const { files } = withProfile({ endpoints: [endpoint("a.example")] });
    const providers = Object.fromEntries(["Team-GH", "team.gh", "--"].map((name) => [name, { profile: "shop.json" }]));
    const { policy } = await configure({ providers, files });
    expect(
      policy.endpoints
        .map(({ entry }) => entry)
        .filter((entry) => entry !== "all")
        .sort(),
    ).toEqual(["_provider_team_gh", "_provider_team_gh_2", "_provider_unnamed"]);
  });

  test.each([
    [{ id: "Not Kebab" }, "hyphens"],
    [{ credentials: [token, token] }, "appears twice"],
    [{ credentials: [{ ...token, env_vars: ["v1_A"] }] }, "reserved"],
    [{ credentials: [{ ...token, auth_style: "query" }] }, "query_param"],
    [{ credentials: [{ ...token, auth_style: "path", path_template: "/bot" }] }, "{credential} once"],
    [
      { credentials: [{ ...token, refresh: { strategy: "oauth2_refresh_token", token_url: "http://auth.example" } }] },
      "https://",
    ],
    [{ discovery: { credentials: ["nothing"] } }, "not one of"],
    [{ endpoints: [{ host: "a.example" }] }, "port"],
  ])("%j is reported with its place in the file", async (profile, message) => {
    await expect(configure(withProfile(profile))).rejects.toThrow(new RegExp(`shop.json:1:\\d+: error: .*${message}`));
  });
});

describe("settings", () => {
  test.each([
    [{ a: {} }, "needs a profile"],
    [{ a: { profile: "gihtub" } }, "Choose from anthropic, aws, github"],
    [{ a: { profile: "github,openai" } }, "Choose from anthropic, aws, github"],
    [{ a: { profile: "./missing.yaml" } }, "no such file"],
    [{ a: { profile: "github" }, b: { key: "GH_TOKEN" } }, 'GH_TOKEN is already a variable of provider "a"'],
    [{ a: { profile: "aws", credentials: { key: {} } } }, "The profile has: access_key_id"],
    [{ a: { profile: "anthropic", key: "OTHER" } }, "not clear which credential"],
    [{ a: { key: "A", refresh: { client_id: "a", client_secret: { env: "B" } } } }, "needs a token_url"],
    [{ a: { key: "A", endpoints: ["https://a.example"] } }, "no scheme"],
    [{ a: { key: "A", endpoints: ["*.example"] } }, "too wide"],
    [{ a: { key: "A", header: "Host" } }, "cannot carry"],
  ])("%j is refused", async (providers, message) => {
    await expect(configure({ providers })).rejects.toThrow(message);
  });

  test("a provider with no endpoints is bound by the policy, and otherwise is unused", async () => {
    const endpoints = [
      { ...endpoint("api.shop.example"), path: "/v2/**", credential_binding: { provider: "shop" } },
      { host: "other.example", port: 443 },
    ];
    const bound = await openShop({ endpoints: undefined }, { endpoints });
    expect(await bound.send(`${SHOP}/v2/a`, bound.bearer)).toMatchObject(bearer(bound.secret));
    expect(await bound.send("https://other.example/v2/a", bound.bearer)).toMatchObject(MISMATCH);
    expect(bound.providers.describe(bound.policy, { host: "api.shop.example", port: 443 }, "/v2/a")).toEqual([
      { provider: "shop", key: "SHOP_TOKEN", place: "the authorization header" },
    ]);

    expect(await openShop({ endpoints: undefined })).toMatchObject({
      placeholder: undefined,
      findings: [{ severity: "warning" }],
    });
    await expect(openShop({}, { endpoints })).rejects.toThrow("has endpoints of its own");
    await expect(configure({ providers: {}, endpoints })).rejects.toThrow("no [providers.shop]");
  });
});

describe.runIf(shared("provider-profiles"))("OpenShell's own profiles", () => {
  const table = (name: string, endpoints?: string[]) => ({
    [name]: { profile: shared(`provider-profiles/${name}.yaml`), endpoints },
  });
  const AWS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];

  test.each([
    ["aws", "api.shop.example", AWS],
    ["aws-s3", "shop.s3.eu-west-1.amazonaws.com", AWS],
    ["claude-code", "api.anthropic.com", ["CLAUDE_API_KEY"]],
    ["codex", "chatgpt.com", ["CODEX_AUTH_ACCESS_TOKEN", "CODEX_AUTH_ACCOUNT_ID"]],
    ["copilot", "api.githubcopilot.com", ["GH_TOKEN"]],
    ["github", "api.github.com", ["GITHUB_TOKEN"]],
    ["google-cloud", "api.shop.example", ["GCP_SA_ACCESS_TOKEN"]],
    ["google-vertex-ai", "*-aiplatform.googleapis.com", ["VERTEX_AI_TOKEN"]],
    ["nvidia", undefined, ["NVIDIA_API_KEY"]],
    ["pypi", undefined, []],
  ])("%s loads unchanged", async (name, host, keys) => {
    const env = Object.fromEntries([...keys, "GOOGLE_SERVICE_ACCOUNT_KEY"].map((key) => [key, fakeToken()]));
    const { agent } = await openVault({ providers: table(name, host && [host]), env });
    expect(Object.keys(agent)).toEqual(expect.arrayContaining(keys));
    expect(agent).not.toHaveProperty("GOOGLE_SERVICE_ACCOUNT_KEY");
  });

  test.each([
    ["google-cloud", "JWT grant"],
    ["aws", "STS"],
  ])("%s says what it cannot do when it has no token", async (name, how) => {
    await expect(openVault({ providers: table(name, ["api.shop.example"]) })).rejects.toThrow(
      new RegExp(`${how}.*ready token`),
    );
  });
});
