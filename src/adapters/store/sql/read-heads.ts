import { kindsWith } from '../../../model/kinds.js';
import { compareText } from '../../../model/paths.js';
import type { SchemaOutline } from '../../../model/tenants.js';
import type { Family, FamilyReader, JoinReader, SchemaReader } from '../field-index.js';
import { curatedNeighbours } from './read-curation.js';
import { FINDABLE, filterConditions, type ScopedReader, VISIBLE } from './scope.js';

export function headReader(scope: ScopedReader): JoinReader & FamilyReader & SchemaReader {
  return {
    async neighbours(paths, filter) {
      const { conditions, parameters } = filterConditions(filter);
      const ids = await scope.column<number>('SELECT id FROM entries WHERE path IN :paths', { paths });
      const joinedBy = (near: string, far: string): string =>
        `SELECT ${near} AS near_id, ${far} AS far_id FROM links WHERE ${near} IN :ids AND NOT is_derived
           AND (inference IS NULL OR inference LIKE '%"confidence":"high"%')`;
      // The links are found first. Left to itself, PostgreSQL may start from the links of all tables.
      const rows = await scope.all<{ path: string; neighbour: string }>(
        `WITH pairs AS MATERIALIZED (${joinedBy('entry_id', 'target_id')} UNION ${joinedBy('target_id', 'entry_id')})
         SELECT t.path, e.path AS neighbour FROM pairs CROSS JOIN entries t ON t.id = near_id
         CROSS JOIN entries e ON e.id = far_id CROSS JOIN heads h ON h.id = e.id
         WHERE near_id <> far_id AND e.kind IN :tableKinds AND ${FINDABLE} ${conditions} ORDER BY 1, 2`,
        { ...parameters, ids, tableKinds: kindsWith('hasRows') },
      );
      const { kept, declared } = await curatedNeighbours(
        scope,
        paths,
        rows.map(({ path, neighbour }) => [path, neighbour]),
      );
      if (declared.length === 0) return kept;
      const allowed = await scope.column<string>(
        `SELECT path FROM entries e WHERE path IN :declared AND ${FINDABLE} ${conditions}`,
        { ...parameters, declared: declared.map(([, neighbour]) => neighbour) },
      );
      return [...kept, ...declared.filter(([, neighbour]) => allowed.includes(neighbour))];
    },

    async schemaOutlines(folders) {
      const known = await scope.cached('tables', ['schemas'], async () => new Map<string, SchemaOutline>());
      const unread = folders.filter((folder) => !known.has(folder));
      if (unread.length > 0)
        for (const [folder, outline] of await readOutlines(scope, unread)) known.set(folder, outline);
      return new Map(
        folders.toSorted(compareText).flatMap((folder) => {
          const outline = known.get(folder);
          return outline ? [[folder, outline]] : [];
        }),
      );
    },

    async families(paths) {
      const rows = await scope.all<Family & { path: string }>(
        `SELECT e.path, head.path AS newest, shards AS count,
           (SELECT path FROM entries WHERE family = e.family ORDER BY length(path), path LIMIT 1) AS oldest
         FROM entries e CROSS JOIN heads h USING (family) CROSS JOIN entries head ON head.id = h.id
         WHERE e.path IN :paths AND shards > 1 AND ${VISIBLE}`,
        { paths },
      );
      return new Map(rows.map(({ path, ...family }) => [path, family]));
    },
  };
}

async function readOutlines(scope: ScopedReader, folders: string[]): Promise<Map<string, SchemaOutline>> {
  // A name's own slashes are percent-encoded. The number of words in its columns' names stands for a table's shape.
  const rows = await scope.all<{ folder: string; tables: string; row_total: number }>(
    `SELECT folder, string_agg(parts_length || ' ' || leaf, '/') AS tables,
       sum(coalesce(nullif(row_count, 0), profiled_rows, 0)) AS row_total
     FROM heads CROSS JOIN entries e USING (id) WHERE folder IN :folders AND e.kind IN :tableKinds AND ${FINDABLE} GROUP BY folder`,
    { folders, tableKinds: kindsWith('hasRows') },
  );
  const parse = (table: string): [string, number] => [table.slice(table.indexOf(' ') + 1), Number.parseInt(table, 10)];
  return new Map(
    rows.map(({ folder, tables, row_total }) => [
      folder,
      { tables: new Map(tables.split('/').map(parse)), rows: Number(row_total) },
    ]),
  );
}
