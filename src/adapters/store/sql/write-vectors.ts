import type { EmbeddedEntry, Vector } from '../vectors.js';
import type { Sql } from './database.js';
import { vectorSize } from './read-vectors.js';

export async function putVectors(
  sql: Sql,
  model: string,
  vectors: Map<string, Vector>,
  entries: EmbeddedEntry[],
): Promise<void> {
  await sql.dialect.prepareVectors(sql, 'write');
  const [first] = vectors.values();
  const storedSize = first && (await vectorSize(sql, model));
  // A model that now gives vectors of another size can't be compared with its old ones.
  if (first && first.length !== (storedSize ?? first.length)) await dropVectors(sql, model);
  await recordModelUse(sql, model, first?.length);
  await sql.insert(
    'vectors',
    Array.from(vectors, ([key, vector]) => ({ model, key, vector: sql.dialect.vectorValue(vector) })),
    'ON CONFLICT DO NOTHING',
  );

  const stored = await sql.all<{ id: number; path: string; hash: string }>(
    'SELECT id, path, hash FROM entries WHERE path IN :paths',
    {
      paths: entries.map(({ path }) => path),
    },
  );
  const known = await sql.all<{ id: number; key: string }>(
    'SELECT id, key FROM vectors WHERE model = :model AND key IN :keys',
    {
      model,
      keys: entries.flatMap(({ chunks }) => chunks.map(({ key }) => key)),
    },
  );
  const vectorIds = new Map(known.map(({ id, key }) => [key, id]));
  const current = entries.flatMap((entry) => {
    const row = stored.find(({ path, hash }) => path === entry.path && hash === entry.hash);
    // Another process may have pruned a vector that this entry was going to reuse.
    return row && entry.chunks.every(({ key }) => vectorIds.has(key)) ? { ...entry, id: row.id } : [];
  });
  await sql.run('DELETE FROM embeddings WHERE id IN :ids AND model = :model', {
    model,
    ids: current.map(({ id }) => id),
  });
  await sql.insert(
    'embeddings',
    current.flatMap(({ id, hash, chunks }) =>
      chunks.map(({ key, passage }, chunk) => ({ id, model, chunk, passage, vector_id: vectorIds.get(key), hash })),
    ),
  );
}

/**
 * Deletes the models and vectors that have been unused since before `usedFrom`, and marks the vectors that are unused
 * now.
 */
export async function pruneVectors(sql: Sql, model: string, usedFrom: number): Promise<void> {
  await recordModelUse(sql, model);
  const unusedModels = await sql.column<string>('DELETE FROM models WHERE used_at < :usedFrom RETURNING model', {
    usedFrom,
  });
  for (const unused of unusedModels) await dropVectors(sql, unused);
  const used = `SELECT vector_id FROM embeddings WHERE model = :model
    UNION SELECT id FROM vectors WHERE model = :model AND key IN (SELECT word FROM name_words)`;
  await sql.run(
    `UPDATE vectors SET unused_since = NULL WHERE model = :model AND unused_since IS NOT NULL AND id IN (${used})`,
    { model },
  );
  await sql.run(
    `UPDATE vectors SET unused_since = :now
     WHERE id IN (SELECT id FROM vectors WHERE model = :model AND unused_since IS NULL EXCEPT SELECT * FROM (${used}) used)`,
    { model, now: Date.now() },
  );
  await sql.run('DELETE FROM vectors WHERE model = :model AND unused_since < :usedFrom', { model, usedFrom });
}

async function recordModelUse(sql: Sql, model: string, size?: number): Promise<void> {
  await sql.insert(
    'models',
    [{ model, used_at: Date.now(), size }],
    'ON CONFLICT (model) DO UPDATE SET used_at = excluded.used_at, size = coalesce(excluded.size, models.size)',
  );
}

async function dropVectors(sql: Sql, model: string): Promise<void> {
  for (const table of ['embeddings', 'vectors']) await sql.run(`DELETE FROM ${table} WHERE model = :model`, { model });
}
