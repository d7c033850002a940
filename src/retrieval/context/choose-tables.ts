// Orders the tables of a context, so that its first few answer the question together. A ranking alone puts many similar
// tables first. Here each pick goes to the table that adds most to those before it, as in maximal marginal relevance.
import { isAuxiliary, stemsAddedTo } from '../../model/table-names.js';
import { type Ranking, sum } from '../candidates/ranking.js';
import { asksForEverything, isTopic } from '../question/topics.js';
import { CHOICE } from '../weights.js';
import type { LoadedShortlist } from './load.js';
import { areCopies, type TableOption, tableOptions } from './table-options.js';

/** Past this many picks, the order matters little, and the rest follow by their current gain. */
const MAX_PICKS = 40;
/** At the usual budget, the lookups and connections of only this many picks are sought. */
const LEADING = 6;
/** A sibling refers to a pick and is named after it, as `order_items` is. At the usual budget, a pick brings this many. */
const MAX_SIBLINGS = 3;
/** A table adds nothing to the picks before it if no more than this share of its score is for words that they lack. */
const LITTLE_NOVELTY = 0.1;

export interface ChosenTables {
  /** Best first. */
  shown: string[];
  /** Tables that match the question, but add nothing to those shown. They are only named. */
  named: string[];
}

/** `paths` are the shortlisted tables. The result adds tables that they join. `scale` is the budget as a multiple of the usual one. */
export function chooseTables(paths: string[], ranking: Ranking, loaded: LoadedShortlist, scale: number): ChosenTables {
  const options = new Set(tableOptions([...paths, ...loaded.definedTables, ...loaded.joinedTables], ranking, loaded));
  const shortlisted = new Set(paths);
  const isOpen = isOpenQuestion(loaded);
  const minGain = (isOpen ? CHOICE.minGainIfOpen : CHOICE.minGain) / scale ** 2;
  const picks = new Picks(ranking, new Set(loaded.variants.map(({ term }) => term)), scale);
  const named: string[] = [];

  function consider(option: TableOption): void {
    options.delete(option);
    if (!shortlisted.has(option.path) && picks.gainOf(option) < minGain) return;
    if (picks.addsNothing(option) && (option.isUnlikely || (!isOpen && picks.isSpareSibling(option))))
      named.push(option.path);
    else picks.add(option, options);
  }

  while (options.size > 0 && picks.tables.length < MAX_PICKS) {
    const best = maxBy([...options], (option) => picks.gainOf(option));
    consider(originalOf(best, options));
  }
  const gains = new Map([...options].map((option) => [option, picks.gainOf(option)]));
  for (const option of [...options].sort((a, b) => (gains.get(b) ?? 0) - (gains.get(a) ?? 0))) consider(option);
  return { shown: picks.tables.map(({ path }) => path), named };
}

/**
 * Whether the words leave open which tables are needed. A word that no table has may be another word for what a nearby
 * table holds, as "spellings" is for `artist_alias`.
 */
function isOpenQuestion({ question, variants }: LoadedShortlist): boolean {
  const known = new Set(variants.filter(({ confidence }) => confidence === 1).map(({ wordIndex }) => wordIndex));
  return question.words.some((word, at) => asksForEverything(word) || (isTopic(word) && !known.has(at)));
}

/** The tables picked so far, and what another table would add to them. */
class Picks {
  readonly tables: TableOption[] = [];
  /** For each word of the question, the best score that a pick has. */
  private readonly covered: number[] = [];
  /** What each table gains from its joins to the picks. */
  private readonly bonuses = new Map<string, number>();
  private readonly bridges = new Set<string>();
  private readonly copies = new Set<TableOption>();
  /** For each pick, how many of its siblings have been picked. */
  private readonly siblingCounts = new Map<TableOption, number>();

  constructor(
    private readonly ranking: Ranking,
    private readonly askedTerms: ReadonlySet<string>,
    private readonly scale: number,
  ) {}

  gainOf(option: TableOption): number {
    const ownGain = option.relevance * (1 - CHOICE.novelty + CHOICE.novelty * this.noveltyOf(option));
    const gain = ownGain + (this.bonuses.get(option.path) ?? 0);
    const isUnlikely =
      option.isUnlikely || this.copies.has(option) || (this.addsNothing(option) && this.isOneOfMany(option));
    return isUnlikely ? gain * CHOICE.unlikely : gain;
  }

  /** Whether it is a sibling that few questions need: one of many, or one with tags, aliases, history or the like. */
  isSpareSibling(option: TableOption): boolean {
    return this.isOneOfMany(option) || this.namesakesOf(option).some(({ added }) => added.some(isAuxiliary));
  }

  add(option: TableOption, others: Iterable<TableOption>): void {
    if (!this.isNeededToJoin(option))
      for (const { table } of this.namesakesOf(option))
        this.siblingCounts.set(table, (this.siblingCounts.get(table) ?? 0) + 1);
    this.tables.push(option);
    for (const [word, score] of option.wordScores.entries())
      this.covered[word] = Math.max(this.covered[word] ?? 0, score);
    const remaining = [...others];
    for (const other of remaining) if (other.mayBeCopy && areCopies(option, other)) this.copies.add(other);
    if (this.tables.length <= LEADING * this.scale) this.rewardJoins(option, remaining);
  }

  /** The share of a table's score that is for words which the picks lack, or have less strongly. */
  private noveltyOf({ wordScores }: TableOption): number {
    const added = sum(wordScores.map((score, word) => Math.max(0, score - (this.covered[word] ?? 0))));
    return added / (sum(wordScores) || 1);
  }

  addsNothing(option: TableOption): boolean {
    return this.tables.length > 0 && this.noveltyOf(option) <= LITTLE_NOVELTY && !this.isNeededToJoin(option);
  }

  private isOneOfMany(option: TableOption): boolean {
    const limit = MAX_SIBLINGS * this.scale;
    return this.namesakesOf(option).some(({ table }) => (this.siblingCounts.get(table) ?? 0) >= limit);
  }

  private isNeededToJoin({ path }: TableOption): boolean {
    return this.bridges.has(path) || this.tables.some(({ targets }) => targets.includes(path));
  }

  /** The picks of which this table is a sibling, where the question asks for nothing that its name adds. */
  private namesakesOf({ path, targets, parents }: TableOption): { table: TableOption; added: string[] }[] {
    return this.tables.flatMap((table) => {
      const added = targets.includes(table.path) && !parents.includes(table.path) && stemsAddedTo(table.path, path);
      return added && !added.some((stem) => this.askedTerms.has(stem)) ? { table, added } : [];
    });
  }

  /** Favours the tables that the newest pick joins: its lookups, and above all those that link it to an earlier pick. */
  private rewardJoins(newest: TableOption, options: TableOption[]): void {
    const { joins } = this.ranking;
    const reward = (path: string, bonus: number): void => {
      this.bonuses.set(path, Math.max(this.bonuses.get(path) ?? 0, bonus * Math.min(1, newest.relevance)));
    };
    const neighbours = joins?.edges.get(newest.path) ?? new Set<string>();
    for (const path of neighbours) reward(path, CHOICE.neighbour / Math.sqrt(neighbours.size));
    for (const path of newest.targets) reward(path, CHOICE.lookup / Math.sqrt(newest.targets.length));
    for (const path of newest.parents) reward(path, CHOICE.parent);

    const earlier = this.tables.slice(0, -1);
    if (earlier.some(({ path }) => neighbours.has(path))) return;
    const bridges = options.filter(
      ({ path }) => neighbours.has(path) && earlier.some((other) => joins?.edges.get(other.path)?.has(path)),
    );
    if (bridges.length === 0) return;
    const { path } = maxBy(bridges, ({ relevance }) => relevance);
    this.bridges.add(path);
    reward(path, CHOICE.bridge);
  }
}

/** A view that only repeats a table has none of its keys or comments, so the table is taken in its place. */
function originalOf(option: TableOption, options: Iterable<TableOption>): TableOption {
  const original = option.isView ? [...options].find((other) => !other.isView && areCopies(option, other)) : undefined;
  if (original) original.relevance = Math.max(original.relevance, option.relevance);
  return original ?? option;
}

/** The first of the items with the highest value. There must be at least one. */
function maxBy<Item>(items: Item[], value: (item: Item) => number): Item {
  const values = items.map(value);
  return items[values.indexOf(Math.max(...values))] as Item;
}
