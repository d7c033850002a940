import { groupBy } from '../../support/records.js';
import { counted, lines, listed } from '../../support/wording.js';
import type { Curation, Stated } from '../curation.js';
import { plainLine } from './note-text.js';

/** Who says it, for the end of a line. */
export function statedBy({ page, verified }: Stated): string {
  return plainLine(`${page}${verified ? '' : ', unverified'}`);
}

/** What pages state about a table, but for its joins, on indented lines. Each list has at most `limit` items. */
export function curationLines(
  { preferred, deprecated, replaces, other_names, required_filters }: Curation,
  limit: number,
): string {
  const line = (text: string, stated: Stated): string => `  ${plainLine(text)} [${statedBy(stated)}]`;
  const byPage = <Item extends Stated>(items: Item[], label: string, textOf: (item: Item) => string): string[] =>
    [...groupBy(items, ({ page }) => page).values()]
      .slice(0, limit)
      .flatMap((own) => (own[0] ? line(`${label} ${listed(own.map(textOf), limit)}`, own[0]) : []));
  const moreFilters = required_filters.length - limit;
  return lines(
    deprecated && line(`deprecated${deprecated.replaced_by ? `: use ${deprecated.replaced_by}` : ''}`, deprecated),
    preferred && line('preferred', preferred),
    ...byPage(replaces, 'replaces the deprecated', ({ table }) => table),
    ...required_filters.slice(0, limit).map((filter) => {
      // Spaces may be part of a value, so they are not squeezed.
      const condition = filter.condition.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');
      return `  required filter [${statedBy(filter)}${filter.drifted ? ', drifted: it no longer fits the schema' : ''}]: ${condition}`;
    }),
    moreFilters > 0 && `  … ${counted(moreFilters, 'more required filter')}`,
    ...byPage(other_names, 'also called', ({ name }) => name),
  );
}
