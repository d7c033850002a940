import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseEnv } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { PinaxError } from '../core/errors.js';
import { createOwnFolder } from '../store/own-folder.js';
import { readSecrets, secretsFile } from './variables.js';

/** Keeps a source's password where only its owner can read it, and returns the variable that stands for it. */
export function storePassword(folder: string, source: string, password: string, former: unknown): string {
  const secrets = readSecrets(folder);
  const isTaken = (name: string): boolean => name in process.env || (name in secrets && former !== `\${${name}}`);
  const base = `${source.toUpperCase().replaceAll('-', '_').replace(/^\d/, '_$&')}_PASSWORD`;
  let name = base;
  for (let number = 2; isTaken(name); number++) name = `${base}_${number}`;

  // The format has no escapes, only three kinds of quotes.
  const line = ["'", '"', '`', '']
    .map((quote) => `${name}=${quote}${password}${quote}\n`)
    .find((text) => Object(parseEnv(text))[name] === password);
  const file = secretsFile(folder);
  if (!line)
    throw new PinaxError(
      'invalid_input',
      `This password can't be kept in ${file}.`,
      'Set a variable, and name it in `password`.',
    );
  createOwnFolder(dirname(file));
  const others = existsSync(file)
    ? readFileSync(file, 'utf8')
        .replace(new RegExp(`^${name}=.*\n?`, 'm'), '')
        .replace(/[^\n]$/, '$&\n')
    : '';
  writeFileAtomic.sync(file, others + line, { mode: 0o600 });
  return `\${${name}}`;
}
