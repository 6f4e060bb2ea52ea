import { addGitSettings } from "../credentials/git.ts";

/** They lead to the host's sockets and folders, or to another proxy, and none of that exists inside. */
const HOST_ONLY =
  /^(?:SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|DBUS_.*|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DOCKER_HOST|TMUX|TMUX_PANE|XDG_RUNTIME_DIR|XDG_\w+_HOME|TMPDIR|TMP|TEMP|OLDPWD)$/;

/** Some programs prefer one of these to the variables that the proxy sets. */
const OTHER_ROUTE = /^(?:(?:npm_config|yarn|pip|cargo)_)?(?:(?:https?|all|ftp|no)_?)?proxy$|^npm_config_cafile$/i;

const SECRET_NAME =
  /(?:^|_)(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)$/i;

/** A shorter value could be part of another by chance. */
const SHORTEST_COPY = 8;

export interface EnvironmentOptions {
  readonly inherited: NodeJS.ProcessEnv;
  /** What the proxy sets. */
  readonly agent: Readonly<Record<string, string>>;
  /** The variables that providers read. */
  readonly secretNames: readonly string[];
}

/** The user's variables without the providers' secrets, under whatever name they appear, and with the proxy's own. */
export function commandEnvironment({ inherited, agent, secretNames }: EnvironmentOptions): Record<string, string> {
  const secrets = secretNames.map((name) => inherited[name] ?? "").filter((value) => value.length >= SHORTEST_COPY);
  const kept: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(inherited)) {
    const isSecret = secretNames.includes(name) || secrets.some((secret) => value.includes(secret));
    if (!isSecret && !OTHER_ROUTE.test(name)) kept[name] = value;
  }
  // The JVM and git take the last value of a setting, so the user's others can stay.
  const javaOptions = [kept.JAVA_TOOL_OPTIONS, agent.JAVA_TOOL_OPTIONS].filter(Boolean).join(" ");
  return {
    ...kept,
    ...agent,
    ...addGitSettings({}, [...gitSettings(kept), ...gitSettings(agent)]),
    JAVA_TOOL_OPTIONS: javaOptions,
  };
}

/** Without any whose value was removed as a secret: git would refuse to run for the gap. */
function gitSettings(environment: Readonly<Record<string, string>>): [string, string][] {
  const settings: [string, string][] = [];
  for (let index = 0; index < Number(environment.GIT_CONFIG_COUNT); index++) {
    const [key, value] = [environment[`GIT_CONFIG_KEY_${index}`], environment[`GIT_CONFIG_VALUE_${index}`]];
    if (key !== undefined && value !== undefined) settings.push([key, value]);
  }
  return settings;
}

/** Under confinement the command also goes without what looks like a secret, unless the user passes it by name. */
export function confineEnvironment(
  environment: Readonly<Record<string, string>>,
  passed: readonly string[],
): { variables: Record<string, string>; withheld: string[] } {
  const isDropped = (name: string, pattern: RegExp): boolean => pattern.test(name) && !passed.includes(name);
  const withheld = Object.keys(environment).filter((name) => isDropped(name, SECRET_NAME));
  const kept = Object.entries(environment).filter(([name]) => !withheld.includes(name) && !isDropped(name, HOST_ONLY));
  return { variables: Object.fromEntries(kept), withheld };
}
