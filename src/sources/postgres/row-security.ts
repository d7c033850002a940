import { listed } from '../../support/wording.js';
import { usesCallersRights } from './queries.js';

/**
 * The tables that row-level security has filtered in this transaction. The transaction's locks show which tables were
 * read, also through views and functions. `$1` is a JSON list of the names in the statement. A table that the statement
 * does not name was read with the rights of the view that reads it, if there is such a view.
 */
export const FILTERED_TABLES = `
  WITH touched AS MATERIALIZED (
    SELECT c.oid, relname, relkind, relowner, reloptions, relrowsecurity, relforcerowsecurity
    FROM pg_catalog.pg_locks JOIN pg_catalog.pg_class c ON c.oid = relation WHERE pid = pg_backend_pid() AND c.oid >= 16384
  )
  SELECT DISTINCT t.oid::regclass::text FROM touched t
  LEFT JOIN LATERAL (
    SELECT v.relowner, rolsuper OR rolbypassrls AS bypasses
    FROM touched v JOIN pg_catalog.pg_roles o ON o.oid = v.relowner JOIN pg_catalog.pg_rewrite r ON ev_class = v.oid
    JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND d.objid = r.oid AND d.refobjid = t.oid
    WHERE v.relkind = 'v' AND NOT ${usesCallersRights('v')}
  ) reader ON true
  WHERE t.relrowsecurity AND (
    row_security_active(t.oid) AND (reader.relowner IS NULL OR $1::jsonb ? lower(t.relname))
    OR NOT reader.bypasses AND (t.relforcerowsecurity OR NOT pg_has_role(reader.relowner, t.relowner, 'USAGE')))
  ORDER BY 1`;

export function rowSecurityMessage(tables: string[]): string {
  return `Row-level security filters ${listed(tables)} for this login, so the result covers only the rows that it may see.`;
}
