// Makes each column compare as it does in its own engine, or refuses the query.

import { type Edit, literalOf } from '../../adapters/duckdb/plan.js';
import { BINARY, type Collation } from '../../model/extract.js';
import { groupBy } from '../../support/records.js';
import { agrees, dependsOnOrder, equalStoredValue, isJoin, type RankedValues, rankedByEngine } from './agreement.js';
import { AS_TEXT, type Convert, type LoadedColumn } from './column-types.js';
import type { Use } from './column-uses.js';
import { type Dictionary, dictionaryFor } from './dictionary.js';
import { HINTS, refusal } from './refusals.js';

/** A column whose comparisons depend on its engine's rules. */
export interface Comparison {
  column: LoadedColumn;
  collation: Collation;
  /** All uses of the column, and those among them that compare it. */
  uses: Use[];
  compared: Use[];
  ranked: RankedValues;
}

/** How a column is made to compare: under a DuckDB collation, or as an enum in its engine's order. */
export interface Solution extends Comparison {
  collate?: string;
  dictionary?: Dictionary;
  /** Replacements for the strings that the statement compares it with. */
  edits: Edit[];
}

const COMPARING: Use['kind'][] = ['compare', 'group', 'sort', 'extreme', 'pattern'];
const TEXT_TYPES = /^(?:VARCHAR|ENUM|LIST|STRUCT|TUPLE)$/;

export function collated(name: string): Convert {
  return name === BINARY ? AS_TEXT : (text) => `(${text} COLLATE "${name}")`;
}

/** The uses that compare a column's values by its own rules: not under a COLLATE, nor cast to a number. */
export function comparingUses(uses: Use[]): Use[] {
  return uses.filter(({ kind, column, value }) => {
    const type = value.castTo ?? value.type;
    const isText = TEXT_TYPES.test(type.id) || column.source.isTypeApproximate;
    return COMPARING.includes(kind) && isText && !(kind === 'pattern' && column.dialect.likeIgnoresCase);
  });
}

/**
 * Decides how each column is to be compared. `collations` are those that this DuckDB has. A column may be changed to
 * text on the way.
 */
export async function solveComparisons(all: Use[], collations: Set<string>): Promise<Solution[]> {
  const comparisons: Comparison[] = [];
  for (const [column, uses] of groupBy(all, (use) => use.column)) {
    const comparison = await comparisonOf(column, uses);
    if (comparison) comparisons.push(comparison);
  }
  const exists = (name: string): boolean => name === BINARY || name.split('.').every((part) => collations.has(part));
  const solutions: Solution[] = [];
  for (const group of comparedTogether(comparisons)) {
    const candidates = [...new Set(group.flatMap(({ collation }) => collation.approximations))].filter(exists);
    // DuckDB compares no two columns of different collations.
    const shared = group.length > 1 ? await firstAgreeing(group, candidates) : undefined;
    for (const comparison of group)
      solutions.push(shared ? underCollation(comparison, shared) : await solved(comparison, exists, solutions.length));
  }
  return solutions;
}

/** Returns `undefined` if DuckDB already compares the column as its engine does. */
async function comparisonOf(column: LoadedColumn, uses: Use[]): Promise<Comparison | undefined> {
  const { source, convert, kind } = column;
  const compared = comparingUses(uses).filter(({ value }) => !(value.castTo ?? value.type).type_info?.collation);
  refuseInexpressible(column, uses, compared);
  const isText = kind === 'text' || kind === 'json' || source.shape !== undefined;
  if (compared.length === 0 || (convert && !isText && !source.isTypeApproximate)) return undefined;

  const collation = kind === 'array' ? undefined : collationInForce(await source.collation?.(), compared);
  if (!collation) {
    if (convert || !compared[0]) return undefined;
    throw refusal(compared[0], causeOfNoType(column), HINTS.cast);
  }
  // PostgreSQL ignores the spaces after a string that it compares with char(n).
  const matters = (use: Use): boolean =>
    !collation.isDeterministic ||
    dependsOnOrder(use) ||
    (use.kind === 'compare' && !!use.other?.literal?.text.endsWith(' '));
  // Dates and numbers inside JSON come in the same order under every collation.
  const isLetterless = ({ other }: Use): boolean => kind === 'json' && /^[^\p{L}]+$/u.test(other?.literal?.text ?? '');
  const mattering = compared.filter((use) => matters(use) && !isLetterless(use));
  if (!mattering[0]) return undefined;
  if (source.shape || kind === 'json') throw refusal(mattering[0], collation.name, HINTS.collate);

  const ranked = await rankedByEngine(column, collation, mattering);
  const comparison = { column, collation, uses, compared: mattering, ranked };
  return convert && source.isTypeApproximate ? unlessTypeAgrees(comparison, convert) : comparison;
}

/** DuckDB carries a collation through every function. Where the engine does not, all comparisons must lie on one side. */
function collationInForce(collation: Collation | undefined, compared: Use[]): Collation | undefined {
  const past = compared.filter(({ value: { via } }) => via && collation?.endsAt?.steps.includes(via));
  if (!collation || past.length === 0) return collation;
  if (past.length === compared.length) return collation.endsAt?.next;
  const differing = past.find(({ value }) => !value.isFolded);
  if (differing) throw refusal(differing, collation.name, HINTS.collate);
  return collation;
}

/**
 * If the column's DuckDB type compares its values differently than the engine, the column becomes text, unless the
 * query needs the type too.
 */
async function unlessTypeAgrees(comparison: Comparison, convert: Convert): Promise<Comparison | undefined> {
  const { column, collation, uses, compared, ranked } = comparison;
  // A comparison with a date or a UUID asks for the type, and not for the text.
  const asText = compared.filter((use) => use.value.isDirect && !isJoin(use));
  if (!asText[0] || (await agrees(column, ranked, asText, convert))) return undefined;
  if (uses.some((use) => use.kind === 'function' || (isJoin(use) && !collation.isDeterministic)))
    throw refusal(asText[0], collation.name, `Or write the type: TIMESTAMP '2030-01-31', or a cast of the column.`);
  column.convert = AS_TEXT;
  return comparison;
}

function refuseInexpressible(column: LoadedColumn, uses: Use[], compared: Use[]): void {
  const { source, convert, kind } = column;
  if (source.duckdbType && !source.array) return;
  const computing = uses.find(
    (use) => use.kind === 'function' || use.kind === 'pattern' || (use.kind === 'compare' && !compared.includes(use)),
  );
  if (!convert && kind !== 'enum' && computing) throw refusal(computing, causeOfNoType(column), HINTS.cast);

  for (const use of compared) {
    const { id, type_info } = use.value.castTo ?? use.value.type;
    if (kind === 'json' && type_info?.alias === 'JSON')
      throw refusal(use, source.shape ? 'the mixed types in it' : 'its type JSON', HINTS.json);
    // MongoDB sorts a list by its least item, and tells a null from a missing field.
    if (source.shape && (id === 'STRUCT' || (id === 'LIST' && dependsOnOrder(use))))
      throw refusal(use, 'its rules for whole documents and lists', 'Or name a field or an item of it.');
  }
}

function causeOfNoType({ kind, source }: LoadedColumn): string {
  if (kind === 'irregular') return 'its mixed types';
  return kind === 'other' || kind === 'enum' ? `its type ${source.type}` : 'values that no DuckDB type holds';
}

/**
 * Groups the case-insensitive columns that meet in an expression, since they need the same collation. Any other column
 * is a group of its own.
 */
function comparedTogether(comparisons: Comparison[]): Comparison[][] {
  const ignoresCase = ({ collation }: Comparison): boolean => /nocase/.test(collation.approximations[0] ?? '');
  const meets = ({ uses }: Comparison, { column }: Comparison): boolean =>
    uses.some(({ value, other }) => value.columns.includes(column) || other?.columns.includes(column));
  let groups: Comparison[][] = [];
  for (const next of comparisons) {
    const joined = groups.filter((group) =>
      group.some((other) => ignoresCase(other) && ignoresCase(next) && meets(next, other)),
    );
    groups = [...groups.filter((group) => !joined.includes(group)), [...joined.flat(), next]];
  }
  return groups;
}

async function solved(comparison: Comparison, exists: (name: string) => boolean, number: number): Promise<Solution> {
  const { column, collation, compared } = comparison;
  const asEnum = async (): Promise<Solution | undefined> => {
    const dictionary = await dictionaryFor(comparison, `pinax_order_${number}`);
    return dictionary && { ...comparison, dictionary, edits: literalEdits(comparison, dictionary.literal) };
  };
  const asCollated = async (): Promise<Solution | undefined> => {
    const name = await firstAgreeing([comparison], collation.approximations.filter(exists));
    return name === undefined ? undefined : underCollation(comparison, name);
  };
  // An enum is exact, but only for the stored values. A collation also covers computed values and those of other columns.
  const solution = collation.isDeterministic
    ? ((await asEnum()) ?? (await asCollated()))
    : ((await asCollated()) ?? (await asEnum()));
  if (solution) return solution;
  const use = compared.find(({ value }) => !value.isDirect) ?? compared.find(dependsOnOrder) ?? (compared[0] as Use);
  throw refusal(
    use,
    column.convert ? collation.name : causeOfNoType(column),
    column.convert ? HINTS.collate : HINTS.cast,
  );
}

async function firstAgreeing(group: Comparison[], names: string[]): Promise<string | undefined> {
  for (const name of names) {
    let isAgreed = true;
    for (const comparison of group) isAgreed &&= await agreesUnder(comparison, name);
    if (isAgreed) return name;
  }
  return undefined;
}

async function agreesUnder({ column, collation, compared, ranked }: Comparison, name: string): Promise<boolean> {
  if (collation.sortRank && compared.some(({ kind }) => kind === 'sort')) return false;
  // LIKE knows only the parts of a collation that fold letters.
  const folding = name.split('.').filter((part) => part === 'nocase' || part === 'noaccent');
  const ruleFor = (use: Use): string =>
    use.ignoresCollation ? BINARY : use.kind === 'pattern' ? folding.join('.') || BINARY : name;
  for (const [rule, uses] of groupBy(compared, ruleFor))
    if (!(await agrees(column, ranked, uses, collated(rule)))) return false;
  return true;
}

function underCollation(comparison: Comparison, collate: string): Solution {
  const twinOf = (text: string): string | undefined => {
    const twin = equalStoredValue(comparison.ranked, text);
    return twin === text ? undefined : literalOf(twin);
  };
  return { ...comparison, collate, edits: literalEdits(comparison, twinOf) };
}

function literalEdits({ compared }: Comparison, replacement: (text: string) => string | undefined): Edit[] {
  return compared.flatMap(({ kind, value, other }) => {
    const text = kind === 'compare' && value.isDirect && other?.literal ? replacement(other.literal.text) : undefined;
    return text && other?.literal ? { span: other.literal.span, text } : [];
  });
}

/** Refuses what has lost its column's order or collation on the way, as in a function that DuckDB does not pass one through. */
export function refuseLost({ column, collation, collate, dictionary, uses: before }: Solution, all: Use[]): void {
  const uses = comparingUses(all.filter((use) => use.column === column));
  const lost = uses.find((use) => {
    const { id, type_info } = use.value.castTo ?? use.value.type;
    if (id === 'LIST' || type_info?.collation) return false;
    if (dictionary) return dependsOnOrder(use) && id !== 'ENUM';
    return collate !== BINARY && (dependsOnOrder(use) || !(collation.isDeterministic || use.value.isFolded));
  });
  // A cast to text leaves no trace on text, but takes an enum out of its order.
  const isRecast = dictionary && column.kind === 'text' && uses.length < comparingUses(before).length;
  const use = lost ?? (isRecast ? comparingUses(before)[0] : undefined);
  if (use) throw refusal(use, collation.name, HINTS.collate);
}
