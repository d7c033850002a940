import { hashOf } from '../../../support/hash.js';

const MAX_KEY_CHARS = 200;

/** A key of any length as one that fits an entry of a PostgreSQL index. */
export function indexable(key: string): string {
  return key.length > MAX_KEY_CHARS ? hashOf(key) : key;
}
