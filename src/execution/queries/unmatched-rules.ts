import { type EntryReader, entryPages } from '../../adapters/store/reader.js';
import { DenyList } from '../../model/access.js';
import { namesOfPath } from '../../model/paths.js';
import type { ConfiguredSource } from '../../sources/source-type.js';

/** The `deny` rules that fit nothing in the catalog. A mistyped one protects nothing. `reader` holds only this source. */
export async function unmatchedDenyRules({ name, deny }: ConfiguredSource, reader: EntryReader): Promise<string[]> {
  let idle = deny.written.map((rule) => new DenyList([rule]));
  if (idle.length === 0) return [];
  for await (const page of entryPages(reader)) {
    for (const { path, table } of page) {
      const names = [name, ...namesOfPath(path)];
      idle = idle.filter(
        (rule) => !rule.deniesTable(names) && !table?.columns.some((column) => rule.deniesColumn(names, column.name)),
      );
    }
    if (idle.length === 0) break;
  }
  return idle.flatMap((rule) => rule.written);
}
