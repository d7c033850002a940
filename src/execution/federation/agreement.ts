// Tests on the loaded values whether DuckDB would answer a query's comparisons as the column's own engine does.
import type { Collation } from '../../model/extract.js';
import type { Convert, LoadedColumn } from './column-types.js';
import type { Use } from './column-uses.js';
import { withRows } from './stage.js';

const RANGES = {
  '<': (a: number, b: number) => a < b,
  '<=': (a: number, b: number) => a <= b,
  '>': (a: number, b: number) => a > b,
  '>=': (a: number, b: number) => a >= b,
};

/** A column's distinct values, and after them the other texts that its comparisons meet, in the order of its own engine. */
export interface RankedValues {
  texts: string[];
  /** How many of the texts are the column's own. */
  stored: number;
  ranks: number[];
  places: Map<string, number>;
}

export function dependsOnOrder({ kind, operator }: Use): boolean {
  return kind === 'sort' || kind === 'extreme' || (kind === 'compare' && operator !== '=');
}

export async function distinctValues({ stage, values }: LoadedColumn): Promise<string[]> {
  return (await stage.list(`SELECT DISTINCT v FROM (${values}) WHERE v IS NOT NULL`)) as string[];
}

export async function rankedByEngine(column: LoadedColumn, collation: Collation, uses: Use[]): Promise<RankedValues> {
  const stored = await distinctValues(column);
  const literals = uses.flatMap(({ kind, other }) => (kind === 'compare' && other?.literal ? other.literal.text : []));
  // Another table may hold the same value without the spaces that this engine ignores.
  const trimmed = uses.some(isJoin) && !collation.isDeterministic ? stored.map((value) => value.trimEnd()) : [];
  const patterns = uses.filter(({ kind }) => kind === 'pattern').map(({ other }) => other?.literal?.text ?? '');
  const letters = patterns.length > 0 ? lettersIn([...stored, ...patterns]) : [];
  const texts = [...new Set([...stored, ...literals, ...trimmed, ...letters])];
  const places = new Map(texts.map((text, at) => [text, at]));
  return { texts, stored: stored.length, ranks: await collation.rank(texts), places };
}

/** The value of the column that its engine takes for equal to this text, or else the text itself. */
export function equalStoredValue({ texts, stored, ranks, places }: RankedValues, text: string): string {
  const at = places.get(text) ?? 0;
  const twin = at < stored ? at : ranks.indexOf(ranks[at] ?? -1);
  return twin < stored ? (texts[twin] ?? text) : text;
}

/**
 * Whether DuckDB would answer all these uses as the engine does, if it compared the values that `convert` makes. A
 * literal counts as the stored value that equals it.
 */
export async function agrees(
  column: LoadedColumn,
  ranked: RankedValues,
  uses: Use[],
  convert: Convert,
): Promise<boolean> {
  const { texts, stored, ranks, places } = ranked;
  const own = await ranksInDuckdb(column, texts, convert);
  const placeOf = (text: string): number => places.get(text) ?? 0;
  const values = Array.from({ length: stored }, (_, at) => at);
  const equalities = equalityTest(values, ranks, own);

  // A statement may test the same thing many times.
  const once = (test: () => boolean): (() => boolean) => {
    let outcome: boolean | undefined;
    return () => {
      outcome ??= test();
      return outcome;
    };
  };
  const sortsAlike = once(() => sameOrder(values, ranks, own));
  const groupsAlike = once(() => values.every(equalities));
  const joinsAlike = once(
    () => groupsAlike() && values.every((at) => equalities(places.get(texts[at]?.trimEnd() ?? '') ?? at)),
  );

  return uses.every((use) => {
    const { kind, operator = '=', value, other } = use;
    if (kind === 'pattern') {
      const letters = lettersIn(texts)
        .map(placeOf)
        .filter((at) => texts[at]?.length === 1);
      const sought = other?.literal ? lettersIn([other.literal.text]).map(placeOf) : letters;
      return sought.every(equalityTest(letters, ranks, own));
    }
    if (!other?.literal) return dependsOnOrder(use) ? sortsAlike() : isJoin(use) ? joinsAlike() : groupsAlike();
    const { text } = other.literal;
    const literal = placeOf(value.isDirect ? equalStoredValue(ranked, text) : text);
    if (own[literal] === 0) return false;
    if (operator === '=') return equalities(literal);
    const holds = (list: number[], at: number): boolean => RANGES[operator](list[at] ?? 0, list[literal] ?? 0);
    return values.every((at) => holds(ranks, at) === holds(own, at));
  });
}

export function isJoin({ kind, other }: Use): boolean {
  return kind === 'compare' && !other?.literal;
}

function lettersIn(texts: string[]): string[] {
  const letters = new Set<string>();
  for (const text of texts) for (const letter of text) letters.add(letter);
  return [...letters];
}

/** A text that `convert` can't read gets the rank 0. */
function ranksInDuckdb({ stage }: LoadedColumn, texts: string[], convert: Convert): Promise<number[]> {
  const rows = texts.map((text) => [text]);
  return withRows(stage.connection, rows, 1, async (table) => {
    const rank = `CASE WHEN v IS NULL THEN 0 ELSE dense_rank() OVER (ORDER BY v) END::INTEGER`;
    return (await stage.list(
      `SELECT ${rank} FROM (SELECT rowid AS n, TRY(${convert('c0')}) AS v FROM ${table}) ORDER BY n`,
    )) as number[];
  });
}

/**
 * Returns a test of whether both rankings find the same texts of `among` equal to a given text. Texts are given by
 * their positions.
 */
function equalityTest(among: number[], theirs: number[], ours: number[]): (at: number) => boolean {
  const keys: ((at: number) => number)[] = [
    (at) => theirs[at] ?? 0,
    (at) => ours[at] ?? 0,
    (at) => (theirs[at] ?? 0) * (ours.length + 1) + (ours[at] ?? 0),
  ];
  const counters = keys.map((keyOf) => {
    const counts = new Map<number, number>();
    for (const at of among) counts.set(keyOf(at), (counts.get(keyOf(at)) ?? 0) + 1);
    return (at: number): number => counts.get(keyOf(at)) ?? 0;
  });
  const [inTheirs, inOurs, inBoth] = counters;
  return (at) => inTheirs?.(at) === inBoth?.(at) && inOurs?.(at) === inBoth?.(at);
}

function sameOrder(places: number[], theirs: number[], ours: number[]): boolean {
  const step = (ranks: number[], from: number, to: number): number => Math.sign((ranks[to] ?? 0) - (ranks[from] ?? 0));
  const sorted = places.toSorted((a, b) => step(theirs, b, a));
  return sorted.slice(1).every((to, at) => step(theirs, sorted[at] ?? 0, to) === step(ours, sorted[at] ?? 0, to));
}
