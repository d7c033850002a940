// The SQL that keeps a profile from scanning a large table.
import pg from 'pg';
import type { Column } from '../../model/entry.js';
import { SAMPLE_CHARS } from '../../model/profile.js';
import { quoteNames } from '../../sql/quoting.js';
import type { RelationName } from '../shared/relational.js';

const MAX_FILTERED_BYTES = 16 * 2 ** 20;

/**
 * A clause that reads about `MAX_FILTERED_BYTES` of a table and its children. LIMIT is not enough under row-level security,
 * since the server would read on until the policy has let that many rows through.
 */
export function somePages(relation: RelationName): string {
  return `TABLESAMPLE SYSTEM ((
    WITH RECURSIVE family (member) AS (SELECT ${oidOf(relation)} UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = member)
    SELECT least(100, 100.0 * ${MAX_FILTERED_BYTES} / greatest(1, sum(pg_relation_size(member)))) FROM family)) REPEATABLE (0)`;
}

/**
 * The most common values of these columns, as ANALYZE found them. `pg_stats` has no row for a column that the login may not
 * read, or for a table that row-level security filters. It spells a boolean as `t`, and pads a `char(n)`.
 */
export function commonValues([schema = '', table = '']: RelationName, columns: Column[]): string {
  const names = columns.filter(({ type }) => type !== 'boolean').map(({ name }) => pg.escapeLiteral(name));
  return `SELECT DISTINCT ON (s.attname) s.attname::text AS name, ARRAY(
      SELECT left(CASE WHEN a.atttypid = 'bpchar'::regtype THEN rtrim(value) ELSE value END, ${SAMPLE_CHARS})
      FROM unnest(most_common_vals::text::text[]) value) AS common
    FROM pg_stats s JOIN pg_attribute a ON a.attrelid = ${oidOf([schema, table])} AND a.attname = s.attname
    WHERE schemaname = ${pg.escapeLiteral(schema)} AND tablename = ${pg.escapeLiteral(table)} AND s.attname = ANY (ARRAY[${names}]::name[])
    ORDER BY s.attname, inherited DESC`;
}

function oidOf(relation: RelationName): string {
  return `${pg.escapeLiteral(quoteNames(relation, '"'))}::regclass::oid`;
}
