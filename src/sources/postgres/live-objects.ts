import type { Cell } from '../../model/cells.js';
import type { LiveObject } from '../../model/database.js';
import { type Reads, tableNames } from '../../model/reads.js';
import { parseRead } from './guard.js';
import { IS_PINAX_STORE } from './queries.js';

const RELATIONS = `
  WITH RECURSIVE named AS (
    SELECT oid FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(relname) IN (SELECT lower(json_array_elements_text($1::json)))
  ), ancestors (oid, relative) AS (
    SELECT oid, oid FROM named UNION SELECT oid, inhparent FROM ancestors JOIN pg_inherits ON inhrelid = relative
  ), descendants (oid, relative) AS (
    SELECT oid, oid FROM named UNION SELECT oid, inhrelid FROM descendants JOIN pg_inherits ON inhparent = relative
  ), paths AS NOT MATERIALIZED (
    SELECT c.oid, json_build_array(nspname, relname) AS names, ${IS_PINAX_STORE} AS is_store,
      nspname IN ('pg_catalog', 'information_schema') AS is_system
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  )
  SELECT json_strip_nulls(json_build_object(
    'names', names,
    'columns', (SELECT coalesce(json_agg(attname ORDER BY attnum), '[]') FROM pg_attribute WHERE attrelid = named.oid AND attnum > 0 AND NOT attisdropped),
    'expressions', (
      SELECT json_object_agg(attname, pg_get_expr(adbin, adrelid)) FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
      WHERE attrelid = named.oid AND attgenerated <> ''),
    'needsSchema', NOT pg_table_is_visible(named.oid),
    'isSystem', is_system,
    'isPinaxStore', is_store,
    'parents', (SELECT json_agg(p.names) FROM ancestors a JOIN paths p ON p.oid = relative WHERE a.oid = named.oid AND relative <> named.oid),
    'definition', pg_get_viewdef(named.oid),
    'sharesRowsWith', (
      SELECT json_agg(p.names) FROM (TABLE ancestors UNION TABLE descendants) family JOIN paths p ON p.oid = relative
      WHERE family.oid = named.oid AND relative <> named.oid)))
  FROM named JOIN paths USING (oid)`;

/** Those written by the database's users, and those that take a whole row, as `to_json` does in `users.to_json`. */
const ROUTINES = `
  SELECT nspname, proname,
    prolang NOT IN (12, 13) AND p.oid >= 16384 AND NOT EXISTS (
      SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e'),
    coalesce((SELECT typtype IN ('c', 'p') FROM pg_type WHERE oid = proargtypes[0]), false)
  FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
  WHERE lower(proname) IN (SELECT lower(json_array_elements_text($1::json)))`;

export async function liveObjects(
  reads: Reads,
  allowedFunctions: string[],
  query: (sql: string, argument: unknown) => Promise<Cell[][]>,
): Promise<LiveObject[]> {
  const attributes = new Set(reads.references.flatMap((parts) => parts.slice(1)));
  const routines = (await query(ROUTINES, [...reads.functions, ...attributes])).map(
    ([schema, name, isOwn, takesRow]) => ({
      names: [String(schema), String(name)],
      key: String(name).toLowerCase(),
      isOwn: isOwn === 't' && !allowedFunctions.some((allowed) => [name, `${schema}.${name}`].includes(allowed)),
      takesRow: takesRow === 't',
    }),
  );
  const relations = await Promise.all(
    (await query(RELATIONS, tableNames(reads))).map(async ([json]): Promise<LiveObject> => {
      const { definition, ...relation } = JSON.parse(String(json));
      const columns = new Set(relation.columns.map((column: string) => column.toLowerCase()));
      const behind = definition && (await parseRead(definition).catch(() => undefined));
      return {
        ...relation,
        reads: behind?.reads,
        isOpaque: definition !== undefined && !behind,
        rowFunctions: routines.flatMap(({ key, takesRow }) =>
          takesRow && attributes.has(key) && !columns.has(key) ? key : [],
        ),
      };
    }),
  );
  const called = routines.filter(
    ({ key, isOwn }) =>
      isOwn &&
      (reads.functions.includes(key) ||
        !relations.some(({ columns }) => columns?.some((column) => column.toLowerCase() === key))),
  );
  return [...relations, ...called.map(({ names }) => ({ names, isOpaque: true, isRoutine: true }))];
}
