import type { DocumentIndexReader } from '../reader.js';
import { filterConditions, type ScopedReader, SUMMARY_COLUMNS, type SummaryRow, toSummary, VISIBLE } from './scope.js';

const TERMS_PER_QUERY = 100;

export function documentIndexReader(scope: ScopedReader): DocumentIndexReader {
  const { dialect } = scope.sql;
  /** Returns a function that limits a query with an `id` column to the visible entries that meet the conditions. */
  async function visibilityFilter(conditions = ''): Promise<(query: string) => string> {
    if (conditions === '' && (await scope.isWholeCatalog())) return (query) => query;
    return (query) =>
      `SELECT found.* FROM (${query}) found CROSS JOIN entries e ON e.id = found.id WHERE ${VISIBLE} ${conditions}`;
  }

  return {
    async matchDocuments(query, filter, limit, alsoPaths = []) {
      const { conditions, parameters } = filterConditions(filter);
      const [visible, matches] = await Promise.all([visibilityFilter(conditions), dialect.matches(scope.sql, query)]);
      const rows = await scope.all<SummaryRow & { score: number; total: number }>(
        `WITH matches AS MATERIALIZED (${visible(matches.text)}),
           cut AS (SELECT min(score) AS lowest FROM (SELECT score FROM matches ORDER BY score DESC LIMIT :limit) top)
         SELECT ${SUMMARY_COLUMNS}, score, (SELECT count(*) FROM matches) AS total
         FROM (
           SELECT id, score FROM (
             SELECT id, score FROM matches WHERE score >= (SELECT lowest FROM cut)
             ORDER BY score DESC, (SELECT path FROM entries WHERE entries.id = matches.id) LIMIT :limit) best
           ${alsoPaths.length > 0 ? 'UNION SELECT id, score FROM matches WHERE id IN (SELECT id FROM entries WHERE path IN :alsoPaths)' : ''}
         ) chosen CROSS JOIN entries e USING (id) CROSS JOIN outlines o USING (id) ORDER BY score DESC, e.path`,
        { ...parameters, ...matches.parameters, limit, alsoPaths },
      );
      const found = rows.map((row) => ({ ...toSummary(row), score: row.score }));
      const also = found.slice(limit).filter(({ path }) => alsoPaths.includes(path));
      return { best: found.slice(0, limit), also, total: rows[0]?.total ?? 0 };
    },

    async unknownTerms(terms) {
      if (terms.length === 0) return [];
      const visible = await visibilityFilter();
      const unknown: string[] = [];
      for (let from = 0; from < terms.length; from += TERMS_PER_QUERY) {
        const batch = terms.slice(from, from + TERMS_PER_QUERY);
        const lookups = batch.map((term, at) => dialect.holders(term, `term${at}`));
        const unknownIndexes = await scope.column<number>(
          lookups.map(({ text }, at) => `SELECT ${at} WHERE NOT EXISTS (${visible(text)})`).join(' UNION ALL '),
          Object.assign({}, ...lookups.map(({ parameters }) => parameters)),
        );
        unknown.push(...batch.filter((_, at) => unknownIndexes.includes(at)));
      }
      return unknown;
    },
  };
}
