import { COMPUTATION } from '../../../model/computation.js';
import type { Kind } from '../../../model/kinds.js';
import { sourceOf } from '../../../model/paths.js';
import { DEPENDS_ON } from '../../../model/project-model.js';
import { SQL_FILE } from '../../../model/usage.js';
import { groupBy } from '../../../support/records.js';
import type { MentionReader } from '../mentions.js';
import { type ScopedReader, VISIBLE } from './scope.js';

/** The condition that `entries e` is of a database or a project, and not of a folder of pages. */
const IS_AMONG_TABLES = 'EXISTS (SELECT 1 FROM sources s WHERE s.name = e.source AND s.facts IS NOT NULL)';

interface EntryRow {
  path: string;
  kind: Kind;
  type: string | null;
  parse_status: string;
  shape: string | null;
  written: string | null;
  memory: string | null;
  live_table: string | null;
}

export function lineageReader(scope: ScopedReader): Pick<MentionReader, 'lineageEntries' | 'viewsWithoutSql'> {
  return {
    async lineageEntries(paths) {
      const rows = await scope.all<EntryRow>(
        `SELECT e.path, e.kind, e.type, e.parse_status, m.written, m.memory,
           (SELECT shape FROM outlines o WHERE o.id = e.id AND e.kind = 'table') AS shape,
           (SELECT target FROM table_pages tp WHERE tp.id = e.id AND e.kind = 'table') AS live_table
         FROM entries e LEFT JOIN mentions m ON m.id = e.id
           AND (e.type_key IN :types OR ${IS_AMONG_TABLES})
         WHERE e.path IN :paths AND ${VISIBLE}`,
        { paths, types: [SQL_FILE.toLowerCase(), COMPUTATION] },
      );
      const related = await scope.all<{ path: string; other: string; is_parent: number }>(
        `SELECT tp.target AS path, e.path AS other, 0 AS is_parent FROM table_pages tp CROSS JOIN entries e ON e.id = tp.id
         WHERE tp.target IN :paths AND +e.kind = 'table' AND ${VISIBLE} UNION ALL
         SELECT e.path, coalesce(l.target, l.expected), 1 FROM entries e CROSS JOIN links l ON l.entry_id = e.id
         WHERE e.path IN :paths AND l.relation = :relation AND ${IS_AMONG_TABLES}`,
        { paths, relation: DEPENDS_ON },
      );
      const relatedTo = groupBy(related, ({ path }) => path);
      return rows.map(({ path, kind, type, parse_status, shape, written, memory, live_table }) => {
        const { table, model } = JSON.parse(shape ?? '{}');
        const others = (areParents: boolean): string[] =>
          (relatedTo.get(path) ?? []).flatMap(({ other, is_parent }) =>
            Boolean(is_parent) === areParents ? other : [],
          );
        return {
          path,
          kind,
          type: type ?? undefined,
          table,
          model,
          isPartial: parse_status !== 'ok',
          mentions: JSON.parse(written ?? '[]'),
          memory: JSON.parse(memory ?? '{}'),
          liveTable: live_table !== null && scope.sources.includes(sourceOf(live_table)) ? live_table : undefined,
          attached: others(false).sort(),
          parents: others(true).sort(),
        };
      });
    },

    viewsWithoutSql: (named) =>
      scope.column(
        `SELECT path FROM entries e WHERE e.source IN :named AND +e.kind = 'table' AND e.type_key LIKE '%view' AND ${VISIBLE}
         AND NOT EXISTS (SELECT 1 FROM mentions m WHERE m.id = e.id) ORDER BY +path`,
        { named },
      ),
  };
}
