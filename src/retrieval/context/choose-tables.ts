// Orders the tables of a context, so that its first few answer the question together. A ranking alone puts many similar
// tables first. Here each pick goes to the table that adds most to those before it, as in maximal marginal relevance.
import { sourceOf } from '../../model/paths.js';
import { isNamedAsCopy } from '../../model/table-names.js';
import { type Ranking, relativeToBest, sum } from '../candidates/ranking.js';
import { CHOICE } from '../weights.js';
import { inferredKeysOf } from './join-lines.js';
import type { LoadedShortlist } from './load.js';

/** Past this many picks, the order matters little, and the rest follow by their current gain. */
const MAX_PICKS = 40;
/** At the usual budget, the lookups and connections of only this many picks are sought. */
const LEADING = 6;
/** Two tables are copies if they share this much of their columns. */
const SAME_COLUMNS = 0.8;
const MIN_COLUMNS_OF_A_COPY = 4;

interface Option {
  path: string;
  /** Its score, as a share of the best table's. */
  relevance: number;
  wordScores: ArrayLike<number>;
  columns: ReadonlySet<string>;
  /** The tables that its keys point at. */
  targets: string[];
  /** The tables that its primary key points at. They hold the rest of its row, such as an employee's name. */
  parents: string[];
  isView: boolean;
  /** Tables with the same columns often hold different rows. Only a view, a backup or a staging table counts as a copy. */
  mayBeCopy: boolean;
  /** What it gains from its joins to the tables picked so far. */
  bonus: number;
  isCopy: boolean;
}

/** `paths` are the shortlisted tables. The result adds tables that they join. `scale` is the budget as a multiple of the usual one. */
export function chooseTables(paths: string[], ranking: Ranking, loaded: LoadedShortlist, scale: number): string[] {
  const options = optionsOf([...paths, ...loaded.definedTables, ...loaded.joinedTables], ranking, loaded);
  const shortlisted = new Set(paths);
  const minGain = CHOICE.minGain / scale ** 2;
  const covered: number[] = [];
  const picked: Option[] = [];

  const gainOf = ({ relevance, wordScores, bonus, isCopy }: Option): number => {
    const scores = Array.from(wordScores);
    const added = sum(scores.map((score, word) => Math.max(0, score - (covered[word] ?? 0))));
    const novelty = added / (sum(scores) || 1);
    return (relevance * (1 - CHOICE.novelty + CHOICE.novelty * novelty) + bonus) * (isCopy ? CHOICE.copy : 1);
  };

  while (options.size > 0 && picked.length < MAX_PICKS) {
    const best = originalOf(maxBy([...options.values()], gainOf), options);
    options.delete(best.path);
    if (!shortlisted.has(best.path) && gainOf(best) < minGain) continue;
    picked.push(best);
    for (const [word, score] of Array.from(best.wordScores).entries())
      covered[word] = Math.max(covered[word] ?? 0, score);
    for (const other of options.values()) other.isCopy ||= other.mayBeCopy && areCopies(best, other);
    if (picked.length <= LEADING * scale) rewardJoins(picked, options, ranking);
  }
  const rest = [...options.values()].filter((option) => shortlisted.has(option.path) || gainOf(option) >= minGain);
  const gains = new Map(rest.map((option) => [option, gainOf(option)]));
  return [...picked, ...rest.sort((a, b) => (gains.get(b) ?? 0) - (gains.get(a) ?? 0))].map(({ path }) => path);
}

function optionsOf(paths: string[], { ranked, wordScores }: Ranking, loaded: LoadedShortlist): Map<string, Option> {
  const scores = new Map(ranked.map(({ path, score }) => [path, score]));
  const options = new Map<string, Option>();
  for (const path of paths) {
    const [shown] = loaded.shownFor.get(path) ?? [];
    if (!shown) continue;
    const { entry, links } = shown;
    const keys = [...(entry.table?.foreign_keys ?? []), ...inferredKeysOf(links)].filter(
      ({ target }) => target !== path,
    );
    const primaryKey = entry.table?.primary_key.join();
    const relevance = relativeToBest(scores.get(path) ?? 0, ranked);
    options.set(path, {
      path,
      relevance: loaded.definedTables.includes(path) ? 1 + relevance : relevance,
      wordScores: wordScores?.get(path) ?? [],
      columns: new Set(entry.table?.columns.map(({ name }) => name.toLowerCase())),
      targets: [...new Set(keys.map(({ target }) => target))],
      parents: keys.filter(({ columns }) => columns.join() === primaryKey).map(({ target }) => target),
      isView: entry.table?.definition !== undefined,
      mayBeCopy: entry.table?.definition !== undefined || isNamedAsCopy(path),
      bonus: 0,
      isCopy: false,
    });
  }
  return options;
}

/** A view that only repeats a table has none of its keys or comments, so the table is taken in its place. */
function originalOf(option: Option, options: Map<string, Option>): Option {
  const original = option.isView
    ? [...options.values()].find((other) => !other.isView && areCopies(option, other))
    : undefined;
  if (original) original.relevance = Math.max(original.relevance, option.relevance);
  return original ?? option;
}

function areCopies(a: Option, b: Option): boolean {
  const larger = Math.max(a.columns.size, b.columns.size);
  const smaller = Math.min(a.columns.size, b.columns.size);
  if (smaller < MIN_COLUMNS_OF_A_COPY || smaller < SAME_COLUMNS * larger || sourceOf(a.path) !== sourceOf(b.path))
    return false;
  return [...a.columns].filter((column) => b.columns.has(column)).length >= SAME_COLUMNS * larger;
}

/** Favours the tables that the newest pick joins: its lookups, and above all those that link it to an earlier pick. */
function rewardJoins(picked: Option[], options: Map<string, Option>, { joins }: Ranking): void {
  const newest = picked.at(-1);
  if (!newest) return;
  const weight = Math.min(1, newest.relevance);
  const reward = (path: string, bonus: number): void => {
    const option = options.get(path);
    if (option) option.bonus = Math.max(option.bonus, bonus);
  };
  const neighbours = joins?.get(newest.path) ?? new Set<string>();
  for (const path of neighbours) reward(path, (CHOICE.neighbour * weight) / Math.sqrt(neighbours.size));
  for (const path of newest.targets) reward(path, (CHOICE.lookup * weight) / Math.sqrt(newest.targets.length));
  for (const path of newest.parents) reward(path, CHOICE.parent * weight);

  const earlier = picked.slice(0, -1);
  if (earlier.some(({ path }) => neighbours.has(path))) return;
  const bridges = [...neighbours].flatMap((path) => {
    const option = options.get(path);
    return option && earlier.some((other) => joins?.get(other.path)?.has(path)) ? option : [];
  });
  if (bridges.length > 0) reward(maxBy(bridges, ({ relevance }) => relevance).path, CHOICE.bridge * weight);
}

/** The first of the items with the highest value. There must be at least one. */
function maxBy<Item>(items: Item[], value: (item: Item) => number): Item {
  const values = items.map(value);
  return items[values.indexOf(Math.max(...values))] as Item;
}
