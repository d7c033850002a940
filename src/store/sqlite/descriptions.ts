import type { DescriptionReader, Generated } from '../descriptions.js';
import type { Connection } from './connection.js';
import { type Scope, VISIBLE } from './scope.js';
import { indexFamilies } from './write-heads.js';

export function descriptionReader(scope: Scope): DescriptionReader {
  return {
    undescribed: async (limit, { model, since } = { model: '', since: 0 }) =>
      scope.column(
        `SELECT path FROM heads CROSS JOIN entries e USING (id) WHERE kind = 'table' AND NOT described AND ${VISIBLE}
           AND NOT EXISTS (SELECT 1 FROM descriptions d WHERE d.path = e.path AND d.hash = e.hash
             AND (text <> '' OR (model = :model AND at > :since)))
           AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.source = e.source AND task = 'profile' AND j.path = e.path
             AND state <> 'completed' AND state <> 'failed') LIMIT :limit`,
        { limit, model, since },
      ),

    overview: async () =>
      scope.all<Generated>('SELECT text, model, hash, at FROM overviews WHERE sources = :key', {
        key: scope.sources.toSorted(),
      })[0],

    modelCalls: async () => scope.column<number>('SELECT calls FROM model_calls WHERE day = date()')[0] ?? 0,
  };
}

export function takeModelCall(sql: Connection, most: number): boolean {
  sql.run('DELETE FROM model_calls WHERE day < date()');
  const { changes } = sql.run(
    'INSERT INTO model_calls VALUES (date(), 1) ON CONFLICT DO UPDATE SET calls = calls + 1 WHERE calls < ?',
    most,
  );
  return changes > 0;
}

export function putDescription(sql: Connection, path: string, { hash, model, at, text }: Generated): void {
  const entry = sql.get<{ id: number; family: string; source: string }>(
    'SELECT id, family, source FROM entries WHERE path = :path AND hash = :hash',
    { path, hash },
  );
  if (!entry) return;
  sql.run('INSERT OR REPLACE INTO descriptions VALUES (?, ?, ?, ?, ?)', path, hash, model, at, text);
  indexFamilies(sql, new Map([[entry.family, entry.source]]));
  // Its vectors are due again.
  sql.run(`UPDATE embeddings SET hash = '' WHERE id = ?`, entry.id);
}

export function putOverview(sql: Connection, sources: readonly string[], { hash, model, at, text }: Generated): void {
  sql.run(
    'INSERT OR REPLACE INTO overviews VALUES (?, ?, ?, ?, ?)',
    JSON.stringify(sources.toSorted()),
    hash,
    model,
    at,
    text,
  );
}
