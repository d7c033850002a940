import type { NearEntry, VectorReader } from '../vectors.js';
import { among, filterConditions, type Scope, VISIBLE } from './scope.js';

const SIMILARITY = '1 - vec_distance_cosine(vec_int8(vector), vec_int8(:vector))';
const SEARCHED = '(e.family IS NULL OR e.id IN (SELECT id FROM heads))';
const WORDS = `(SELECT DISTINCT term, word FROM name_words WHERE source ${among('sources')})`;

export function vectorReader(scope: Scope): VectorReader {
  return {
    vectorSize: async (model) =>
      scope.column<number>('SELECT length(vector) FROM vectors WHERE model = :model LIMIT 1', { model })[0],

    unembeddedEntries: async (model, kinds, limit) =>
      scope.column(
        `SELECT path FROM entries e WHERE kind ${among('kinds')} AND ${VISIBLE} AND ${SEARCHED}
           AND NOT EXISTS (SELECT 1 FROM embeddings WHERE id = e.id AND model = :model AND hash = e.hash) LIMIT :limit`,
        { model, kinds, limit },
      ),

    unembeddedWords: async (model, limit) =>
      scope.column(
        `SELECT DISTINCT word FROM name_words WHERE source ${among('sources')}
           AND NOT EXISTS (SELECT 1 FROM vectors WHERE model = :model AND key = word) LIMIT :limit`,
        { model, limit },
      ),

    unknownKeys: async (model, keys) =>
      scope.column(
        `SELECT DISTINCT value FROM json_each(:keys) wanted
         WHERE NOT EXISTS (SELECT 1 FROM vectors v WHERE v.model = :model AND v.key = wanted.value)`,
        { model, keys },
      ),

    async nearEntries(model, vector, filter, limit) {
      await scope.loadVectorFunctions();
      const { conditions, parameters } = filterConditions(filter);
      // With `max`, SQLite takes the other columns from the row that has it.
      return scope.all<NearEntry>(
        `SELECT path, passage, max(${SIMILARITY}) AS similarity
         FROM entries e CROSS JOIN embeddings m USING (id) CROSS JOIN vectors v ON v.id = vector_id
         WHERE m.model = :model AND ${VISIBLE} AND ${SEARCHED} ${conditions}
         GROUP BY e.id ORDER BY similarity DESC, path LIMIT :limit`,
        { ...parameters, model, vector, limit },
      );
    },

    async nearTerms(model, vectors, limit) {
      await scope.loadVectorFunctions();
      const rows = scope.all<{ at: number; near: string }>(
        `WITH known AS MATERIALIZED (SELECT term, vector FROM ${WORDS} CROSS JOIN vectors ON model = :model AND key = word),
           asked AS MATERIALIZED (SELECT key AS at, unhex(value) AS wanted FROM json_each(:vectors))
         SELECT at, (
           SELECT json_group_array(json_object('term', term, 'similarity', similarity)) FROM (
             SELECT term, ${SIMILARITY.replace(':vector', 'wanted')} AS similarity FROM known ORDER BY 2 DESC LIMIT :limit)
         ) AS near FROM asked ORDER BY at`,
        { model, limit, vectors: vectors.map((vector) => Buffer.from(vector).toString('hex')) },
      );
      return rows.map(({ near }) => JSON.parse(near));
    },
  };
}
