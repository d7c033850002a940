// The joins that known queries make. They rank above a guess from names, and below a declared key.
import type { StoredLink } from '../../adapters/store/links.js';
import type { ForeignKey } from '../../model/entry.js';
import { conditionKey } from '../../model/joins/condition.js';
import { INFERRED_JOIN } from '../../model/joins/inferred-join.js';
import type { KnownQuery, ObservedJoin } from '../../model/usage.js';
import { groupBy } from '../../support/records.js';
import { counted } from '../../support/wording.js';
import { totalWeight } from './table-usage.js';

/** One recent query of a person is enough. Of queries through Pinax, it takes three different ones. */
const MIN_WEIGHT = 0.6;
/** A way to join two tables is dropped if it has less than this share of the weight of their usual one. */
const MIN_SHARE_OF_USUAL = 0.2;
const MAX_JOINS_PER_PAIR = 3;

export interface CountedJoin extends ObservedJoin {
  queries: number;
  weight: number;
  /** Whether only queries through Pinax make it. It then displaces no other join. */
  isOnlyByAgents: boolean;
}

/** The best attested first. */
export function observedJoins(queries: KnownQuery[]): CountedJoin[] {
  const made = queries.flatMap((query) => query.joins.map((join) => ({ join, query })));
  const joins = [...groupBy(made, ({ join }) => conditionKey(join)).values()].flatMap((alike) => {
    const own = alike.map(({ query }) => query);
    const isOnlyByAgents = own.every(({ origin }) => origin === 'pinax');
    return alike
      .slice(0, 1)
      .map(({ join }) => ({ ...join, queries: own.length, weight: totalWeight(own), isOnlyByAgents }));
  });
  joins.sort((a, b) => b.weight - a.weight);
  const byPair = groupBy(joins, pairOf);
  return [...byPair.values()].flatMap((ofPair) => {
    const minWeight = Math.max(MIN_WEIGHT, (ofPair[0]?.weight ?? 0) * MIN_SHARE_OF_USUAL);
    return ofPair.filter(({ weight }) => weight >= minWeight).slice(0, MAX_JOINS_PER_PAIR);
  });
}

/**
 * Adds observed joins to the links of some tables. One that was guessed too takes the guess's place, and a guess that they
 * contradict loses its confidence. `declared` has the foreign keys of the same tables.
 */
export function withObservedJoins(
  links: StoredLink[],
  declared: (ForeignKey & { source: string })[],
  observed: CountedJoin[],
): StoredLink[] {
  if (observed.length === 0) return links;
  const unplaced = new Map(observed.map((join) => [conditionKey(join), join]));
  for (const key of declared) unplaced.delete(conditionKey(key));
  const byPeople = observed.filter(({ isOnlyByAgents }) => !isOnlyByAgents);
  const all = new Map(unplaced);

  const revised = links.map((link): StoredLink => {
    const { source, target, inference } = link;
    if (!inference) return link;
    const key = conditionKey({ ...inference, source, target });
    const same = all.get(key);
    unplaced.delete(key);
    if (same) return { ...link, inference: { ...inference, ...evidenceOf(same) } };
    const isContradicted = inference.origin === 'names' && byPeople.some((join) => contradicts(join, link));
    return isContradicted ? { ...link, inference: { ...inference, confidence: 'low' } } : link;
  });
  const joinedPairs = new Set(
    [...declared, ...links.filter(({ inference }) => inference?.confidence === 'high')].map(pairOf),
  );
  const added = [...unplaced.values()].filter((join) => !(join.isOnlyByAgents && joinedPairs.has(pairOf(join))));
  return [...revised, ...added.map(linkOf)];
}

/** Equal for the same two tables, in either order. */
function pairOf({ source, target }: { source: string; target: string }): string {
  return [source, target].sort().join('\0');
}

/** People take the guess's columns to another key. Two tables may well have several joins on different columns. */
function contradicts(join: CountedJoin, { source, inference }: StoredLink): boolean {
  return join.isToKey === true && join.source === source && join.columns.join() === inference?.columns.join();
}

function evidenceOf({
  queries,
  isOnlyByAgents,
}: CountedJoin): Pick<NonNullable<StoredLink['inference']>, 'origin' | 'confidence' | 'reason'> {
  const reason = `${counted(queries, 'known query joins', 'known queries join')} them${isOnlyByAgents ? ', all run through Pinax' : ''}`;
  return { origin: 'queries', confidence: 'high', reason };
}

function linkOf(join: CountedJoin): StoredLink {
  const { source, columns, target, target_columns } = join;
  return {
    source,
    target,
    relation: INFERRED_JOIN,
    state: 'entry',
    written: columns.join(', '),
    isDerived: false,
    inference: { columns, target_columns, ...evidenceOf(join) },
  };
}
