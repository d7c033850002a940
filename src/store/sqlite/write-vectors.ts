import type { EmbeddedEntry, Vector } from '../vectors.js';
import type { Connection } from './connection.js';

export function putVectors(
  sql: Connection,
  model: string,
  vectors: Map<string, Vector>,
  entries: EmbeddedEntry[],
): void {
  sql.run('INSERT OR REPLACE INTO models VALUES (?, ?)', model, Date.now());
  const [size] = sql.column<number>('SELECT length(vector) FROM vectors WHERE model = :model LIMIT 1', { model });
  if (size && [...vectors.values()].some(({ length }) => length !== size)) dropVectors(sql, model);
  for (const [key, vector] of vectors)
    sql.run('INSERT OR IGNORE INTO vectors (model, key, vector) VALUES (?, ?, ?)', model, key, vector);
  for (const { path, hash, chunks } of entries) {
    const [id] = sql.column<number>('SELECT id FROM entries WHERE path = :path AND hash = :hash', { path, hash });
    const vectorIds = chunks.flatMap(({ key }) =>
      sql.column<number>('SELECT id FROM vectors WHERE model = :model AND key = :key', { model, key }),
    );
    // Another process may have pruned a vector that was there to be used again.
    if (id === undefined || vectorIds.length < chunks.length) continue;
    sql.run('DELETE FROM embeddings WHERE id = ? AND model = ?', id, model);
    for (const [at, { passage }] of chunks.entries())
      sql.run('INSERT INTO embeddings VALUES (?, ?, ?, ?, ?, ?)', id, model, at, passage, vectorIds[at], hash);
  }
}

export function pruneVectors(sql: Connection, model: string, usedFrom: number): void {
  sql.run('INSERT OR REPLACE INTO models VALUES (?, ?)', model, Date.now());
  for (const unused of sql.column<string>('DELETE FROM models WHERE used_at < :usedFrom RETURNING model', { usedFrom }))
    dropVectors(sql, unused);
  sql.run(
    `UPDATE vectors SET unused_since = iif(unused_since IS NULL, ?, NULL) WHERE model = ?
       AND (unused_since IS NULL) = (id NOT IN (SELECT vector_id FROM embeddings) AND key NOT IN (SELECT word FROM name_words))`,
    Date.now(),
    model,
  );
  sql.run('DELETE FROM vectors WHERE model = ? AND unused_since < ?', model, usedFrom);
}

function dropVectors(sql: Connection, model: string): void {
  for (const table of ['embeddings', 'vectors']) sql.run(`DELETE FROM ${table} WHERE model = ?`, model);
}
