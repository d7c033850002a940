import { groupBy, memoize } from '../../support/records.js';
import { folderOf, sourceOf } from '../paths.js';

/** A name that fits more keys than this is too ambiguous. The limit also bounds the work for each column. */
export const MAX_KEYS_OF_A_NAME = 12;

/** Finds keys by the names that would refer to them, so that no two tables need to be compared. */
export class KeyIndex<Item extends { name: string; owner: { path: string } }> {
  private readonly byName: Map<string, Item[]>;
  private readonly bySchema = memoize((items: Item[]) => groupBy(items, ({ owner }) => folderOf(owner.path)));
  private readonly bySource = memoize((items: Item[]) => groupBy(items, ({ owner }) => sourceOf(owner.path)));

  constructor(items: Item[]) {
    this.byName = groupBy(items, ({ name }) => name);
  }

  /** The keys of that name in the schema of the table at `path`, or else in its source. */
  near(path: string, name: string): Item[] {
    const items = this.byName.get(name);
    return (items && (this.bySchema(items).get(folderOf(path)) ?? this.bySource(items).get(sourceOf(path)))) ?? [];
  }

  anywhere(name: string): Item[] {
    return this.byName.get(name) ?? [];
  }
}
