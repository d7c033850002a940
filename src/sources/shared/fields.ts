import type { Column } from '../../model/entry.js';
import { compareText } from '../../model/paths.js';
import { SAMPLE_ROWS } from '../../model/profile.js';
import { groupBy } from '../../support/records.js';

/** A kind of value that is still there is missed this often with less than this chance. */
const CHANCE_OF_A_FALSE_REMOVAL = 1e-6;

/** An object with this many keys, or this many that have a digit, is a map. */
const MAP_KEYS = { any: 100, numbered: 20 };

/** What one sample of a collection showed. Fields are paths such as `lines[].qty`, with `*` for the keys of a map. */
export interface Inference {
  documents: number;
  /** For each field and type, the number of documents that have it. */
  fields: Map<string, Map<string, number>>;
}

/** What all samples so far say of a field with one type: its share of the documents, and how many have lacked it since. */
export type Evidence = [field: string, type: string, share: number, missedIn: number];

export interface Knowledge {
  sampled: number;
  evidence: Evidence[];
}

export function count(inference: Inference, field: string, type: string, documents: number): void {
  const types = inference.fields.get(field) ?? new Map<string, number>();
  inference.fields.set(field, types.set(type, (types.get(type) ?? 0) + documents));
}

/** Folds the keys of maps that only their number gives away, such as `user_1` to `user_40`. A known map stays one. */
export function foldMaps(inference: Inference, known: Knowledge | undefined): Inference {
  const maps = new Set(known?.evidence.flatMap(([field]) => (field.endsWith('.*') ? field.slice(0, -2) : [])));
  const parentOf = (field: string): string => field.slice(0, Math.max(0, field.lastIndexOf('.')));
  const keys = [...inference.fields.keys()].filter((field) => !field.endsWith('[]') && !field.endsWith('*'));
  const [parent] =
    [...groupBy(keys, parentOf)].find(([parent, children]) => {
      const numbered = children.filter((child) => /\d/.test(child.slice(parent.length)));
      return parent && (maps.has(parent) || children.length >= MAP_KEYS.any || numbered.length >= MAP_KEYS.numbered);
    }) ?? [];
  if (parent === undefined) return inference;
  const folded: Inference = { documents: inference.documents, fields: new Map() };
  for (const [field, types] of inference.fields) {
    const inner = field.startsWith(`${parent}.`) && field.slice(parent.length).replace(/^\.[^.[]*/, '.*');
    for (const [type, documents] of types) count(folded, inner ? parent + inner : field, type, documents);
  }
  return foldMaps(folded, known);
}

/**
 * Adds a random sample to what is known. A field goes only when chance can no longer explain its absence, and `isNews` is
 * false if chance explains why each new one was not seen before.
 */
export function merge(
  known: Knowledge | undefined,
  inference: Inference,
  isWhole: boolean,
): { knowledge: Knowledge; isNews: boolean } {
  const { documents, fields } = inference;
  const couldBeMissed = (share: number, sampled: number): boolean => {
    // A field seen once or twice may be far rarer than that sample made it look.
    const lowest = Math.max(0, share - 3 * Math.sqrt((share * (1 - share)) / SAMPLE_ROWS), share / 100);
    return (1 - lowest) ** sampled > CHANCE_OF_A_FALSE_REMOVAL;
  };
  const before = known?.evidence ?? [];
  const seen = [...fields].flatMap(([field, types]) =>
    [...types].map(([type, holders]): Evidence => [field, type, Math.min(1, holders / documents), 0]),
  );
  const missed = before.filter(([field, type]) => !fields.get(field)?.has(type));
  const kept = missed
    .map(([field, type, share, missedIn]): Evidence => [field, type, share, missedIn + documents])
    .filter(([, , share, missedIn]) => !isWhole && couldBeMissed(share, missedIn));
  const old = new Set(before.map(([field, type]) => `${field}\0${type}`));
  const hasArrived = seen.some(
    ([field, type, share]) => !old.has(`${field}\0${type}`) && (isWhole || !couldBeMissed(share, known?.sampled ?? 0)),
  );
  return {
    knowledge: {
      sampled: documents,
      evidence: [...seen, ...kept].sort((a, b) => compareText(a[0], b[0]) || compareText(a[1], b[1])),
    },
    isNews: known === undefined || hasArrived || kept.length < missed.length,
  };
}

export function columnsOf({ evidence }: Knowledge): Column[] {
  return [...groupBy(evidence, ([field]) => field)].map(([name, types]) => ({
    name,
    type: types.map(([, type]) => type).join(' | '),
    nullable: true,
    presence: Number(
      Math.min(
        1,
        types.reduce((sum, [, , share]) => sum + share, 0),
      ).toPrecision(3),
    ),
  }));
}

/** A key that is data, not a field's name: a number, a date, a UUID or another id, or an address. */
export function isIdKey(key: string): boolean {
  return /^\d[\d:.TZ-]*$|^[\da-f-]{16,}$|[_:-]\d{5}|@.+\.|^(?=.*\d)[A-Za-z\d]{20,}$/i.test(key);
}
