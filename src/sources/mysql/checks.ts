// Reads CHECK constraints, which MySQL and MariaDB each keep and print in a way of their own.
import { isUtf8 } from 'node:buffer';
import { codeOf } from '../../model/errors.js';
import { quoteNames } from '../../sql/quoting.js';
import type { Token } from '../../sql/tokens.js';
import { groupBy } from '../../support/records.js';
import type { Check } from '../shared/checks.js';
import { relationKey } from '../shared/relational.js';
import type { Query } from './connection.js';
import { tokenize } from './tokens.js';
import { literal } from './values.js';

const ESCAPES: Record<string, string> = { 0: '\0', n: '\n', r: '\r', Z: '\x1a' };
/** A server that lacks the view or one of its columns answers with these. */
const UNSUPPORTED = ['ER_UNKNOWN_TABLE', 'ER_NO_SUCH_TABLE', 'ER_BAD_FIELD_ERROR'];

interface CheckRow {
  schema: string;
  name: string;
  clause: string;
}

/** The conditions of the enforced constraints, by `relationKey`. `scope` is a condition on `table_schema` and `table_name`. */
export async function readChecks(query: Query, scope: string): Promise<Map<string, string[]>> {
  const unlessUnsupported = (error: unknown): undefined => {
    if (!UNSUPPORTED.includes(codeOf(error))) throw error;
  };
  const rows =
    (await mariadbChecks(query, scope).catch(unlessUnsupported)) ??
    (await mysqlChecks(query, scope).catch(unlessUnsupported));
  const byTable = groupBy(rows ?? [], ({ schema, name }) => relationKey([schema, name]));
  return new Map(Array.from(byTable, ([key, own]) => [key, own.map(({ clause }) => clause).sort()]));
}

function mariadbChecks(query: Query, scope: string): Promise<CheckRow[]> {
  return query<CheckRow>(`SELECT table_schema AS \`schema\`, table_name AS name, check_clause AS clause FROM (
    SELECT constraint_schema AS table_schema, table_name, check_clause FROM information_schema.check_constraints
  ) checks WHERE ${scope}`);
}

/** The two views are joined here, because the server would compare each row of one with each row of the other. */
async function mysqlChecks(query: Query, scope: string): Promise<CheckRow[]> {
  const enforced = await query<Omit<CheckRow, 'clause'> & { id: string }>(
    `SELECT table_schema AS \`schema\`, table_name AS name, constraint_name AS id FROM information_schema.table_constraints
     WHERE constraint_type = 'CHECK' AND enforced = 'YES' AND ${scope}`,
  );
  if (enforced.length === 0) return [];
  const distinct = (key: 'schema' | 'id'): string => [...new Set(enforced.map((row) => literal(row[key])))].join();
  const rows = await query<Omit<CheckRow, 'name'> & { id: string }>(
    `SELECT constraint_schema AS \`schema\`, constraint_name AS id, check_clause AS clause FROM information_schema.check_constraints
     WHERE constraint_schema IN (${distinct('schema')}) AND constraint_name IN (${distinct('id')})`,
  );
  const clauses = new Map(rows.map(({ schema, id, clause }) => [relationKey([schema, id]), clause]));
  return enforced.map(({ schema, name, id }) => ({
    schema,
    name,
    clause: asWritten(clauses.get(relationKey([schema, id])) ?? ''),
  }));
}

/** MySQL escapes the whole clause once more, and may give each byte of its UTF-8 as a character. */
function asWritten(clause: string): string {
  const text = clause.replace(/\\(.)/gs, '$1');
  const bytes = Buffer.from(text, 'latin1');
  return bytes.toString('latin1') === text && isUtf8(bytes) ? bytes.toString() : text;
}

/** Puts the strings of a clause into standard SQL, without the character set before them. */
export function toCheck(clause: string): Check {
  const all = tokenize(clause);
  const isCharset = (at: number): boolean => /^_\w+$/.test(all[at]?.text ?? '') && all[at + 1]?.kind === 'string';
  const tokens = all.flatMap((token, at): Token | [] => {
    if (token.kind !== 'string') return isCharset(at) ? [] : token;
    const value = token.text.slice(1, -1).replace(/\\(.)/gs, (_, escaped) => ESCAPES[escaped] ?? escaped);
    // MariaDB prints a character of four bytes as question marks, and MySQL leaves the bytes of another character set as they are.
    const isOtherCharset = isCharset(at - 1) && !all[at - 1]?.text.startsWith('_utf8');
    const isGarbled = value.includes('????') || (isOtherCharset && /\P{ASCII}/u.test(value));
    return isGarbled ? { ...token, kind: 'sign', text: '?' } : { ...token, text: quoteNames([value], "'") };
  });
  return { tokens };
}
