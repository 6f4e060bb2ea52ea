/** A kind of token: one of the prefixes, then a run of the alphabet. */
export interface Format {
  /** As written in `ignore` and in findings. */
  readonly name: string;
  readonly prefixes: readonly string[];
  /** The inside of a character class. */
  readonly alphabet: string;
  /** Of the run. After a short prefix and with no `shape`, a longer run is something else, such as an encoded file. */
  readonly length: readonly [min: number, max: number];
  /** What the run must start with; the token ends where the match does. A group marks the only part that is secret. */
  readonly shape?: RegExp;
  /** Up to 8 characters, directly after which it is no secret. */
  readonly publicAfter?: string;
}

const HEX = "0-9a-f";
const ALNUM = "0-9A-Za-z";
const BASE64 = "0-9A-Za-z+/=";
const BASE64_URL = "\\w\\-";
const DOTTED = "\\w.\\-";

function format(name: string, prefixes: string, alphabet: string, min: number, max: number, shape?: RegExp): Format {
  return { name, prefixes: prefixes.split(" "), alphabet, length: [min, max], shape };
}

/** The shorter a prefix, the more exact the rest has to be, or chance would match it in encoded data. */
export const FORMATS: readonly Format[] = [
  format("age", "AGE-SECRET-KEY-1", "0-9A-Z", 58, 58),
  format("anthropic", "sk-ant-", BASE64_URL, 32, 256, /^[a-z]+\d\d-.+/),
  format("atlassian", "ATATT3", "\\w=\\-", 180, 256),
  // A signature names its key after `Credential=`, and so does every presigned download link.
  { ...format("aws_key_id", "AKIA ASIA", ALNUM, 16, 16, /^[\dA-Z]{16}$/), publicAfter: "dential=" },
  format(
    "aws_secret_key",
    "secret_access_key SECRET_ACCESS_KEY SecretAccessKey secretAccessKey",
    `${BASE64} \\t"':>\\\\`,
    41,
    64,
    /^[ \t"':=>\\+]{1,20}([\dA-Za-z+/]{40})(?![\dA-Za-z+/])/,
  ),
  format("aws_bedrock", "ABSKQmVkcm9ja0FQSUtleS", BASE64, 90, 256),
  format("aws_bedrock", "bedrock-api-key-", BASE64, 128, 5120),
  format("azure_storage", "AccountKey=", BASE64, 88, 88, /^([^=]{86}==)/),
  format("cloudflare", "cfk_ cfut_ cfat_", ALNUM, 48, 48),
  format("databricks", "dapi", ALNUM, 32, 32, /^[\da-f]{32}$/),
  format("digitalocean", "dop_v1_ doo_v1_ dor_v1_", HEX, 64, 128),
  format("docker", "dckr_pat_ dckr_oat_", BASE64_URL, 27, 64),
  format("doppler", "dp.pt. dp.sa. dp.ct. dp.scim. dp.audit.", ALNUM, 40, 64),
  format("figma", "figd_", BASE64_URL, 40, 64),
  format("github", "ghp_ gho_ ghu_ ghr_", ALNUM, 36, 76),
  // An installation token is either of the classic form, or the app's id and a JWT.
  format("github", "ghs_", DOTTED, 36, 4096, /^(?:\d+_[\w-]+\.[\w-]+\.[\w-]+|[\dA-Za-z]{36,76}(?![\dA-Za-z]))/),
  format("github", "github_pat_", "\\w", 82, 255),
  format(
    "gitlab",
    "glpat- gldt- glrt- glrtr- glptt- gloas- glcbt- glagent- glsoat-",
    DOTTED,
    20,
    320,
    /^[\w-]{20,}(?:\.\w\w\.\w{9}|\.\w{9}\b)?/,
  ),
  format("google", "AIzaSy", BASE64_URL, 33, 33, /^.{33}/),
  format("google", "GOCSPX-", BASE64_URL, 28, 64),
  format("google", "ya29. ya29.c.", BASE64_URL, 60, 2048),
  format("grafana", "glsa_", "\\w", 41, 41),
  format("grafana", "glc_eyJ", BASE64, 32, 512),
  format("groq", "gsk_", ALNUM, 52, 52),
  format("huggingface", "hf_", BASE64_URL, 34, 34, /^[\dA-Za-z]{34}(?![\dA-Za-z])/),
  format("jwt", "eyJ", DOTTED, 40, 8192, /^[\w-]{10,}\.eyJ[\w-]{7,}\.[\w-]{20,}/),
  format("linear", "lin_api_ lin_oauth_", ALNUM, 40, 128),
  format("notion", "ntn_", ALNUM, 46, 46, /^\d{11}.{35}$/),
  format("npm", "npm_", ALNUM, 36, 36),
  format("nvidia", "nvapi-", BASE64_URL, 60, 128),
  format("onepassword", "ops_eyJ", `${BASE64}_\\-`, 100, 2048),
  format("openai", "sk-proj- sk-svcacct- sk-admin-", BASE64_URL, 32, 256, /^(?=.*[A-Z]).+/),
  format("openai", "sk-", BASE64_URL, 32, 64, /^[\dA-Za-z]{32,64}(?![\dA-Za-z])/),
  format("openrouter", "sk-or-v1-", HEX, 64, 128),
  format("perplexity", "pplx-", ALNUM, 48, 48),
  format("postman", "PMAK-", `${HEX}\\-`, 59, 59, /^[^-]{24}-[^-]{34}/),
  format("pypi", "pypi-AgE", BASE64_URL, 50, 1024),
  format("rubygems", "rubygems_", HEX, 48, 96),
  format("sendgrid", "SG.", DOTTED, 66, 68, /^[\w-]{22}\.[\w-]{43}(?![\w-])/),
  format("sentry", "sntryu_ sntrya_", HEX, 64, 64),
  format("sentry", "sntrys_eyJ", `${BASE64}_\\-`, 54, 1024),
  format("shopify", "shpat_ shpca_ shppa_ shpss_", "0-9a-fA-F", 32, 64),
  format("slack", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", `${ALNUM}\\-`, 24, 256, /^\d+-.+/),
  format("slack", "hooks.slack.com/services/", `${ALNUM}/`, 40, 128, /^T\w+\/B\w+\/(\w{23,})/),
  format("stripe", "sk_live_ rk_live_ sk_test_ rk_test_ whsec_", ALNUM, 24, 256),
  format("supabase", "sbp_", HEX, 40, 40),
  format("supabase", "sb_secret_", BASE64_URL, 31, 64),
  format("tailscale", "tskey-", `${ALNUM}\\-`, 30, 128, /^[a-z]+-\w+-\w{20,}/),
  format("vault", "hvs. hvb. hvr.", BASE64_URL, 90, 512),
  format("vercel", "vcp_ vci_ vca_ vcr_ vck_", ALNUM, 56, 56),
  format("xai", "xai-", ALNUM, 80, 80),
];
