import { parse as parseArray } from 'postgres-array';
import type { Cell, ValueKind } from '../../model/cells.js';
import type { Cursor, SqlStatement } from '../../model/database.js';
import { BINARY, type Collation, type Extract, type ExtractedColumn, type Items } from '../../model/extract.js';
import { queryText } from './guard.js';
import { readerOf } from './values.js';

/** The session's settings, and the types that a result's column can have, without the row type of every table. */
const SETTINGS_AND_TYPES = `
  SELECT current_setting('TimeZone'), scale(0::money::numeric), json_agg(json_build_object(
    'oid', t.oid::bigint, 'name', t.typname, 'sql', format_type(t.oid, -1), 'isEnum', t.typtype = 'e', 'isText', t.typcategory = 'S',
    'isCollatable', t.typcollation <> 0, 'base', t.typbasetype::bigint,
    'item', CASE WHEN e.typarray = t.oid AND e.typdelim = ',' THEN e.oid::bigint END))
  FROM pg_catalog.pg_type t LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem
  WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid IN (t.typrelid, e.typrelid) AND relkind <> 'c')`;

/** The columns that name a collation's locale differ between versions, so they are read as JSON. */
const COLLATION = (query: string, columns: string, column: string): string => `
  SELECT name, to_jsonb(c), to_jsonb(d), current_setting('server_encoding')
  FROM (SELECT pg_collation_for(${column}) AS name FROM (SELECT) one LEFT JOIN (SELECT * FROM (${query}\n) q (${columns}) LIMIT 0) q ON true) found
  JOIN pg_catalog.pg_collation c ON c.oid = name::regcollation JOIN pg_catalog.pg_database d ON datname = current_database()`;

const TEXT_OID = 25;

interface PgType {
  oid: number;
  name: string;
  /** The type's name as a cast spells it. */
  sql: string;
  isEnum: boolean;
  isText: boolean;
  isCollatable: boolean;
  /** The oid of a domain's base type, or 0. */
  base: number;
  /** The oid of an array's item type. */
  item: number | null;
}

type Convert = (cell: Cell) => Cell;

type QueryAll = (statement: SqlStatement) => Promise<Cell[][]>;

/** Adds to a cursor's columns how PostgreSQL compares them. Each column must have the oid of its type. */
export function extract(
  statement: SqlStatement,
  cursor: Cursor<ExtractedColumn & { oid?: number }>,
  queryAll: QueryAll,
): Extract {
  async function* rows(): Cursor['rows'] {
    const describe = await describer(statement, queryAll);
    let converters: Convert[] | undefined;
    const describeAll = (): Convert[] =>
      cursor.columns.map((column, at) => describe(column, column.oid ?? 0, at, cursor.columns.length));
    for await (const row of cursor.rows) {
      converters ??= describeAll();
      yield converters.map((convert, at) => (row[at] === null ? null : convert(row[at] ?? null)));
    }
    converters ??= describeAll();
  }
  return { ...cursor, rows: rows() };
}

/**
 * Returns a function that fills in a column's facts. That in turn returns the converter from the column's cells to
 * values that DuckDB reads.
 */
async function describer(
  statement: SqlStatement,
  queryAll: QueryAll,
): Promise<(column: ExtractedColumn, oid: number, at: number, width: number) => Convert> {
  const [[timeZone, moneyScale, listed] = []] = await queryAll({ sql: SETTINGS_AND_TYPES });
  const types = new Map((JSON.parse(String(listed)) as PgType[]).map((type) => [type.oid, type]));
  const baseOf = (oid: number): PgType | undefined => {
    const type = types.get(oid);
    return type?.base ? baseOf(type.base) : type;
  };

  return (column, oid, at, width) => {
    const own = baseOf(oid);
    const item = own?.item ? baseOf(own.item) : undefined;
    const type = item ?? own;
    const kind = type ? kindOf(type) : 'other';
    const convert = converterFor(type?.name, Number(moneyScale));
    if (kind === 'instant') column.timeZone = String(timeZone);
    if (type?.name === 'float4') column.duckdbType = 'FLOAT';
    // Text that is taken out of JSON has the database's collation.
    const compared = kind === 'json' && !item ? types.get(TEXT_OID) : type;
    if (compared && compared.name !== 'money' && !(kind === 'json' && item))
      column.collation = () =>
        collationOf(compared, statement, kind === 'json' ? `c${at}::text` : `c${at}`, width, queryAll);
    if (!item) {
      column.kind = kind;
      return convert;
    }
    const { read } = readerOf(item.oid);
    column.kind = 'array';
    column.array = { itemKind: kind, parse: (text) => itemsOf(text, (written) => convert(read(written))) };
    return (cell) => cell;
  };
}

function kindOf({ oid, name, isEnum, isText }: PgType): ValueKind {
  if (isEnum) return 'enum';
  if (isText) return 'text';
  if (name === 'money') return 'exact';
  const { kind } = readerOf(oid);
  return kind === 'text' ? 'other' : kind;
}

function converterFor(type: string | undefined, moneyScale: number): Convert {
  // PostgreSQL ignores the padding of char(n), and drops it on the way to text.
  if (type === 'bpchar') return (cell) => String(cell).replace(/(?<! ) +$/, '');
  // PostgreSQL puts a plus sign before the parts of an interval that follow a negative part.
  if (type === 'interval') return (cell) => String(cell).replaceAll('+', '');
  if (type === 'money') return (cell) => amountOf(String(cell), moneyScale);
  return (cell) => cell;
}

/**
 * Turns `money` text into a decimal. Its signs and separators follow the server's locale, but all digits are always
 * there.
 */
function amountOf(money: string, scale: number): string {
  const digits = money.replace(/\D/g, '').padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${/[-(]/.test(money) ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? '.' : ''}${digits.slice(point)}`;
}

/** An array whose subscripts don't start at 1 is written with its bounds first. DuckDB has no such list. */
function itemsOf(text: string, read: (written: string) => Cell): Items | undefined {
  return text.startsWith('[') ? undefined : parseArray(text, read);
}

async function collationOf(
  type: PgType,
  statement: SqlStatement,
  value: string,
  width: number,
  queryAll: QueryAll,
): Promise<Collation | undefined> {
  const rankUnder =
    (collate: string, castTo = type.sql): Collation['rank'] =>
    async (values) => {
      const sql = `SELECT dense_rank() OVER (ORDER BY value::${castTo} ${collate})
        FROM json_array_elements_text($1::json) WITH ORDINALITY given (value, place) ORDER BY place`;
      return (await queryAll({ sql, params: [JSON.stringify(values)] })).map(Number);
    };
  if (!type.isText) return { name: type.sql, isDeterministic: type.isEnum, approximations: [], rank: rankUnder('') };

  const query = await queryText(statement.sql);
  if (!query || !type.isCollatable) return undefined;
  const columns = Array.from({ length: width }, (_, place) => `c${place}`).join();
  const [[name, collation, database, encoding] = []] = await queryAll({
    ...statement,
    sql: COLLATION(query, columns, value),
  });
  if (name === undefined) return undefined;
  const { locale, isDeterministic } = localeOf(JSON.parse(String(collation)), JSON.parse(String(database)));
  const isBytewise = /^(?:C|POSIX)$/.test(locale) && encoding === 'UTF8';
  if (isBytewise && type.name !== 'citext' && type.name !== 'bpchar') return undefined;

  const language = isBytewise ? [] : [locale.split(/[_.@-]/, 1)[0]?.toLowerCase() ?? '', 'en'];
  const ofText: Collation = {
    name: `the collation ${locale}`,
    isDeterministic,
    approximations: isDeterministic ? [...language, BINARY] : caseless(locale, language),
    rank: rankUnder(`COLLATE ${name}`, type.name === 'citext' ? 'text' : type.sql),
  };
  if (type.name !== 'citext') return ofText;
  return {
    name: 'citext',
    isDeterministic: false,
    approximations: caseless(locale, language),
    rank: rankUnder(`COLLATE ${name}`),
    // Functions take it as text, and return text.
    endsAt: { steps: ['function'], next: isBytewise ? undefined : ofText },
  };
}

function localeOf(
  collation: Record<string, unknown>,
  database: Record<string, unknown>,
): { locale: string; isDeterministic: boolean } {
  const locale =
    collation.collprovider === 'd'
      ? (database.datlocale ?? database.daticulocale ?? database.datcollate)
      : (collation.colllocale ?? collation.colliculocale ?? collation.collcollate);
  return { locale: String(locale), isDeterministic: collation.collisdeterministic !== false };
}

/** An ICU locale of the first strength ignores accents as well as case. */
function caseless(locale: string, languages: string[]): string[] {
  const base = /ks-level1|strength=primary/i.test(locale) ? 'nocase.noaccent' : 'nocase';
  return [base, ...languages.map((language) => `${base}.${language}`)];
}
