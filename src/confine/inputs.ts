import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Settings } from "../config/settings.ts";
import type { ProviderSources } from "../credentials/providers.ts";
import { outermostPackages } from "./installations.ts";
import { statOf } from "./paths.ts";

const SCRIPT = /\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php)$/;

/** The files that the proxy acts on, by the paths that the user gave. */
export interface Inputs {
  /** Whoever can change one decides what the proxy allows, trusts or runs. */
  readonly controls: readonly string[];
  /** The controls that the proxy runs, which it may do again at any time. */
  readonly executed: readonly string[];
  readonly secrets: readonly string[];
}

export function inputsOf(settings: Settings, sources: ProviderSources): Inputs {
  const { configFile, gatewayJwt } = settings;
  const commandDir = dirname(configFile ?? "/");
  const programs = sources.commands.flatMap(([program = ""]) => (program.includes("/") ? [program] : []));
  const argumentFiles = sources.commands
    .flatMap(([, ...words]) => words.map((word) => resolve(commandDir, word)))
    .filter((path) => statOf(path)?.isFile());
  const scripts = argumentFiles.filter(isScript);
  const executed = [...programs, ...scripts];

  const controls = [
    configFile,
    settings.policyIsBundled ? undefined : settings.policyFile,
    ...sources.profileFiles,
    ...settings.upstreamCa,
    ...settings.registrations.map((registration) => registration.tls_ca_cert_path),
    gatewayJwt?.public_key_path,
    gatewayJwt?.kid_path,
    ...executed,
  ];
  return {
    executed,
    controls: [...new Set(controls.flatMap((file) => (file === undefined ? [] : [resolve(file)])))],
    // Any other file that a secret's command is given may be where the secret comes from, as in `cat token`.
    secrets: [
      ...settings.secretFiles,
      ...sources.secretFiles,
      ...argumentFiles.filter((path) => !scripts.includes(path)),
    ],
  };
}

function isScript(path: string): boolean {
  return SCRIPT.test(path) || readFileSync(path).subarray(0, 2).toString() === "#!";
}

/** What the next run will execute as Sallyport. In a checkout that leaves out the sources, which only a build reads. */
export function ownInstallation(): string[] {
  const root = resolve(import.meta.dirname, "../..");
  const { files } = JSON.parse(readFileSync(join(root, "package.json"), "utf8")) as { files: string[] };
  const parts = ["package.json", "node_modules", ...files.filter((name) => !/^docs$|\.md$/.test(name))];
  const packages = outermostPackages(root);
  return [process.execPath, ...(packages ? [packages] : parts.map((name) => join(root, name)))];
}
