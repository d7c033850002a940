import { hashOf } from '../../../support/hash.js';
import type { DescriptionReader, GeneratedText } from '../descriptions.js';
import type { Sql } from './database.js';
import { kindHas } from './kind-condition.js';
import { type ScopedReader, VISIBLE } from './scope.js';
import { indexFamilies } from './write-heads.js';

const REPLACE_COLUMNS = 'hash = excluded.hash, model = excluded.model, at = excluded.at, text = excluded.text';

const IS_DESCRIBED_BY_PROJECT = `EXISTS (SELECT 1 FROM table_pages tp CROSS JOIN entries m ON m.id = tp.id
  WHERE tp.target = e.path AND m.family IS NOT NULL AND m.described)`;

function today(): string {
  return new Date().toISOString().slice(0, 10);
}

function overviewKey(sources: readonly string[]): string {
  return hashOf(sources.toSorted().join());
}

export function descriptionReader(scope: ScopedReader): DescriptionReader {
  return {
    undescribed: (limit, { model, since } = { model: '', since: 0 }) =>
      scope.column(
        `SELECT path FROM heads CROSS JOIN entries e USING (id) WHERE ${kindHas('hasRows')} AND NOT described AND ${VISIBLE}
           AND NOT EXISTS (SELECT 1 FROM table_pages WHERE table_pages.id = e.id) AND NOT ${IS_DESCRIBED_BY_PROJECT}
           AND NOT EXISTS (SELECT 1 FROM descriptions d WHERE d.path = e.path AND d.hash = e.hash
             AND (text <> '' OR (model = :model AND at > :since)))
           AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.source = e.source AND task = 'profile' AND j.path = e.path
             AND state <> 'completed' AND state <> 'failed') ORDER BY heads.id LIMIT :limit`,
        { limit, model, since },
      ),

    overview: () =>
      scope.one('SELECT text, model, hash, at FROM overviews WHERE key = :key', { key: overviewKey(scope.sources) }),

    modelCalls: async () =>
      (await scope.value<number>('SELECT calls FROM model_calls WHERE day = :day', { day: today() })) ?? 0,
  };
}

export async function takeModelCall(sql: Sql, most: number): Promise<boolean> {
  const day = today();
  await sql.run('DELETE FROM model_calls WHERE day < :day', { day });
  const changed = await sql.run(
    'INSERT INTO model_calls VALUES (:day, 1) ON CONFLICT (day) DO UPDATE SET calls = model_calls.calls + 1 WHERE model_calls.calls < :most',
    { day, most },
  );
  return changed > 0;
}

export async function putDescription(sql: Sql, path: string, { hash, model, at, text }: GeneratedText): Promise<void> {
  const [entry] = await sql.all<{ id: number; family: string; source: string }>(
    'SELECT id, family, source FROM entries WHERE path = :path AND hash = :hash',
    { path, hash },
  );
  if (!entry) return;
  await sql.insert(
    'descriptions',
    [{ path, hash, model, at, text }],
    `ON CONFLICT (path) DO UPDATE SET ${REPLACE_COLUMNS}`,
  );
  await indexFamilies(sql, new Map([[entry.family, entry.source]]));
  // Clearing the hash makes the table be embedded again, now with its description.
  await sql.run(`UPDATE embeddings SET hash = '' WHERE id = :id`, entry);
}

export async function putOverview(
  sql: Sql,
  sources: readonly string[],
  { hash, model, at, text }: GeneratedText,
): Promise<void> {
  const row = { key: overviewKey(sources), sources: JSON.stringify(sources), hash, model, at, text };
  await sql.insert('overviews', [row], `ON CONFLICT (key) DO UPDATE SET ${REPLACE_COLUMNS}`);
}

export async function dropDescriptions(sql: Sql, source: string): Promise<void> {
  await sql.run('DELETE FROM descriptions WHERE instr(path, :folder) = 1', { folder: `${source}/` });
  await sql.run('DELETE FROM overviews WHERE instr(sources, :quoted) > 0', { quoted: JSON.stringify(source) });
}
