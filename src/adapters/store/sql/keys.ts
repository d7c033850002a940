import { hashOf } from '../../../support/hash.js';

const MAX_KEY_CHARS = 200;

/** Replaces a long key with its hash, because PostgreSQL limits the size of an index entry. */
export function indexable(key: string): string {
  return key.length > MAX_KEY_CHARS ? hashOf(key) : key;
}
