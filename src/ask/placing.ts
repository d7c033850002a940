import { namedTables } from '../execution/queries/table-names.js';
import { sourceOf } from '../model/paths.js';
import { isSql } from '../sql/dialect.js';
import { looseTokens } from '../sql/tokens.js';
import type { AskDependencies, Statement } from './dependencies.js';

export interface Placed extends Statement {
  /** The paths of the tables that it names. */
  tables: string[];
}

/** Two sources may have tables of the same names. The one that came first in the context is then meant. */
export async function place(sql: string, shown: string[], { reader, sources }: AskDependencies): Promise<Placed> {
  const { tables } = await namedTables(looseTokens(sql), reader, []);
  const known = tables.filter(({ candidates: readings }) => readings.length > 0);
  const source = [...new Set(shown.map(sourceOf))].find(
    (name) =>
      sources.some((candidate) => candidate.name === name && isSql(candidate.dialect)) &&
      known.every(({ candidates: readings }) =>
        readings.some(({ path, isQualified }) => !isQualified && sourceOf(path) === name),
      ),
  );
  const paths = known.flatMap(({ candidates: readings }) => {
    const own = readings.map(({ path }) => path).filter((path) => !source || sourceOf(path) === source);
    return own.find((path) => shown.includes(path)) ?? own.slice(0, 1);
  });
  return { sql, source, tables: paths };
}
