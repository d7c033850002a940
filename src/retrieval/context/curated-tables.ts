// Applies curation to a context. The ranking has it already, but a table may also come through a join or a page.
import type { StoredLink } from '../../adapters/store/links.js';
import type { StoredEntry } from '../../adapters/store/reader.js';
import type { Curation, StatedJoin } from '../../model/curation.js';
import { conditionKey } from '../../model/joins/condition.js';
import { REJECTED_JOIN } from '../../model/joins/inferred-join.js';
import { isVerified } from '../../model/notes.js';
import type { Candidates } from '../candidates/candidates.js';
import type { JoinGraph } from '../candidates/join-graph.js';
import type { LoadedEntries } from '../shared/load-entries.js';

export interface CuratedTables {
  /** For each deprecated table, the one to use instead. */
  replacements: ReadonlyMap<string, string>;
  /** For each look-alike of a preferred table, that table. */
  preferredTo: ReadonlyMap<string, string>;
}

/** Known queries may have put a rejected join into the graph. It goes, unless the tables have another join. */
export function dropRejectedEdges(graph: JoinGraph | undefined, links: StoredLink[]): void {
  const joins = links.filter(
    ({ relation, inference }) => relation === 'foreign_key' || inference?.confidence === 'high',
  );
  for (const { source, target } of links.filter(({ relation }) => relation === REJECTED_JOIN)) {
    const isBetween = (join: StoredLink): boolean =>
      (join.source === source && join.target === target) || (join.source === target && join.target === source);
    if (joins.some(isBetween)) continue;
    graph?.edges.get(source)?.delete(target);
    graph?.edges.get(target)?.delete(source);
  }
}

/** A known query is no example to follow if it reads a deprecated table or makes a rejected join, so it loses its text. */
export function withoutBadExamples(rankings: Candidates['rankings'], entries: LoadedEntries): Candidates['rankings'] {
  const tables = rankings.get('table');
  if (!tables?.usage) return rankings;
  const curationOf = (path: string): Curation | undefined => entries.get(path)?.entry.curation;
  const queries = tables.usage.queries.map((query) => {
    const isBad =
      query.tables.some(({ path }) => curationOf(path)?.deprecated?.verified) ||
      query.joins.some((join) => isRejected(join, curationOf(join.source)));
    return isBad ? { ...query, sql: undefined } : query;
  });
  return new Map(rankings).set('table', { ...tables, usage: { ...tables.usage, queries } });
}

/** The paths of the unverified notes that read one of these tables although it is deprecated, or make a rejected join. */
export function overruledNotes(tables: StoredEntry[]): string[] {
  return tables.flatMap(({ path: source, notes = [], curation }) =>
    notes
      .filter((note) => !isVerified(note))
      .filter(
        ({ joins = [] }) =>
          curation?.deprecated?.verified || joins.some((join) => isRejected({ ...join, source }, curation)),
      )
      .map(({ path }) => path),
  );
}

function isRejected(join: StatedJoin, curation: Curation | undefined): boolean {
  return (
    curation?.rejected_joins.some((other) => other.verified && conditionKey(other) === conditionKey(join)) ?? false
  );
}

/** Puts before each table the one that it gives way to. A replacement that nobody has verified comes after it. */
export function withBetterTables(
  paths: string[],
  { replacements, preferredTo, entries }: CuratedTables & { entries: LoadedEntries },
): string[] {
  const placed = paths.flatMap((path) => {
    const replacement = replacements.get(path) ?? [];
    const isSettled = entries.get(path)?.entry.curation?.deprecated?.verified;
    return [isSettled ? replacement : [], preferredTo.get(path) ?? [], path, replacement].flat();
  });
  return [...new Set(placed)];
}
