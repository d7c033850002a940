const SHORTEST_SECRET = 4;

/** Returns the function that takes secrets out of what a server has said. It may repeat just the value of `--key=value` or `Bearer token`. */
export function masking(given: string[]): (text: string) => string {
  const secrets = given
    .flatMap((secret) => [
      secret,
      secret.replace(/^[\w-]+[=:]\s*/, ''),
      secret.replace(/^(?:[\w-]+[=:]\s*)?\w+ /, ''),
      ...valuesInUrl(secret),
    ])
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
}

function valuesInUrl(text: string): string[] {
  const written = /\w+:\/\/\S+/.exec(text)?.[0] ?? '';
  if (!URL.canParse(written)) return [];
  const { password, searchParams } = new URL(written);
  return [password, ...searchParams.values()];
}
