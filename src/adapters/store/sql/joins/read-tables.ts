import type { TableSchema } from '../../../../model/entry.js';
import type { TablePage } from '../../../../model/mentions.js';
import type { Layer, ProjectModel } from '../../../../model/project-model.js';
import type { StoredTable } from '../../joins.js';
import type { Sql, SqlParameters } from '../database.js';
import { kindHas } from '../kind-condition.js';

interface TableRow {
  path: string;
  family: string;
  title: string;
  hash: string;
  fingerprint: string;
  profiled_at: number | null;
  shape: string;
  metadata: string;
  join_checks: string | null;
  attached: string | null;
}

/** The tables that meet a condition, in order of path. A family of shards counts as its newest. */
export async function tablesToJoin(sql: Sql, condition = 'true', parameters?: SqlParameters): Promise<StoredTable[]> {
  const rows = await sql.all<TableRow>(
    `SELECT path, e.family, title, hash, fingerprint, profiled_at, shape, metadata, join_checks,
       (SELECT tp.page FROM table_pages tp CROSS JOIN entries m ON m.id = tp.id
        WHERE tp.target = e.path AND +m.kind = 'table' ORDER BY +m.path LIMIT 1) AS attached
     FROM entries e CROSS JOIN heads USING (id) CROSS JOIN outlines USING (id)
     WHERE ${kindHas('hasRows')} AND ${condition} ORDER BY +path`,
    parameters,
  );
  return rows.map(({ profiled_at, shape, metadata, join_checks, attached, ...row }) => {
    const { table, model } = JSON.parse(shape);
    const { engine, row_security } = JSON.parse(metadata);
    const { attachment }: Partial<TablePage> = JSON.parse(attached ?? '{}');
    return {
      ...row,
      table: withKeys(table, attachment?.keys ?? []),
      layer: layerOf(attachment?.model ?? model),
      engine,
      isOfProject: model !== undefined,
      profiledAt: profiled_at ?? undefined,
      hasRowSecurity: row_security === true,
      checks: join_checks === null ? undefined : JSON.parse(join_checks),
    };
  });
}

/** A model that follows no convention counts as a mart. */
function layerOf(model: ProjectModel | undefined): Layer | undefined {
  return model?.layer ?? (model?.type === 'model' ? 'mart' : undefined);
}

/** A project's keys stand in for those that the database lacks. A view that has one is no mere copy of a table. */
function withKeys(table: TableSchema, keys: string[][]): TableSchema {
  const [first, ...others] = keys;
  if (!first) return table;
  if (table.primary_key.length > 0) return { ...table, unique_keys: keys };
  return { ...table, primary_key: first, unique_keys: others, definition: undefined };
}
