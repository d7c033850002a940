import { isDocumentName } from '../../../model/paths.js';
import type { StoredState } from '../../../model/source.js';
import type { JobRecord, ProgressReader, SourceCount } from '../reader.js';
import { ANY_SOURCE, type Change, type JobState, PRIORITIES } from '../writer.js';
import { auditLog } from './audit.js';
import { FAILED_REFRESH } from './queue.js';
import { TARGET_VISIBLE } from './read-links.js';
import { type ScopedReader, UNDER_PREFIX, VISIBLE } from './scope.js';

type JobRow = Omit<JobRecord, 'priority' | 'error'> & { priority: number; error: string | null };

type ChangeRow = Omit<Change, 'at' | 'details'> & { at: number; details: string };

interface StateRow {
  path: string;
  version: string | null;
  row_count: number | null;
  profiled_at: number | null;
  profiled_rows: number | null;
  profiled_version: string | null;
  memo?: string | null;
}

const VISIBLE_JOB = `(+source = '${ANY_SOURCE}' OR +source IN :sources)`;

export function progressReader(scope: ScopedReader): ProgressReader {
  const jobs = async (rest: string, parameters: Record<string, unknown>): Promise<JobRecord[]> => {
    const query = `SELECT id, source, task, path, priority, state, failures, error FROM jobs WHERE ${VISIBLE_JOB} AND ${rest}`;
    return (await scope.all<JobRow>(query, parameters)).map(toJobRecord);
  };
  return {
    async sources() {
      const rows = await scope.all<{
        name: string;
        surveyed_at: number | null;
        can_write: number;
        warning: string | null;
        error: string | null;
      }>('SELECT name, surveyed_at, can_write, warning, error FROM sources WHERE name IN :sources ORDER BY name');
      return rows.map((row) => ({
        name: row.name,
        surveyedAt: row.surveyed_at ?? undefined,
        canWrite: row.can_write === 1,
        warning: row.warning ?? undefined,
        error: row.error ?? undefined,
      }));
    },

    entryCounts: () =>
      scope.all<SourceCount>(
        `SELECT source, kind, count(*) AS entries, count(*) FILTER (WHERE parse_status <> 'ok') AS "parseFailures"
         FROM entries WHERE source IN :sources GROUP BY source, kind`,
      ),

    async linkCounts() {
      const links = (await scope.isWholeCatalog())
        ? 'SELECT count(*) FROM links l WHERE true'
        : `SELECT count(*) FROM links l JOIN entries e ON e.id = l.entry_id WHERE ${VISIBLE} AND ${TARGET_VISIBLE}`;
      const [total = 0, broken = 0] = await Promise.all([
        scope.value<number>(links),
        scope.value<number>(`${links} AND state IN ('missing', 'missing_anchor')`),
      ]);
      return { total, broken };
    },

    async parseProblems(limit) {
      const rows = await scope.all<{ path: string; parse_errors: string }>(
        `SELECT path, parse_errors FROM entries e INDEXED BY entries_by_source CROSS JOIN outlines USING (id)
         WHERE e.source IN :sources AND parse_status <> 'ok' ORDER BY path LIMIT :limit`,
        { limit },
      );
      return rows.map((row) => ({ path: row.path, errors: JSON.parse(row.parse_errors) }));
    },

    async storedStates(source, fingerprint, paths) {
      const versions =
        'SELECT path, CASE WHEN fingerprint = :fingerprint THEN version END AS version, row_count, profiled_at, profiled_rows, profiled_version';
      const query = paths
        ? `${versions}, memo FROM entries JOIN outlines USING (id) WHERE path IN :paths`
        : `${versions} FROM entries WHERE source = :source UNION ALL SELECT path, NULL, NULL, NULL, NULL, NULL FROM jobs
           WHERE source = :source AND task = 'read' AND state <> 'completed'`;
      const states = new Map<string, StoredState>();
      // A path that waits to be read counts as unversioned, whichever of its rows comes first.
      for (const row of await scope.all<StateRow>(query, { source, fingerprint, paths }))
        if (row.version === null || !states.has(row.path)) states.set(row.path, toState(row));
      return states;
    },

    busySources: (fingerprints, derived = false) =>
      scope.column(
        `SELECT source FROM (
           SELECT (SELECT source FROM jobs WHERE state IN ('pending', 'in_progress', 'retrying') AND fingerprint = value
             AND priority <= :lowest LIMIT 1) AS source
           FROM EACH :fingerprints wanted
         ) busy WHERE ${VISIBLE_JOB}`,
        { fingerprints, lowest: PRIORITIES.indexOf(derived ? 'LOW' : 'NORMAL') },
      ),

    leaseOwners: () => scope.column(`SELECT DISTINCT owner FROM jobs WHERE state = 'in_progress'`),

    async jobCounts() {
      const counts = { pending: 0, in_progress: 0, retrying: 0, completed: 0, failed: 0 };
      const rows = await scope.all<{ state: JobState; jobs: number }>(
        `SELECT state, count(*) AS jobs FROM jobs WHERE ${VISIBLE_JOB} AND NOT ${FAILED_REFRESH} GROUP BY state`,
      );
      for (const { state, jobs } of rows) counts[state] = jobs;
      return counts;
    },

    job: async (id) => (await jobs('id = :id', { id }))[0],

    openJob: async (task, path) =>
      (
        await jobs(`source = '${ANY_SOURCE}' AND task = :task AND path = :path AND state <> 'completed'`, {
          task,
          path,
        })
      )[0],

    failedReads: (limit) => jobs(`state = 'failed' AND task = 'read' ORDER BY path LIMIT :limit`, { limit }),

    async changes({ afterSeq = 0, beforeSeq = Number.MAX_SAFE_INTEGER, from = 0, pathPrefix = '', path }, limit) {
      // Only tables and tools have an index.
      const ofPath = `path = :path ${isDocumentName(path ?? '') ? '' : `AND kind <> 'document'`}`;
      const rows = await scope.all<ChangeRow>(
        `SELECT seq, at, path, kind, change, details FROM changes e
         WHERE seq > :afterSeq AND seq < :beforeSeq AND at >= :from AND ${VISIBLE}
           AND ${path ? ofPath : UNDER_PREFIX} ORDER BY seq DESC LIMIT :limit`,
        { afterSeq, beforeSeq, from, prefix: pathPrefix, path, limit },
      );
      return rows.map((row) => ({ ...row, at: new Date(row.at).toISOString(), details: JSON.parse(row.details) }));
    },

    auditLog: auditLog(scope),

    lastSeq: async () => (await scope.value<number>('SELECT max(seq) FROM changes')) ?? 0,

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

function toJobRecord({ priority, error, ...row }: JobRow): JobRecord {
  return { ...row, priority: PRIORITIES[priority] ?? 'NORMAL', error: error ?? undefined };
}

function toState({ version, row_count, profiled_at, profiled_rows, profiled_version, memo }: StateRow): StoredState {
  const profiled =
    profiled_at === null
      ? undefined
      : { at: profiled_at, rows: profiled_rows ?? undefined, dataVersion: profiled_version ?? undefined };
  return { version: version ?? undefined, rows: row_count ?? undefined, memo: memo ?? undefined, profiled };
}
