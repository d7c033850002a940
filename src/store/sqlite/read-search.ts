import type { Passage } from '../../core/entry.js';
import { FIELD_WEIGHTS } from '../../core/packed-entry.js';
import type { StoredNote } from '../mentions.js';
import type { SearchReader, TermQuery } from '../reader.js';
import {
  among,
  filterConditions,
  GENERATED,
  NOTES,
  type Scope,
  SUMMARY_COLUMNS,
  type SummaryRow,
  toSummary,
  VISIBLE,
} from './scope.js';

const BM25 = `-bm25(search, ${FIELD_WEIGHTS})`;
const MANY_DOCUMENTS = 2000;

/**
 * FTS5 gives no weight to a term that half the documents have, and in a small handbook that may be its very subject. This
 * exchanges each term's weight for one that stays above zero. It is slower, and among many documents it makes no difference.
 */
const TERM_BY_TERM = `WITH
  hits AS MATERIALIZED (
    SELECT terms.key AS term, search.rowid AS id, ${BM25} AS score FROM json_each(:terms) terms CROSS JOIN search
    WHERE search MATCH terms.value),
  rarities AS (SELECT term, (:documents - count(*) + 0.5) / (count(*) + 0.5) AS odds FROM hits GROUP BY term),
  scores AS (
    SELECT id, sum(score * ln(1 + odds) / max(ln(odds), 1e-6)) AS score FROM hits JOIN rarities USING (term)
    WHERE id IN (SELECT rowid FROM search WHERE search MATCH :match) GROUP BY id)`;

export function searchReader(scope: Scope): SearchReader {
  return {
    async candidates(query, filter, limit, alsoPaths = []) {
      const { conditions, parameters } = filterConditions(filter);
      const visible = (rows: string, id: string): string =>
        conditions === '' && scope.isWholeCatalog()
          ? `${rows} WHERE true`
          : `${rows} CROSS JOIN entries e ON e.id = ${id} WHERE ${VISIBLE} ${conditions}`;
      const [documents = 0] = scope.column<number>(
        `SELECT count(*) FROM (SELECT 1 FROM search_docsize LIMIT ${MANY_DOCUMENTS})`,
      );
      const matches =
        documents < MANY_DOCUMENTS
          ? `${TERM_BY_TERM} SELECT scores.* FROM ${visible('scores', 'scores.id')}`
          : `SELECT search.rowid AS id, ${BM25} AS score FROM ${visible('search', 'search.rowid')} AND search MATCH :match`;
      const rows = scope.all<SummaryRow & { score: number; total: number }>(
        `WITH matches AS MATERIALIZED (${matches}),
           cut AS (SELECT min(score) AS lowest FROM (SELECT score FROM matches ORDER BY score DESC LIMIT :limit))
         SELECT ${SUMMARY_COLUMNS}, score, (SELECT count(*) FROM matches) AS total
         FROM (
           SELECT * FROM (
             SELECT id, score FROM cut CROSS JOIN matches CROSS JOIN entries USING (id)
             WHERE score >= lowest ORDER BY score DESC, path LIMIT :limit)
           UNION SELECT id, score FROM matches WHERE :alsoPaths <> '[]' AND id IN (SELECT id FROM entries WHERE path ${among('alsoPaths')})
         ) CROSS JOIN entries e USING (id) CROSS JOIN outlines o USING (id) ORDER BY score DESC, e.path`,
        {
          ...parameters,
          match: matchExpression(query),
          terms: expressionsOf(query).flat(),
          documents,
          limit,
          alsoPaths,
        },
      );
      const found = rows.map((row) => ({ ...toSummary(row), score: row.score }));
      const also = found.slice(limit).filter(({ path }) => alsoPaths.includes(path));
      return { best: found.slice(0, limit), also, total: rows[0]?.total ?? 0 };
    },

    unknownTerms: async (terms) =>
      terms.filter(
        (term) =>
          scope.column('SELECT 1 FROM search WHERE search MATCH :match LIMIT 1', { match: quoted(term) }).length === 0,
      ),

    async passages(paths) {
      const rows = scope.all<{ path: string; passages: string; generated: string | null; notes: string }>(
        `SELECT path, passages, ${GENERATED} ->> 'text' AS generated, ${NOTES} AS notes FROM entries e JOIN texts USING (id)
         WHERE path ${among('paths')} AND ${VISIBLE}`,
        { paths },
      );
      return new Map(
        rows.map(({ path, passages, generated, notes }) => [
          path,
          [
            ...JSON.parse(passages),
            ...JSON.parse(notes).map(notePassage),
            ...(generated ? [{ heading: 'Model-written', text: generated }] : []),
          ],
        ]),
      );
    },
  };
}

function notePassage({ path, description, columns }: StoredNote): Passage {
  return {
    heading: path,
    text: [description ?? '', ...columns.map((column) => `${column.name}: ${column.description}`)].join(' '),
  };
}

function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

function expressionsOf({ terms, prefixes, phrases }: TermQuery): [required: string[], optional: string[]] {
  return [
    phrases.map((phrase) => quoted(phrase.join(' '))),
    [...terms.map(quoted), ...prefixes.map((prefix) => `${quoted(prefix)}*`)],
  ];
}

function matchExpression(query: TermQuery): string {
  const [required, optional] = expressionsOf(query);
  if (optional.length === 0) return required.join(' AND ');
  // FTS5 has no optional terms, but a group that also holds a required phrase always matches.
  return [...required, `(${[...required.slice(0, 1), ...optional].join(' OR ')})`].join(' AND ');
}
