import type { StoredLink } from '../../adapters/store/links.js';
import { isBroken } from '../../model/references.js';

/** Whether a link leads to an entry, even if not to the anchor that it names. */
export function reachesEntry({ state }: StoredLink): boolean {
  return state === 'entry' || state === 'missing_anchor';
}

/** A page's link to itself says nothing about the graph. A table's key into itself does. */
export function isWithinPage({ source, target, relation }: StoredLink): boolean {
  return source === target && relation === 'links_to';
}

export function withRelations(links: StoredLink[], relations: string[] | undefined): StoredLink[] {
  return relations?.length ? links.filter((link) => relations.includes(link.relation)) : links;
}

/** The first of the links that say the same. */
export function distinct(links: StoredLink[], { byAnchor }: { byAnchor: boolean }): StoredLink[] {
  const seen = new Set<string>();
  return links.filter(({ source, target, relation, anchor, state, inference, written }) => {
    const key = [
      source,
      target,
      relation,
      ...(byAnchor ? [anchor, isBroken(state), inference?.reason, relation === 'foreign_key' && written] : []),
    ].join('\0');
    return !seen.has(key) && seen.add(key);
  });
}
