import * as z from 'zod';
import type { SqlDialect } from '../sql/dialect.js';

const PREVIEW_ROWS = 100;

/** What a client, such as the web page, needs to know to write SQL for a source. */
export const sqlSyntaxSchema = z.object({
  quote: z.string().describe('What stands around a name'),
  lowers_names: z.boolean().describe('Whether a name with capitals needs quotes'),
  editor_mode: z.enum(['PostgreSQL', 'MySQL', 'SQLite']).optional(),
  preview: z.string().describe('A query for the first rows of `{table}`'),
});
export type SqlSyntax = z.infer<typeof sqlSyntaxSchema>;

export function sqlSyntaxOf(dialect: SqlDialect): SqlSyntax {
  return {
    quote: dialect.identifierQuote,
    lowers_names: dialect.lowersNames ?? false,
    editor_mode: dialect.editorMode,
    preview: dialect.limitRows('SELECT * FROM {table}', PREVIEW_ROWS),
  };
}
