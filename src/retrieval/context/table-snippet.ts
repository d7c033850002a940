import type { Family } from '../../adapters/store/field-index.js';
import type { StoredLink } from '../../adapters/store/links.js';
import type { StoredEntry } from '../../adapters/store/reader.js';
import type { Column, ForeignKey } from '../../model/entry.js';
import { describedBy, joinDescriptions } from '../../model/mentions.js';
import { namesOfPath, shortNamesOf, sourceOf } from '../../model/paths.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { type Dialect, isSql } from '../../sql/dialect.js';
import { needsQuotes, quoteNames } from '../../sql/quoting.js';
import { counted, lines, oneLine, shorten } from '../../support/wording.js';
import { describeFamily } from '../shared/shards.js';
import { COMPACT, type Notation, type TableParts } from './notation.js';
import type { Snippet } from './snippet.js';
import { type RatedColumn, rateColumns } from './table-columns.js';

/** The levels of detail, from the shortest to the fullest. At the first, only columns that match the question have notes. */
const LEVELS = [
  { columns: 12, values: 6, chars: 100, notesOnAll: false },
  { columns: 40, values: 12, chars: 200, notesOnAll: true },
  { columns: 150, values: 30, chars: 500, notesOnAll: true },
];
type Level = (typeof LEVELS)[number];

/** Saying that one or two columns are left out takes as many tokens as naming them. */
const EXTRA_COLUMNS = 2;

export interface TableOptions {
  notation: Notation;
  /** For each stem, how sure it is that the question means it. */
  termRelevance: ReadonlyMap<string, number>;
  /** The table's links, from which its inferred joins are taken. */
  links: StoredLink[];
  family?: Family;
  source?: Pick<ConfiguredSource, 'dialect' | 'deny'>;
}

export function tableSnippet(entry: StoredEntry, options: TableOptions): Snippet {
  const { notation, termRelevance, links, family, source: { dialect, deny } = {} } = options;
  const { primary_key = [], foreign_keys = [] } = entry.table ?? {};
  const inferredKeys = links.flatMap(({ target, inference }) => (inference ? { ...inference, target } : []));
  const keyColumns = new Set([...primary_key, ...[...foreign_keys, ...inferredKeys].flatMap((key) => key.columns)]);
  const columns = describedBy(entry.notes ?? [], entry.table?.columns ?? []);
  const rated = rateColumns(columns, keyColumns, entry.profile, termRelevance);
  const fullName = [sourceOf(entry.path), ...namesOfPath(entry.path)];
  const isDenied = deny?.deniesTable(fullName) === true;
  const deniedColumns = isDenied ? undefined : deny?.deniedColumns(fullName, columns);

  function columnParts(column: RatedColumn, level: Level): TableParts['columns'][number] {
    const { name } = column;
    const notes = [
      deniedColumns?.has(name) && '[denied]',
      (level.notesOnAll || column.relevance > 0) && notesOn(column, level),
    ];
    return {
      name: spelled(name, dialect),
      type: typeOf(column),
      isKey: primary_key.includes(name),
      notes: notes.filter(Boolean).join(' '),
    };
  }

  function textAt(level: Level): string {
    const kept = new Set(columnsToKeep(rated, level));
    const shown = rated.filter((column) => kept.has(column) || primary_key.includes(column.name));
    const omitted = columns.length - shown.length;
    return notation.table({
      path: oneLine(entry.path),
      name: tableName(entry.path, entry, dialect),
      about: about(entry, family, isDenied, level),
      columns: shown.map((column) => columnParts(column, level)),
      rest: omitted > 0 ? `… ${counted(omitted, 'more column')}` : undefined,
    });
  }

  const joinOn = (key: ForeignKey, isDeclared: boolean) => ({
    target: key.target,
    text: notation.join(`${joinCondition(entry, key, dialect)}${isDeclared ? '' : ' (inferred)'}`),
    isDeclared,
  });
  return {
    path: entry.path,
    texts: [...new Set(LEVELS.map(textAt))],
    isTruncated: columns.length > (LEVELS.at(-1)?.columns ?? 0) + EXTRA_COLUMNS,
    joins: [...foreign_keys.map((key) => joinOn(key, true)), ...inferredKeys.map((key) => joinOn(key, false))],
  };
}

/** A table at its fullest level of detail and with its declared joins, for a prompt that is about this table alone. */
export function fullTableText(entry: StoredEntry): string {
  const { texts, joins = [] } = tableSnippet(entry, { notation: COMPACT, termRelevance: new Map(), links: [] });
  return lines(texts.at(-1), ...joins.map(({ text }) => text));
}

/** Of a wide table, the keys and the columns that match the question best. */
function columnsToKeep(columns: RatedColumn[], level: Level): RatedColumn[] {
  if (columns.length <= level.columns + EXTRA_COLUMNS) return columns;
  return columns
    .toSorted((a, b) => b.relevance + Number(b.isKey) - a.relevance - Number(a.isKey))
    .slice(0, level.columns);
}

function joinCondition(entry: StoredEntry, { columns, target, target_columns }: ForeignKey, dialect?: Dialect): string {
  const isAcrossSources = sourceOf(target) !== sourceOf(entry.path);
  const qualified = (path: string, column = ''): string => {
    const source = isAcrossSources ? `${spelled(sourceOf(path), dialect)}.` : '';
    return `${source}${tableName(path, entry, dialect)}.${spelled(column, dialect)}`;
  };
  return columns
    .map((column, at) => `${qualified(entry.path, column)} = ${qualified(target, target_columns[at])}`)
    .join(' AND ');
}

/** The name of the table at `path`, as a query on `entry` must spell it. */
function tableName(path: string, entry: StoredEntry, dialect?: Dialect): string {
  // Under another search path, a name without its schema could mean another table.
  const needsSchema = entry.metadata.search_path !== undefined;
  const names = needsSchema ? namesOfPath(path) : shortNamesOf(path, dialect?.defaultSchema);
  return names.map((name) => spelled(name, dialect)).join('.');
}

/** A name as a query must spell it. */
function spelled(name: string, dialect?: Dialect): string {
  if (!isSql(dialect) || !needsQuotes(name, dialect)) return oneLine(name);
  return quoteNames([name.replace(/[\r\n]/g, ' ')], dialect.identifierQuote);
}

/** The labels and the description that follow a table's name. */
function about(
  { type, rows, description, generated, metadata, notes = [] }: StoredEntry,
  family: Family | undefined,
  isDenied: boolean,
  { chars }: Level,
): string {
  const labels = [
    isDenied && 'denied',
    type !== 'table' && type,
    rows !== undefined && `~${counted(rows, 'row')}`,
    metadata.row_security === true && 'row-level security hides rows from this login',
    family && describeFamily(family),
    notes[0] && `see ${notes[0].path}`,
  ].filter(Boolean);
  const text =
    joinDescriptions([{ description }, ...notes]) ?? (generated && `(model-written) ${generated.text}`) ?? '';
  return oneLine(`${labels.length > 0 ? `[${labels.join(', ')}]` : ''} ${shorten(text, 2 * chars)}`);
}

/** An enum's labels are cut from its type, since they are listed as its values. */
function typeOf({ type, labels }: Column): string {
  return shorten(oneLine(labels ? type.replace(/\(.*/s, '') : type), 200);
}

function notesOn({ description, values, valuesAre }: RatedColumn, level: Level): string {
  const listed = values.slice(0, level.values).map((value) => quoteNames([oneLine(value)], "'"));
  const mayHaveMore = valuesAre === 'all' ? values.length > level.values : values.length > 0;
  if (mayHaveMore) listed.push('…');
  return [
    listed.length > 0 && `{${listed.join(', ')}}${valuesAre === 'sampled' ? ' sampled' : ''}`,
    description && `(${shorten(oneLine(description), level.chars)})`,
  ]
    .filter(Boolean)
    .join(' ');
}
