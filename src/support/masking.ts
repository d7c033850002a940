const SHORTEST_SECRET = 4;

/**
 * Returns a function that replaces these secrets with `***` in a server's text. A server may repeat only the value
 * of `--key=value` or `Bearer token`, or a part of a URL, so those are masked too.
 */
export function secretMasker(given: string[]): (text: string) => string {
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
