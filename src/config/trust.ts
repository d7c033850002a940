import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { messageOf, PinaxError } from '../core/errors.js';
import { hashOf } from '../core/hash.js';

/** Kept in the user's own folder, where no repository can put it. */
export function trustRecord(file: string): string {
  return join(envPaths('pinax', { suffix: '' }).config, 'trusted', hashOf(realpathSync(file)));
}

/** Whether the user has vouched for just this text in just this place. */
export function isTrusted(file: string, text: string): boolean {
  const record = trustRecord(file);
  return existsSync(record) && readFileSync(record, 'utf8') === hashOf(text);
}

export function trust(file: string, text: string): void {
  const record = trustRecord(file);
  try {
    mkdirSync(dirname(record), { recursive: true });
    writeFileSync(record, hashOf(text));
  } catch (error) {
    throw new PinaxError('invalid_config', `Can't record that ${file} is trusted: ${messageOf(error)}.`);
  }
}
