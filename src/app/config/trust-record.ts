import { existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { messageOf, PinaxError } from '../../model/errors.js';
import { hashOf } from '../../support/hash.js';
import type { Part } from './parts.js';

/**
 * The parts that the user has approved, by their keys. A new `at` tells a running server that a part was approved
 * again.
 */
export type Grants = Record<string, Part & { at: number }>;

/** The path of a configuration's trust record. It lies in the user's own folder, so no repository can supply one. */
export function trustRecord(file: string): string {
  return join(envPaths('pinax', { suffix: '' }).config, 'trusted', hashOf(realpathSync(file)));
}

function recordText(file: string): string {
  const record = trustRecord(file);
  return existsSync(record) ? readFileSync(record, 'utf8') : '';
}

export function readGrants(file: string): Grants {
  const text = recordText(file);
  return text.startsWith('{') ? JSON.parse(text) : {};
}

/** Whether the record is in the first release's format, a hash of the whole file, and matches this text. */
export function isTrustedWhole(file: string, text: string): boolean {
  return recordText(file) === hashOf(text);
}

export function granted(parts: Iterable<[string, Part]>): Grants {
  return Object.fromEntries(Array.from(parts, ([key, part]) => [key, { ...part, at: Date.now() }]));
}

export function writeGrants(file: string, grants: Grants): void {
  const record = trustRecord(file);
  // Most commands only read the record, so this package loads on first use.
  const writeFileAtomic: typeof import('write-file-atomic') = createRequire(import.meta.url)('write-file-atomic');
  try {
    mkdirSync(dirname(record), { recursive: true });
    writeFileAtomic.sync(record, JSON.stringify(grants), { mode: 0o600 });
  } catch (error) {
    throw new PinaxError('invalid_config', `Can't record that ${file} is trusted: ${messageOf(error)}.`);
  }
}
