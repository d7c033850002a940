// A table's joins as callers get them: the inferred ones, revised by what known queries do, and then by what pages state.
import type { StoredLink } from '../../adapters/store/links.js';
import type { EntryReader, LinkReader, StoredEntry } from '../../adapters/store/reader.js';
import type { UsageReader } from '../../adapters/store/usage.js';
import { type Stated, type StatedJoin, statedOf } from '../../model/curation.js';
import type { ForeignKey } from '../../model/entry.js';
import { conditionKey } from '../../model/joins/condition.js';
import { DECLARED_JOIN, REJECTED_JOIN } from '../../model/joins/inferred-join.js';
import { sourceOf } from '../../model/paths.js';
import { type CountedJoin, observedJoins, withObservedJoins } from '../usage/observed-joins.js';
import { weighed } from '../usage/table-usage.js';

const QUERIES_READ = 200;

type Table = Pick<StoredEntry, 'path' | 'table' | 'curation'>;
type PageJoin = StatedJoin & Stated;

/** The stored links of these tables, with their joins made final. */
export function withFinalJoins(links: StoredLink[], tables: Table[], observed: CountedJoin[]): StoredLink[] {
  return withCuratedJoins(withObservedJoins(links, foreignKeysOf(tables), observed), tables);
}

/** The links from one entry and to it. A table's have its final joins. */
export async function finalLinksOf(
  reader: LinkReader & UsageReader & Pick<EntryReader, 'entriesAt'>,
  entry: Table,
  direction: 'from' | 'to',
): Promise<StoredLink[]> {
  const { path } = entry;
  if (!entry.table) return direction === 'from' ? reader.linksFrom([path]) : reader.linksTo([path]);
  const isOwn = ({ source, target }: { source: string; target: string }): boolean => source === path || target === path;
  const observed = observedJoins(weighed(await reader.knownQueries([path], { limit: QUERIES_READ }))).filter(isOwn);
  // The same join may be stored the other way round, or be a foreign key of the other table.
  const incoming = (await reader.linksTo([path])).filter(({ source }) => source !== path);
  const ends = [...observed, ...(entry.curation?.joins ?? [])].flatMap(({ source, target }) => [source, target]);
  const others = await reader.entriesAt([...new Set(ends)].filter((other) => other !== path));
  const links = withFinalJoins([...(await reader.linksFrom([path])), ...incoming], [entry, ...others], observed);
  return links.filter(({ source, target }) => (direction === 'from' ? source : target) === path);
}

/** A reader for walking the graph. Its links include the declared joins, and leave out the rejected ones. */
export function curatedLinkReader(reader: LinkReader & Pick<EntryReader, 'entriesAt'>): LinkReader {
  const curated = async (paths: string[], links: StoredLink[], end: 'source' | 'target'): Promise<StoredLink[]> => {
    const wanted = new Set(paths);
    return withCuratedJoins(links, await reader.entriesAt(paths)).filter(
      (link) => wanted.has(link[end]) && link.relation !== REJECTED_JOIN,
    );
  };
  return {
    ...reader,
    linksFrom: async (paths) => curated(paths, await reader.linksFrom(paths), 'source'),
    linksTo: async (paths) => curated(paths, await reader.linksTo(paths), 'target'),
  };
}

/** A verified statement overrules what was observed or guessed. An unverified one is only added beside it. */
function withCuratedJoins(links: StoredLink[], tables: Table[]): StoredLink[] {
  const byKey = (joins: PageJoin[]): Map<string, PageJoin> => new Map(joins.map((join) => [conditionKey(join), join]));
  const declared = byKey(tables.flatMap(({ curation }) => curation?.joins ?? []));
  const rejected = byKey(tables.flatMap(({ curation }) => curation?.rejected_joins ?? []));
  if (declared.size + rejected.size === 0) return links;
  for (const key of foreignKeysOf(tables)) declared.delete(conditionKey(key));
  const verified = [...declared.values()].filter((join) => join.verified);

  const kept = links.flatMap((link): StoredLink | [] => {
    const { source, target, inference } = link;
    if (!inference) return link;
    const key = conditionKey({ ...inference, source, target });
    const [declaration, rejection] = [declared.get(key), rejected.get(key)];
    if (rejection) return rejection.verified ? [] : { ...link, disputedBy: statedOf(rejection) };
    if (declaration && (declaration.verified || inference.confidence === 'low')) {
      declared.set(key, {
        ...declaration,
        cardinality: declaration.cardinality ?? (source === declaration.source ? inference.cardinality : undefined),
      });
      return [];
    }
    // The evidence says more for the join than an unverified page does.
    if (declaration) declared.delete(key);
    const isOverruled = verified.some((join) => contradicts(join, link));
    return isOverruled ? { ...link, inference: { ...inference, confidence: 'low' } } : link;
  });
  return [
    ...kept,
    ...[...declared.values()].map((join) => linkOf(join, DECLARED_JOIN)),
    ...[...rejected.values()].filter((join) => join.verified).map((join) => linkOf(join, REJECTED_JOIN)),
  ];
}

/**
 * The link joins the same two tables by some of the same columns, as half of a composite key does, or it is a guess that
 * the same columns lead to another table. Two tables may well have several joins on different columns.
 */
function contradicts(join: StatedJoin, { source, target, inference }: StoredLink): boolean {
  if (!inference) return false;
  const overlap = (columns: string[]): boolean => columns.some((column) => join.columns.includes(column));
  if (join.source === source && join.target === target) return overlap(inference.columns);
  if (join.source === target && join.target === source) return overlap(inference.target_columns);
  const isRival = join.source === source && sourceOf(join.target) === sourceOf(target) && inference.origin === 'names';
  return isRival && inference.columns.join() === join.columns.join();
}

function foreignKeysOf(tables: Table[]): (ForeignKey & { source: string })[] {
  return tables.flatMap(({ path, table }) => table?.foreign_keys.map((key) => ({ ...key, source: path })) ?? []);
}

function linkOf(join: PageJoin, relation: typeof DECLARED_JOIN | typeof REJECTED_JOIN): StoredLink {
  const { source, columns, target, target_columns, cardinality, page } = join;
  const isDeclared = relation === DECLARED_JOIN;
  const condition = columns.map((column, at) => `${column} = ${target_columns[at]}`).join(' AND ');
  const reason = `${page} ${isDeclared ? 'declares' : 'rejects'} ${condition}`;
  return {
    source,
    target,
    relation,
    state: 'entry',
    written: columns.join(', '),
    isDerived: false,
    inference: {
      columns,
      target_columns,
      cardinality,
      reason,
      origin: 'page',
      confidence: isDeclared ? 'high' : 'low',
    },
    statedBy: statedOf(join),
  };
}
