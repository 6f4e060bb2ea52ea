import { join } from "node:path";
import { addGitSettings } from "../credentials/git.ts";

export interface AgentView {
  /** Where the agent reaches the proxy, with its client token if it needs one. */
  readonly proxyUrl: string;
  /** Where the agent sees the state folder's `public/`. */
  readonly caDir: string;
  readonly placeholders: Readonly<Record<string, string>>;
}

/** Both cases, since curl reads only `http_proxy` and some programs only the capitals. */
const PROXY = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "grpc_proxy"];
const NO_PROXY = ["NO_PROXY", "no_proxy"];

/** These add to a program's own roots. */
const EXTRA_ROOTS = ["NODE_EXTRA_CA_CERTS", "DENO_CERT"];

/** These replace a program's roots, so they get the public ones too, for endpoints whose TLS is passed through. */
const ALL_ROOTS = [
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "npm_config_cafile",
  "PIP_CERT",
  "AWS_CA_BUNDLE",
  "CARGO_HTTP_CAINFO",
  "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
  "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
  "HTTPLIB2_CA_CERTS",
  "NIX_SSL_CERT_FILE",
];

/** The variables that send an agent's tools to the proxy and make them trust it. They hold no secret of a provider. */
export function agentEnvironment({ proxyUrl, caDir, placeholders }: AgentView): Record<string, string> {
  return {
    ...each(PROXY, proxyUrl),
    ...each(NO_PROXY, "127.0.0.1,localhost,::1"),
    NODE_USE_ENV_PROXY: "1",
    ...each(EXTRA_ROOTS, join(caDir, "ca.pem")),
    ...each(ALL_ROOTS, join(caDir, "ca-bundle.pem")),
    JAVA_TOOL_OPTIONS: javaOptions(new URL(proxyUrl), caDir),
    OPENSHELL_SANDBOX: "1",
    ...placeholders,
    // Over HTTP/2, git with libcurl 7.88 can hang for good when a push runs out of window near its end.
    ...addGitSettings(placeholders, [["http.version", "HTTP/1.1"]]),
  };
}

function each(names: readonly string[], value: string): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, value]));
}

/** The client token is left out: every JVM prints these options as it starts, and the JDK would not send it anyway. */
function javaOptions(proxy: URL, caDir: string): string {
  const port = proxy.port || "80";
  const properties = {
    "http.proxyHost": proxy.hostname,
    "http.proxyPort": port,
    "https.proxyHost": proxy.hostname,
    "https.proxyPort": port,
    "http.nonProxyHosts": "localhost|127.0.0.1|[::1]",
    "javax.net.ssl.trustStore": join(caDir, "ca-bundle.jks"),
    "javax.net.ssl.trustStoreType": "JKS",
    // By default even a program's own Authenticator may not answer a tunnel's Basic challenge.
    ...(proxy.username || proxy.password ? { "jdk.http.auth.tunneling.disabledSchemes": "" } : {}),
  };
  return Object.entries(properties)
    .map(([name, value]) => `-D${name}=${quoteForJava(value)}`)
    .join(" ");
}

/** The JVM splits at white space and knows both quotes, but no escapes. */
function quoteForJava(value: string): string {
  return /[\s"']/.test(value) ? `"${value.replaceAll('"', `"'"'"`)}"` : value;
}
