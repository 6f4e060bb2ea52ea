/** git reads no token variable, so it is given a credential helper that answers with the placeholder. */
export function gitVariables(logins: readonly { host: string; placeholder: string }[]): Record<string, string> {
  const entries = logins.flatMap(({ host, placeholder }) => [
    // An empty helper sets aside the user's own, which would offer a real token or store the placeholder.
    { key: `credential.https://${host}.helper`, value: "" },
    {
      key: `credential.https://${host}.helper`,
      value: `!f() { echo username=x-access-token; echo password=${placeholder}; }; f`,
    },
    // Over HTTP/2, git with libcurl 7.88 can hang for good when a push runs out of window near its end.
    { key: `http.https://${host}.version`, value: "HTTP/1.1" },
  ]);
  if (entries.length === 0) return {};
  const variables: Record<string, string> = { GIT_CONFIG_COUNT: String(entries.length) };
  entries.forEach(({ key, value }, index) => {
    variables[`GIT_CONFIG_KEY_${index}`] = key;
    variables[`GIT_CONFIG_VALUE_${index}`] = value;
  });
  return variables;
}
