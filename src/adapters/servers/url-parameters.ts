import { PinaxError } from '../../model/errors.js';

/** The parameters that a source type honours, each with a pattern for the values that it can honour. */
export type KnownParameters = Record<string, RegExp>;

export const ANY_VALUE = /(?:)/;

/** The parts of an address that `parseAddress` also takes as parameters. */
export const ADDRESS_PARAMETERS: KnownParameters = {
  user: ANY_VALUE,
  host: ANY_VALUE,
  port: /^\d+$/,
  dbname: ANY_VALUE,
};

/**
 * Refuses a parameter that Pinax would not honour. Ignoring one could read other tables, or connect with less protection,
 * than the program that the URL was written for. Messages leave the value out, since it may be a secret.
 */
export function refuseUnknown(parameters: URLSearchParams, known: KnownParameters): void {
  for (const [name, value] of parameters) {
    const refuse = (problem: string): never => {
      throw new PinaxError(
        'invalid_config',
        `${problem} Take it out of the URL.`,
        `Pinax knows ${Object.keys(known).join(', ')}.`,
      );
    };
    if (!Object.hasOwn(known, name)) refuse(`Pinax doesn't know the URL's "${name}".`);
    if (!known[name]?.test(value)) refuse(`Pinax can't honour this value of the URL's "${name}".`);
    if (parameters.get(name) !== value) refuse(`The URL has a second "${name}".`);
  }
}

/** The value of a parameter that drivers have several names for. */
export function parameterNamed(parameters: URLSearchParams, names: string[]): string | undefined {
  const given = names.filter((name) => parameters.has(name));
  if (new Set(given.map((name) => parameters.get(name))).size > 1)
    throw new PinaxError('invalid_config', `The URL's ${given.join(' and ')} disagree. Keep one of them.`);
  return given[0] && (parameters.get(given[0]) ?? undefined);
}
