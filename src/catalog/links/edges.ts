import type { StoredLink } from '../../adapters/store/links.js';
import { isBroken } from '../../model/references.js';

/** Whether a link leads to an entry, even if not to the anchor that it names. */
export function reachesEntry({ state }: StoredLink): boolean {
  return state === 'entry' || state === 'missing_anchor';
}

/**
 * Whether a page links to itself, which says nothing about the graph. A table's foreign key to itself does not count.
 */
export function isWithinPage({ source, target, relation }: StoredLink): boolean {
  return source === target && relation === 'links_to';
}

export function withRelations(links: StoredLink[], relations: string[] | undefined): StoredLink[] {
  return relations?.length ? links.filter((link) => relations.includes(link.relation)) : links;
}

/**
 * Drops repeated links. With `byAnchor`, links that differ in their anchor, brokenness or join columns are not repeats.
 */
export function distinct(links: StoredLink[], { byAnchor }: { byAnchor: boolean }): StoredLink[] {
  const seen = new Set<string>();
  return links.filter(({ source, target, relation, anchor, state, inference, written }) => {
    const parts: unknown[] = [source, target, relation];
    if (byAnchor)
      parts.push(
        anchor,
        isBroken(state),
        inference && [inference.columns, inference.target_columns],
        relation === 'foreign_key' && written,
      );
    const key = parts.join('\0');
    if (seen.has(key)) return false;
    seen.add(key);
    return true;
  });
}
