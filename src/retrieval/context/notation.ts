import { DUCKDB } from '../../adapters/duckdb/dialect.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { isSql } from '../../sql/dialect.js';
import { lines } from '../../support/wording.js';

/** The parts of a table, each on one line and spelled as a query needs it. */
export interface TableParts {
  path: string;
  name: string;
  about: string;
  columns: { name: string; type: string; isKey: boolean; notes: string }[];
  /** Says that columns are left out. */
  rest?: string;
}

/** How tables are written. */
export interface Notation {
  source(source: ConfiguredSource): string;
  table(parts: TableParts): string;
  join(condition: string): string;
}

const spaced = (...parts: (string | false)[]): string => parts.filter(Boolean).join(' ');

/** In the fewest tokens, and under their paths. */
export const COMPACT: Notation = {
  source({ name, dialect, isQueryable }) {
    const language = `${dialect?.name} ${isSql(dialect) ? 'dialect' : 'pipelines'}`;
    return `# Tables in ${name} (${isQueryable ? language : "can't be queried"})`;
  },
  table({ path, name, about, columns, rest }) {
    const parts = columns.map(({ name, type, isKey, notes }) => spaced(name, type, isKey && 'PK', notes));
    return lines(
      spaced(path, !path.endsWith(`/${name.replaceAll('.', '/')}`) && `as ${name}`, about),
      `  ${[...parts, ...(rest ? [rest] : [])].join(', ')}`,
    );
  },
  join: (condition) => `join ${condition}`,
};

/** As small models have learnt to read them. A source without SQL is queried through DuckDB. */
export const DDL: Notation = {
  source: ({ name, dialect }) => `-- Database ${name} (${(isSql(dialect) ? dialect : DUCKDB).name} dialect)`,
  table({ name, about, columns, rest }) {
    const comment = (text = ''): string => text && `/* ${text.replaceAll('*/', '* /')} */`;
    const parts = columns.map((column) =>
      spaced(column.name, column.type, column.isKey && 'PK', comment(column.notes)),
    );
    return spaced(`CREATE TABLE ${name} (${spaced(parts.join(', '), comment(rest))});`, comment(about));
  },
  join: (condition) => `-- Join on ${condition}`,
};
