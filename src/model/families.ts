import { hashOf } from '../support/hash.js';
import type { EntryOutline } from './entry.js';
import { folderOf } from './paths.js';

const DATE = /(?<!\d)(?:19|20)\d\d[_-]?[mp]?(?:0[1-9]|1[0-2])(?:[_-]?\d\d){0,4}(?!\d)/;

/**
 * What the shards of one table have in common. Their names differ only in digits, and either hold a date or stand over the
 * same columns. Anything else is a family of one.
 */
export function familyOf({ path, title, table }: Pick<EntryOutline, 'path' | 'title' | 'table'>): string {
  if (!table || !/\d\d/.test(title)) return path;
  const columns = DATE.test(title) ? [] : table.columns.map(({ name }) => name).sort();
  return hashOf(JSON.stringify([folderOf(path), title.replace(/\d+/g, '#'), columns]));
}
