import { FIELD_WEIGHTS } from '../../core/packed-entry.js';
import { valuePassages } from '../../core/profile.js';
import type { SearchReader, TermQuery } from '../reader.js';
import { among, filterConditions, type Scope, SUMMARY_COLUMNS, type SummaryRow, toSummary, VISIBLE } from './scope.js';

export function searchReader(scope: Scope): SearchReader {
  return {
    async candidates(query, filter, limit, alsoPaths = []) {
      const { conditions, parameters } = filterConditions(filter);
      const matching =
        conditions === '' && scope.isWholeCatalog()
          ? 'search WHERE search MATCH :match'
          : `search CROSS JOIN entries e ON e.id = search.rowid WHERE search MATCH :match AND ${VISIBLE} ${conditions}`;
      const rows = scope.all<SummaryRow & { score: number; total: number }>(
        `WITH matches AS MATERIALIZED (SELECT search.rowid AS id, -bm25(search, ${FIELD_WEIGHTS}) AS score FROM ${matching}),
           cut AS (SELECT min(score) AS lowest FROM (SELECT score FROM matches ORDER BY score DESC LIMIT :limit))
         SELECT ${SUMMARY_COLUMNS}, score, (SELECT count(*) FROM matches) AS total
         FROM (
           SELECT * FROM (
             SELECT id, score FROM cut CROSS JOIN matches CROSS JOIN entries USING (id)
             WHERE score >= lowest ORDER BY score DESC, path LIMIT :limit)
           UNION SELECT id, score FROM matches WHERE :alsoPaths <> '[]' AND id IN (SELECT id FROM entries WHERE path ${among('alsoPaths')})
         ) CROSS JOIN entries e USING (id) CROSS JOIN outlines o USING (id) ORDER BY score DESC, e.path`,
        { ...parameters, match: matchExpression(query), limit, alsoPaths },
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
      const rows = scope.all<{ path: string; passages: string; profile: string | null }>(
        `SELECT path, passages, profile FROM entries e JOIN texts USING (id) JOIN outlines USING (id)
         WHERE path ${among('paths')} AND ${VISIBLE}`,
        { paths },
      );
      return new Map(
        rows.map(({ path, passages, profile }) => [
          path,
          [...JSON.parse(passages), ...(profile ? valuePassages(JSON.parse(profile)) : [])],
        ]),
      );
    },
  };
}

function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

function matchExpression({ terms, prefixes, phrases }: TermQuery): string {
  const required = phrases.map((phrase) => quoted(phrase.join(' ')));
  const optional = [...terms.map(quoted), ...prefixes.map((prefix) => `${quoted(prefix)}*`)];
  if (optional.length === 0) return required.join(' AND ');
  // FTS5 has no optional terms, but a group that also holds a required phrase always matches.
  return [...required, `(${[...required.slice(0, 1), ...optional].join(' OR ')})`].join(' AND ');
}
