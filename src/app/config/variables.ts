import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseEnv } from 'dotenv';
import { PinaxError } from '../../model/errors.js';
import { decodeUtf8 } from '../../model/formats/utf8.js';
import { isRecord } from '../../support/records.js';

const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

export function secretsFile(folder: string): string {
  return join(folder, '.pinax', '.env');
}

export function secretsText(folder: string): string {
  const file = secretsFile(folder);
  return existsSync(file) ? decodeUtf8(readFileSync(file), file) : '';
}

export function readSecrets(folder: string): NodeJS.Dict<string> {
  return parseEnv(secretsText(folder));
}

export function variablesIn(value: unknown): string[] {
  return Array.from(JSON.stringify(value ?? '').matchAll(VARIABLE), ([, name = '']) => name);
}

/** Fills in each variable from the environment, then from the secrets file, then from its default. */
export function expandVariables(value: unknown, folder: string): unknown {
  if (Array.isArray(value)) return value.map((item) => expandVariables(item, folder));
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expandVariables(item, folder)]));
  if (typeof value !== 'string') return value;
  return value.replace(VARIABLE, (_, name: string, byDefault?: string) => {
    const found = valueOfVariable(name, folder);
    if (!found && byDefault !== undefined) return byDefault;
    if (found !== undefined) return found;
    throw new PinaxError(
      'invalid_config',
      `The variable ${name} is set neither in the environment nor in ${secretsFile(folder)}.`,
    );
  });
}

export function valueOfVariable(name: string, folder: string): string | undefined {
  const found = process.env[name] ?? readSecrets(folder)[name];
  return typeof found === 'string' ? found : undefined;
}
