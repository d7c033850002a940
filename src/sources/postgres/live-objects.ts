import type { Cell } from '../../model/cells.js';
import type { LiveObject } from '../../model/database.js';
import { type Reads, tableNames } from '../../model/reads.js';
import { parseRead } from './guard.js';
import { LIVE_RELATIONS } from './queries.js';

/**
 * For each function named in `$1`: whether a user of the database wrote it, and whether it takes a whole row, as
 * `to_json` does in `users.to_json`.
 */
const ROUTINES = `
  SELECT nspname, proname,
    prolang NOT IN (12, 13) AND p.oid >= 16384 AND NOT EXISTS (
      SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e'),
    coalesce((SELECT typtype IN ('c', 'p') FROM pg_type WHERE oid = proargtypes[0]), false)
  FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
  WHERE lower(proname) IN (SELECT lower(json_array_elements_text($1::json)))`;

/** Looks up the relations and functions that a statement names. */
export async function liveObjects(
  reads: Reads,
  allowedFunctions: string[],
  query: (sql: string, argument: unknown) => Promise<Cell[][]>,
): Promise<LiveObject[]> {
  const attributes = new Set(reads.references.flatMap((parts) => parts.slice(1)));
  const routines = (await query(ROUTINES, [...reads.functions, ...attributes])).map(
    ([schema, name, isUserDefined, takesRow]) => ({
      names: [String(schema), String(name)],
      key: String(name).toLowerCase(),
      isOpaque:
        isUserDefined === 't' && !allowedFunctions.some((allowed) => [name, `${schema}.${name}`].includes(allowed)),
      takesRow: takesRow === 't',
    }),
  );
  const relations: LiveObject[] = [];
  for (const [json] of await query(LIVE_RELATIONS, tableNames(reads))) {
    const { definition, ...relation } = JSON.parse(String(json));
    const columns = new Set(relation.columns.map((column: string) => column.toLowerCase()));
    const view = definition && (await parseRead(definition).catch(() => undefined));
    const rowFunctions = routines.filter(({ key, takesRow }) => takesRow && attributes.has(key) && !columns.has(key));
    relations.push({
      ...relation,
      reads: view?.reads,
      isOpaque: definition !== undefined && !view,
      rowFunctions: rowFunctions.map(({ key }) => key),
    });
  }
  // `x.name` calls a function only if there is no such column.
  const isColumn = (key: string): boolean =>
    relations.some(({ columns }) => columns?.some((column) => column.toLowerCase() === key));
  const called = routines.filter(({ key, isOpaque }) => isOpaque && (reads.functions.includes(key) || !isColumn(key)));
  return [...relations, ...called.map(({ names }) => ({ names, isOpaque: true, isRoutine: true }))];
}
