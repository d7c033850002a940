import type { EntryReader } from '../../adapters/store/reader.js';
import { notReadOnly } from '../../model/database.js';
import { PinaxError } from '../../model/errors.js';
import { namesOfPath, sourceOf } from '../../model/paths.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { isSql } from '../../sql/dialect.js';
import { quoteNames } from '../../sql/quoting.js';
import { keywordOf, looseTokens, looseTokensWithEscapes, withoutComments } from '../../sql/tokens.js';
import { nearestTables } from './hints.js';
import { dotted, type Named, type NamedTable, namedTables, renamed, type TableCandidate } from './table-names.js';

/** A table of the catalog, and its name in the workspace. */
export interface Load {
  path: string;
  table: [schema: string, name: string];
}

export type Route = { sql: string } & ({ source: ConfiguredSource } | { loads: Load[] });

const READS =
  /^(?:SELECT|WITH|VALUES|TABLE|FROM|SHOW|EXPLAIN|DESC|DESCRIBE|ANALYZE|SUMMARIZE|(?:UN)?PIVOT|PRAGMA|INFER|\()$/;

/** Decides from its tables where a query runs. `reader` holds only these sources, and `inputs` are tables given with it. */
export async function route(
  sql: string,
  sources: ConfiguredSource[],
  reader: EntryReader,
  inputs: string[],
): Promise<Route> {
  const hasEscapes =
    sql.includes('\\') && sources.some(({ dialect }) => isSql(dialect) && dialect.identifierQuote === '`');
  const plain = looseTokens(sql);
  const tokens = hasEscapes && plain.some((token) => keywordOf(token) === "'") ? looseTokensWithEscapes(sql) : plain;
  const named = await namedTables(tokens, reader, inputs);
  try {
    const source = inputs.length === 0 ? onlySource(named.tables, sources) : undefined;
    if (source && isSql(source.dialect))
      return { source, sql: forSource(sql, named, source, source.dialect.identifierQuote) };
    const unknown = named.tables.find(({ candidates: readings }) => readings.length === 0);
    if (unknown) {
      const hint = await nearestTables(unknown.parts, reader, true);
      throw new PinaxError(
        'not_found',
        `The catalog has no table ${unknown.parts.join('.')}.`,
        hint
          ? `${hint}\nFor a table outside the catalog, give \`source\`.`
          : 'Find it with `search`, or give `source`.',
      );
    }
    if (named.tables.length === 0 && inputs.length === 0 && !source)
      throw new PinaxError(
        'ambiguous',
        'The query names no table that tells its source.',
        `Give \`source\`: ${sources.map(({ name }) => name).join(', ')}.`,
      );
    return forWorkspace(sql, named);
  } catch (error) {
    // No choice of source would make it run.
    const first = keywordOf(withoutComments(tokens)[0]);
    throw READS.test(first) ? error : notReadOnly(`a statement that starts with ${first.slice(0, 40) || 'no keyword'}`);
  }
}

/** The source that has all the tables, unless they lie in several. */
function onlySource(tables: NamedTable[], sources: ConfiguredSource[]): ConfiguredSource | undefined {
  const known = tables.filter(({ candidates: readings }) => readings.length > 0);
  const hasQualified = known.some(({ candidates: readings }) => readings.some(({ isQualified }) => isQualified));
  const sourcesOf = (table: NamedTable): string[] => {
    const { parts, candidates: readings } = table;
    // The catalog may be behind, or leave a table out.
    if (readings.length === 0) {
      const prefix = sources.find(({ name }) => parts.length > 1 && dotted([name]) === dotted(parts.slice(0, 1)));
      return (prefix ? [prefix] : sources).map(({ name }) => name);
    }
    const names = [...new Set(readings.map(({ path }) => sourceOf(path)))];
    if (readings.some(({ isQualified }) => isQualified) || (hasQualified && names.length > 1)) theReading(table);
    return names;
  };
  const candidates = tables.map(sourcesOf);
  const fitting = sources.filter(({ name }) => candidates.every((names) => names.includes(name)));
  if (fitting.length > 1 && known[0]) theReading(known[0]);
  return fitting.length === 1 ? fitting[0] : undefined;
}

function theReading({ parts, candidates: readings }: NamedTable): TableCandidate {
  const [reading, second] = readings;
  if (reading && !second) return reading;
  const candidates = readings.slice(0, 10).map(({ path }) => [sourceOf(path), ...namesOfPath(path)].join('.'));
  throw new PinaxError(
    'ambiguous',
    `${parts.join('.')} fits ${readings.length} tables.`,
    `Give \`source\`, or write one of: ${candidates.join(', ')}.`,
  );
}

/** Only names that start with the source's are touched. */
function forSource(sql: string, { names, tables }: Named, source: ConfiguredSource, quote: string): string {
  const texts = tables.flatMap(({ parts, candidates: [reading] }): [string, string][] => {
    if (reading) return reading.isQualified ? [[dotted(parts), quoteNames(namesOfPath(reading.path), quote)]] : [];
    // With two parts, the first may as well be a schema.
    const isQualified = parts.length > 2 && dotted([source.name]) === dotted(parts.slice(0, 1));
    return isQualified ? [[dotted(parts), quoteNames(parts.slice(1), quote)]] : [];
  });
  return renamed(sql, names, new Map(texts));
}

/** Each table keeps its own name, so that columns can still be qualified by it. */
function forWorkspace(sql: string, { names, tables }: Named): Route {
  const loads = tables.map(
    (named): Load => ({
      path: theReading(named).path,
      table: [named.parts.length > 1 ? `${dotted(named.parts.slice(0, -1))}.` : 'main', named.parts.at(-1) ?? ''],
    }),
  );
  const texts = new Map(tables.map(({ parts }, at) => [dotted(parts), quoteNames(loads[at]?.table ?? [], '"')]));
  return { loads, sql: renamed(sql, names, texts) };
}
