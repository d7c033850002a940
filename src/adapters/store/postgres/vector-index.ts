// An HNSW index of each model's vectors. pgvector needs a fixed number of dimensions for it, so the index is on a cast, and
// covers only the rows of that model and size.
import { hashOf } from '../../../support/hash.js';
import type { Sql } from '../sql/database.js';
import type { Vector } from '../vectors.js';

/** Fewer vectors are compared one by one in little time, which misses none. */
const MIN_VECTORS = 20_000;
/** The most that pgvector indexes, and the most that one round of a search in its index returns. */
const MAX_DIMENSIONS = 4000;
export const MAX_NEAREST = 1000;

interface VectorIndex {
  name: string;
  /** Half precision holds the whole numbers of a quantized vector exactly. */
  type: string;
  rows: string;
}

function indexOf(model: string, size: number): VectorIndex {
  return {
    name: `vectors_near_${hashOf(model).replace(/\W/g, '').slice(0, 16).toLowerCase()}_${size}`,
    type: `halfvec(${size})`,
    rows: `model = '${model.replaceAll("'", "''")}' AND vector_dims(vector) = ${size}`,
  };
}

/** Builds the index once the model has enough vectors. It needs pgvector 0.7, and without it searches stay exact. */
export async function indexVectors(
  database: { sql: Sql; runLong(script: string): Promise<void> },
  model: string,
): Promise<void> {
  const [size] = await database.sql.column<number>(
    `SELECT size FROM models WHERE model = :model AND size <= ${MAX_DIMENSIONS} AND to_regtype('halfvec') IS NOT NULL`,
    { model },
  );
  if (size === undefined) return;
  const { name, type, rows } = indexOf(model, size);
  const [isDue] = await database.sql.column(
    `SELECT to_regclass(:name) IS NULL AND EXISTS (SELECT FROM vectors WHERE model = :model OFFSET ${MIN_VECTORS})`,
    { name, model },
  );
  if (!isDue) return;
  await database.runLong(
    `SET LOCAL maintenance_work_mem = '256MB';
     CREATE INDEX IF NOT EXISTS ${name} ON vectors USING hnsw ((vector::${type}) halfvec_cosine_ops) WHERE ${rows}`,
  );
}

export async function nearestVectors(
  sql: Sql,
  model: string,
  vector: Vector,
  count: number,
): Promise<number[] | undefined> {
  const { name, type, rows } = indexOf(model, vector.length);
  const [isIndexed] = await sql.column('SELECT to_regclass(:name) IS NOT NULL', { name });
  if (!isIndexed) return undefined;
  return sql.column(
    `SELECT id FROM vectors WHERE ${rows} ORDER BY vector::${type} <=> :vector::${type} LIMIT ${count}`,
    {
      vector: sql.dialect.vectorValue(vector),
    },
  );
}
