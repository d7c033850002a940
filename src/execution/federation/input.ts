import type { Cursor, Database, SqlStatement } from '../../model/database.js';
import type { Extract } from '../../model/extract.js';
import type { Dialect } from '../../sql/dialect.js';

/** Rows for a workspace, and where they come from. */
export interface Input extends Pick<Extract, 'columns' | 'rows'> {
  table: [schema: string, name: string];
  dialect: Dialect;
}

/** An empty database in memory, in which rows from several sources meet. */
export interface Workspace extends Pick<Database<SqlStatement>, 'check' | 'close'> {
  load(input: Input): Promise<void>;
  /** Gives each column its own engine's type, order and collation, or refuses the statement if that can't be done. */
  run(statement: SqlStatement): Promise<Cursor & { notice?: string }>;
  /** The same for an input that itself joins sources. */
  extract(statement: SqlStatement): Promise<Extract>;
}
