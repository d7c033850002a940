import { groupBy } from '../../../support/records.js';
import type { EmbeddingJobReader, NearestEntry, VectorReader } from '../vectors.js';
import type { Sql } from './database.js';
import { FINDABLE, filterConditions, numbered, permitted, type ScopedReader, VISIBLE } from './scope.js';

/** Tables such as `events_202601` and `events_202602` form a family. Only one of them, its head, is embedded and searched. */
const IS_HEAD_OR_UNSHARDED = '(e.family IS NULL OR e.id IN (SELECT id FROM heads))';

/** How many vectors an index is asked for at first, and at most. */
const NEAREST_VECTORS = 1000;
const MAX_NEAREST_VECTORS = 10_000;
/** A second search asks for this many times the vectors that it seems to need. */
const SPARE_VECTORS = 2;

export async function vectorSize(sql: Sql, model: string): Promise<number | undefined> {
  return (await sql.column<number | null>('SELECT size FROM models WHERE model = :model', { model }))[0] ?? undefined;
}

export function vectorReader(scope: ScopedReader): VectorReader & EmbeddingJobReader {
  const { dialect } = scope.sql;
  const prepareIfHasVectors = async (model: string): Promise<boolean> => {
    if ((await vectorSize(scope.sql, model)) === undefined) return false;
    await dialect.prepareVectors(scope.sql, 'read');
    return true;
  };
  return {
    vectorSize: (model) => vectorSize(scope.sql, model),

    unembeddedEntries: (model, kinds, page) =>
      scope.column(
        `SELECT path FROM entries e WHERE path > :after AND +kind IN :kinds AND ${VISIBLE} AND ${IS_HEAD_OR_UNSHARDED}
           AND NOT EXISTS (SELECT 1 FROM embeddings WHERE id = e.id AND model = :model AND hash = e.hash) ORDER BY path LIMIT :limit`,
        { model, kinds, ...page },
      ),

    unembeddedWords: (model, page) =>
      scope.column(
        `SELECT DISTINCT word FROM name_words WHERE source IN :sources AND word > :after
           AND NOT EXISTS (SELECT 1 FROM vectors WHERE model = :model AND key = word) ORDER BY word LIMIT :limit`,
        { model, ...page },
      ),

    async unknownKeys(model, keys) {
      const known = new Set(
        await scope.column('SELECT key FROM vectors WHERE model = :model AND key IN :keys', { model, keys }),
      );
      return [...new Set(keys)].filter((key) => !known.has(key));
    },

    async nearestEntries(model, vector, filter, limit) {
      if (!(await prepareIfHasVectors(model))) return [];
      const { conditions, parameters } = filterConditions(filter);
      const similarity = dialect.similarity(':vector');
      const bound = { ...parameters, model, vector: dialect.vectorValue(vector), limit };
      const nearestAmong = (vectorIds?: number[]): Promise<NearestEntry[]> =>
        scope.all(
          `SELECT path, similarity, (
             SELECT passage FROM embeddings m CROSS JOIN vectors v ON v.id = vector_id
             WHERE m.id = near.id AND m.model = :model ORDER BY ${similarity} DESC, chunk LIMIT 1) AS passage
           FROM (
             SELECT e.id, path, max(${similarity}) AS similarity
             FROM entries e CROSS JOIN embeddings m USING (id) CROSS JOIN vectors v ON v.id = vector_id
             WHERE m.model = :model ${vectorIds ? 'AND vector_id IN :vectorIds' : ''}
               AND ${FINDABLE} AND ${IS_HEAD_OR_UNSHARDED} ${conditions}
             GROUP BY e.id ORDER BY similarity DESC, path LIMIT :limit) near
           ORDER BY similarity DESC, path`,
          { ...bound, vectorIds },
        );
      async function approximate(count: number): Promise<NearestEntry[] | undefined> {
        const candidates = await dialect.nearestVectors?.(scope.sql, model, vector, count);
        return candidates && nearestAmong(candidates);
      }
      let found = await approximate(NEAREST_VECTORS);
      if (found && found.length < limit) {
        // An entry may have many of the vectors. The entries that they gave tell how many it takes.
        const needed = Math.ceil((SPARE_VECTORS * NEAREST_VECTORS * limit) / found.length);
        if (needed <= MAX_NEAREST_VECTORS) found = await approximate(needed);
      }
      // The index knows nothing of kinds, filters and rights. If too few of its vectors pass them, all that pass are compared.
      const own = found?.length === limit ? found : await nearestAmong();
      // A project's table has the description that its live table lacks.
      const throughModels = await scope.all<NearestEntry>(
        `SELECT e.path, max(${similarity}) AS similarity, 0 AS passage
         FROM table_pages tp CROSS JOIN entries d ON d.id = tp.id CROSS JOIN entries e ON e.path = tp.target
         CROSS JOIN embeddings m ON m.id = d.id CROSS JOIN vectors v ON v.id = vector_id
         WHERE m.model = :model AND d.family IS NOT NULL AND ${permitted('d')}
           AND ${VISIBLE} AND ${IS_HEAD_OR_UNSHARDED} ${conditions}
         GROUP BY e.id ORDER BY similarity DESC, e.path LIMIT :limit`,
        bound,
      );
      const nearest = [...own, ...throughModels].sort((a, b) => b.similarity - a.similarity);
      return [...groupBy(nearest, ({ path }) => path).values()].flatMap((alike) => alike.slice(0, 1)).slice(0, limit);
    },

    async nearestTerms(model, vectors, limit) {
      if (vectors.length === 0 || !(await prepareIfHasVectors(model))) return vectors.map(() => []);
      const nearest = vectors.map(
        (_, at) => `SELECT * FROM (SELECT ${at} AS place, term, ${dialect.similarity(`:vector${at}`)} AS similarity
          FROM known ORDER BY 3 DESC, term LIMIT :limit) nearest`,
      );
      const rows = await scope.all<{ place: number; term: string; similarity: number }>(
        `WITH known AS MATERIALIZED (
           SELECT term, vector FROM (SELECT DISTINCT term, word FROM name_words WHERE source IN :sources) words
           CROSS JOIN vectors ON model = :model AND key = word)
         ${nearest.join(' UNION ALL ')} ORDER BY 1, 3 DESC, 2`,
        { model, limit, ...numbered('vector', vectors.map(dialect.vectorValue)) },
      );
      return vectors.map((_, at) => rows.flatMap(({ place, ...near }) => (place === at ? near : [])));
    },
  };
}
