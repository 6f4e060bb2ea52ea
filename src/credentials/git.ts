type GitSetting = readonly [key: string, value: string];

/** git reads no token variable, so it is given a credential helper that answers with the placeholder. */
export function gitLogin(host: string, placeholder: string): GitSetting[] {
  const key = `credential.https://${host}.helper`;
  return [
    // An empty helper sets aside the user's own, which would offer a real token or store the placeholder.
    [key, ""],
    [key, `!f() { echo username=x-access-token; echo password=${placeholder}; }; f`],
  ];
}

/** The variables that put these settings after those that `environment` already gives git. */
export function addGitSettings(
  environment: Readonly<Record<string, string>>,
  settings: readonly GitSetting[],
): Record<string, string> {
  const first = Number(environment.GIT_CONFIG_COUNT) || 0;
  const variables: Record<string, string> = {};
  for (const [index, [key, value]] of settings.entries()) {
    variables.GIT_CONFIG_COUNT = String(first + index + 1);
    variables[`GIT_CONFIG_KEY_${first + index}`] = key;
    variables[`GIT_CONFIG_VALUE_${first + index}`] = value;
  }
  return variables;
}
