import { stemmer } from 'stemmer';
import type { StoredLink } from '../../adapters/store/links.js';
import type { StoredEntry } from '../../adapters/store/reader.js';
import type { Family } from '../../adapters/store/field-index.js';
import type { Column, ForeignKey } from '../../model/entry.js';
import { describedBy, joinDescriptions } from '../../model/mentions.js';
import { namesOfPath, shortNamesOf, sourceOf } from '../../model/paths.js';
import { SAMPLE_ROWS } from '../../model/profile.js';
import { piecesOf } from '../../model/terms/terms.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { type Dialect, isSql } from '../../sql/dialect.js';
import { needsQuotes, quoteNames } from '../../sql/quoting.js';
import { counted, lines, oneLine, shorten } from '../../support/wording.js';
import { describeFamily } from '../shared/shards.js';
import type { Card } from './snippet.js';
import type { Notation } from './notation.js';
import { COMPACT } from './notation.js';

/** From the shortest form of a table to the fullest. Only the columns that the question touches have notes in the first. */
const FORMS = [
  { columns: 12, values: 6, chars: 100, notesAll: false },
  { columns: 40, values: 12, chars: 200, notesAll: true },
  { columns: 150, values: 30, chars: 500, notesAll: true },
];
type Form = (typeof FORMS)[number];

/** Whether a column's listed values are all that it has, those of a sample, or those that the question names. */
type Extent = 'all' | 'sampled' | 'matched';

export interface TableSetting {
  /** How much a stem has to do with the question. */
  interest: ReadonlyMap<string, number>;
  notation: Notation;
  source?: Pick<ConfiguredSource, 'dialect' | 'deny'>;
}

export function tableCard(
  entry: StoredEntry,
  family: Family | undefined,
  links: StoredLink[],
  setting: TableSetting,
): Card {
  const { primary_key = [], foreign_keys = [] } = entry.table ?? {};
  const columns = describedBy(entry.notes ?? [], entry.table?.columns ?? []);
  const { dialect, deny } = setting.source ?? {};
  const fullName = [sourceOf(entry.path), ...namesOfPath(entry.path)];
  const isDenied = deny?.deniesTable(fullName) === true;
  // Under another search path, a name without its schema could mean another table.
  const tableName = (path: string): string =>
    (entry.metadata.search_path === undefined ? shortNamesOf(path, dialect?.defaultSchema) : namesOfPath(path))
      .map((name) => nameIn(dialect, name))
      .join('.');
  const inferred = links.flatMap(({ target, inference }) => (inference ? { ...inference, target } : []));
  const keys = new Set([...primary_key, ...[...foreign_keys, ...inferred].flatMap((key) => key.columns)]);
  const denied = deny?.deniedColumns(fullName, columns);
  const sampled = new Map(
    entry.profile?.columns.map(({ column, matched_values, values = matched_values ?? [] }) => [
      column,
      { values: areAmounts(values) || keys.has(column) ? [] : values, isMatch: matched_values !== undefined },
    ]),
  );
  const isSample = (entry.profile?.rows ?? 0) >= SAMPLE_ROWS;
  const extentOf = ({ name, labels }: Column): Extent => {
    if (labels) return 'all';
    return sampled.get(name)?.isMatch ? 'matched' : isSample ? 'sampled' : 'all';
  };
  const interestIn = (text = ''): number =>
    [...new Set(piecesOf(text).map(stemmer))].reduce((total, stem) => total + (setting.interest.get(stem) ?? 0), 0);

  const facts = columns.map((column) => {
    const values = (column.labels ?? sampled.get(column.name)?.values ?? []).map((value) => ({
      value,
      interest: interestIn(value),
    }));
    values.sort((a, b) => b.interest - a.interest);
    const interest = interestIn(column.name) + (values[0]?.interest ?? 0) + interestIn(column.description) / 4;
    return { column, values: values.map(({ value }) => value), interest };
  });
  const byNeed = facts.toSorted(
    (a, b) => b.interest + Number(keys.has(b.column.name)) - a.interest - Number(keys.has(a.column.name)),
  );

  function render(form: Form): string {
    // Saying that one or two are left out takes as long as naming them.
    const kept = new Set(columns.length > form.columns + 2 ? byNeed.slice(0, form.columns) : facts);
    const shown = facts.filter((fact) => kept.has(fact) || primary_key.includes(fact.column.name));
    const left = columns.length - shown.length;
    return setting.notation.table({
      path: oneLine(entry.path),
      name: tableName(entry.path),
      about: about(entry, family, isDenied, form),
      columns: shown.map(({ column, values, interest }) => ({
        name: nameIn(dialect, column.name),
        type: typeOf(column),
        isKey: primary_key.includes(column.name),
        notes: [
          !isDenied && denied?.has(column.name) && '[denied]',
          (form.notesAll || interest > 0) && notesOn(column, values, extentOf(column), form),
        ]
          .filter(Boolean)
          .join(' '),
      })),
      rest: left > 0 ? `… ${counted(left, 'more column')}` : undefined,
    });
  }

  const joinText = ({ columns: own, target, target_columns }: ForeignKey): string => {
    const isAcross = sourceOf(target) !== sourceOf(entry.path);
    const columnOf = (path: string, column = ''): string =>
      `${isAcross ? `${nameIn(dialect, sourceOf(path))}.` : ''}${tableName(path)}.${nameIn(dialect, column)}`;
    return own
      .map((column, at) => `${columnOf(entry.path, column)} = ${columnOf(target, target_columns[at])}`)
      .join(' AND ');
  };
  return {
    path: entry.path,
    kind: 'table',
    texts: [...new Set(FORMS.map(render))],
    isCut: columns.length > (FORMS.at(-1)?.columns ?? 0) + 2,
    joins: [
      ...foreign_keys.map((key) => ({
        target: key.target,
        text: setting.notation.join(joinText(key)),
        isDeclared: true,
      })),
      ...inferred.map((key) => ({ target: key.target, text: setting.notation.join(`${joinText(key)} (inferred)`) })),
    ],
  };
}

function about(
  { type, rows, description, generated, metadata, notes = [] }: StoredEntry,
  family: Family | undefined,
  isDenied: boolean,
  { chars }: Form,
): string {
  const marks = [
    isDenied && 'denied',
    type !== 'table' && type,
    rows !== undefined && `~${counted(rows, 'row')}`,
    metadata.row_security === true && 'row-level security hides rows from this login',
    family && describeFamily(family),
    notes[0] && `see ${notes[0].path}`,
  ].filter(Boolean);
  const text =
    joinDescriptions([{ description }, ...notes]) ?? (generated && `(model-written) ${generated.text}`) ?? '';
  return oneLine(`${marks.length > 0 ? `[${marks.join(', ')}]` : ''} ${shorten(text, 2 * chars)}`);
}

/** Two or three numbers may be codes that a query must know. More are just what the rows happen to hold. */
function areAmounts(values: string[]): boolean {
  return values.length > 3 && values.every((value) => /^-?[\d.]+$/.test(value));
}

/** An enum's labels stand among the values. */
function typeOf({ type, labels }: Column): string {
  return shorten(oneLine(labels ? type.replace(/\(.*/s, '') : type), 200);
}

function notesOn({ description }: Column, values: string[], extent: Extent, form: Form): string {
  const listed = [
    ...values.slice(0, form.values).map((value) => quoteNames([oneLine(value)], "'")),
    ...(values.length > (extent === 'all' ? form.values : 0) ? ['…'] : []),
  ];
  return [
    listed.length > 0 && `{${listed.join(', ')}}${extent === 'sampled' ? ' sampled' : ''}`,
    description && `(${shorten(oneLine(description), form.chars)})`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** As a query must spell it. */
function nameIn(dialect: Dialect | undefined, name: string): string {
  if (!isSql(dialect) || !needsQuotes(name, dialect)) return oneLine(name);
  return quoteNames([name.replace(/[\r\n]/g, ' ')], dialect.identifierQuote);
}

/** A table with all its columns and joins, for a prompt that is about it alone. */
export function fullTableText(entry: StoredEntry): string {
  const { texts, joins = [] } = tableCard(entry, undefined, [], { interest: new Map(), notation: COMPACT });
  return lines(texts.at(-1), ...joins.map(({ text }) => text));
}
