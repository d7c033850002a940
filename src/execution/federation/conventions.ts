// What engines settle for a whole query: the time zone, the place of nulls, and whether LIKE ignores case.
import type { DuckDBConnection } from '@duckdb/node-api';
import { type Edit, literalOf, textAt } from '../../adapters/duckdb/plan.js';
import { addWarning, type Warning } from '../../model/warnings.js';
import { listed } from '../../support/wording.js';
import type { LoadedColumn } from './column-types.js';
import type { Use } from './uses.js';

const UTC = /^(?:Etc\/)?(?:UTC|UCT|GMT|Zulu|Universal)$|^[+-]00:00$/i;
/** DuckDB takes only whole hours as an offset. These places have long kept the others, without summer time. */
const ZONES_BY_OFFSET: Record<string, string> = {
  '+04:30': 'Asia/Kabul',
  '+05:30': 'Asia/Kolkata',
  '+05:45': 'Asia/Kathmandu',
  '+06:30': 'Asia/Yangon',
  '+09:30': 'Australia/Darwin',
};
const NULL_ORDERS = { lowest: 'sqlite', highest: 'postgres' };

/** Sets the zone in which the engine of the query's instants would read a day or a time. Returns a notice, unless that is UTC. */
export async function adoptTimeZone(
  connection: DuckDBConnection,
  uses: Use[],
  warnings: Warning[],
): Promise<string | undefined> {
  const computed = uses.filter(
    ({ kind, value }) => ['function', 'cast', 'compare'].includes(kind) && value.type.id === 'TIMESTAMP WITH TIME ZONE',
  );
  // Two instants compare and subtract alike in every zone.
  const inAnyZone = ({ other }: Use): boolean =>
    other?.literal
      ? /:\d\d(?:\.\d+)? ?(?:Z|[+-]\d\d(?::?\d\d)?)$/.test(other.literal.text)
      : other?.isDirect === true && other.type.id === 'TIMESTAMP WITH TIME ZONE';
  const zoneOf = ({ source: { timeZone = 'UTC' } }: LoadedColumn): string => (UTC.test(timeZone) ? 'UTC' : timeZone);
  const columns = [...new Set(computed.filter((use) => !inAnyZone(use)).map(({ column }) => column))];
  const [zone = 'UTC', second] = new Set(columns.map(zoneOf));
  if (zone === 'UTC' && second === undefined) return undefined;

  const name = second === undefined ? await nameInDuckdb(connection, zone) : undefined;
  if (name) {
    await connection.run(`SET TimeZone = ${literalOf(name)}`);
    return `Days and times without a zone are read in ${zone}, as by ${columns[0]?.dialect.name}.`;
  }
  const own = listed(columns.map((column) => `${column.label} in ${zoneOf(column)}`));
  addWarning(
    warnings,
    'engines_differ',
    `Days and times without a zone were read in UTC, though their own engines read ${own}. Name the zone with AT TIME ZONE, or use \`inputs\`.`,
  );
  return undefined;
}

async function nameInDuckdb(connection: DuckDBConnection, zone: string): Promise<string | undefined> {
  const [, sign, hours] = /^([+-])(\d\d):00$/.exec(zone) ?? [];
  // These zones are named with the opposite sign.
  const name = hours ? `Etc/GMT${sign === '+' ? '-' : '+'}${Number(hours)}` : (ZONES_BY_OFFSET[zone] ?? zone);
  const known = await connection.runAndReadAll('SELECT name FROM pg_timezone_names() WHERE lower(name) = lower($1)', [
    name,
  ]);
  return known.getRows()[0]?.[0]?.toString();
}

/** Puts nulls where the engine of the sorted columns puts them. */
export async function adoptNullOrder(
  connection: DuckDBConnection,
  uses: Use[],
  sql: string,
  warnings: Warning[],
): Promise<void> {
  const sorted = uses.filter(({ kind, column, value }) => kind === 'sort' && (value.isDirect || column.source.shape));
  const withNulls: LoadedColumn[] = [];
  for (const column of new Set(sorted.map((use) => use.column))) {
    const [hasNull] = await column.stage.list(
      `SELECT bool_or(v IS NULL) FROM (${column.values} UNION ALL SELECT ${column.staged} FROM ${column.stage.table})`,
    );
    if (hasNull || column.source.shape) withNulls.push(column);
  }
  const [first, ...others] = withNulls;
  if (!first) return;
  const { nullsSort, name } = first.dialect;
  if (nullsSort) await connection.run(`SET default_null_order = '${NULL_ORDERS[nullsSort]}'`);
  const differing = others.filter(({ dialect }) => dialect.nullsSort !== nullsSort).map(({ label }) => label);
  if (differing.length > 0 && !/\bnulls\s+(?:first|last)\b/i.test(sql))
    addWarning(
      warnings,
      'engines_differ',
      `The nulls of ${listed(differing)} were sorted as ${name} sorts them, unlike their own engine. Write NULLS FIRST or NULLS LAST.`,
    );
}

/** Turns LIKE into ILIKE on the columns of an engine whose LIKE ignores case. */
export function likeEdits(uses: Use[], sql: string): Edit[] {
  const bytes = Buffer.from(sql);
  return uses.flatMap(({ kind, value, span }) => {
    const ignoresCase =
      value.columns.every(({ dialect }) => dialect.likeIgnoresCase) && !value.type.type_info?.collation;
    const [written] =
      (kind === 'pattern' && ignoresCase && span && /^(?:not\s+)?like\b/i.exec(textAt(bytes, span))) || [];
    if (!written || !span) return [];
    return { span: { ...span, query_location_length: written.length }, text: written.replace(/like$/i, 'ILIKE') };
  });
}
