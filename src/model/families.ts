import { hashOf } from '../support/hash.js';
import type { EntryOutline } from './entry.js';
import { folderOf } from './paths.js';

const DATE = /(?<!\d)(?:19|20)\d\d[_-]?[mp]?(?:0[1-9]|1[0-2])(?:[_-]?\d\d){0,4}(?!\d)/;

/**
 * A key that all shards of one table share. Tables are shards if their names differ only in digits, and either the names
 * hold a date or the tables have the same columns. Any other entry is a family of one.
 */
export function familyOf({ path, title, table }: Pick<EntryOutline, 'path' | 'title' | 'table'>): string {
  if (!table || !/\d\d/.test(title)) return path;
  const columns = DATE.test(title) ? [] : table.columns.map(({ name }) => name).sort();
  return hashOf(JSON.stringify([folderOf(path), title.replace(/\d+/g, '#'), columns]));
}
