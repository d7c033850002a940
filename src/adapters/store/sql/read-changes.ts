import type { ChangeReader } from '../reader.js';
import type { Change } from '../writer.js';
import { type ScopedReader, UNDER_PREFIX, VISIBLE } from './scope.js';

type ChangeRow = Omit<Change, 'at' | 'details'> & { at: number; details: string };

export function changeReader(scope: ScopedReader): ChangeReader {
  return {
    async changes({ afterSeq = 0, beforeSeq = Number.MAX_SAFE_INTEGER, from = 0, pathPrefix = '', path }, limit) {
      const rows = await scope.all<ChangeRow>(
        `SELECT seq, at, path, kind, change, details FROM changes e
         WHERE seq > :afterSeq AND seq < :beforeSeq AND at >= :from AND ${VISIBLE}
           AND ${path ? 'path = :path' : UNDER_PREFIX} ORDER BY seq DESC LIMIT :limit`,
        { afterSeq, beforeSeq, from, prefix: pathPrefix, path, limit },
      );
      return rows.map((row) => ({ ...row, at: new Date(row.at).toISOString(), details: JSON.parse(row.details) }));
    },

    lastSeq: async () => (await scope.value<number>('SELECT max(seq) FROM changes')) ?? 0,

    oldestChange: () => scope.one('SELECT seq, at FROM changes ORDER BY seq LIMIT 1'),

    async changeCounts(seq) {
      const counts = { added: 0, modified: 0, deleted: 0 };
      // A path that changed several times counts once, by what it was before and what it is now.
      const rows = await scope.all<{ change: Change['change']; paths: number }>(
        `SELECT CASE WHEN newest.change = 'deleted' THEN 'deleted' WHEN oldest.change = 'added' THEN 'added' ELSE 'modified' END AS change,
           count(*) AS paths
         FROM (SELECT min(seq) AS first_seq, max(seq) AS last_seq FROM changes WHERE seq > :seq AND source IN :sources GROUP BY path) spans
         JOIN changes oldest ON oldest.seq = first_seq JOIN changes newest ON newest.seq = last_seq GROUP BY 1`,
        { seq },
      );
      for (const { change, paths } of rows) counts[change] = paths;
      return counts;
    },
  };
}
