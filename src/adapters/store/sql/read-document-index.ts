import type { Passage } from '../../../model/entry.js';
import type { StoredNote } from '../mentions.js';
import type { SearchReader } from '../reader.js';
import { generatedFor, notesFor } from './said-of-tables.js';
import { filterConditions, type ScopedReader, SUMMARY_COLUMNS, type SummaryRow, toSummary, VISIBLE } from './scope.js';

const TERMS_AT_ONCE = 100;

export function searchReader(scope: ScopedReader): SearchReader {
  const { dialect } = scope.sql;
  /** Returns what keeps, of a query with an `id`, the rows of visible entries that meet the conditions. */
  const narrowing = async (conditions = ''): Promise<(query: string) => string> =>
    conditions === '' && (await scope.isWholeCatalog())
      ? (query) => query
      : (query) =>
          `SELECT found.* FROM (${query}) found CROSS JOIN entries e ON e.id = found.id WHERE ${VISIBLE} ${conditions}`;

  return {
    async candidates(query, filter, limit, alsoPaths = []) {
      const { conditions, parameters } = filterConditions(filter);
      const [visible, matches] = await Promise.all([narrowing(conditions), dialect.matches(scope.sql, query)]);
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
      const visible = await narrowing();
      const unknown: string[] = [];
      for (let from = 0; from < terms.length; from += TERMS_AT_ONCE) {
        const some = terms.slice(from, from + TERMS_AT_ONCE);
        const holders = some.map((term, at) => dialect.holders(term, `term${at}`));
        const places = await scope.column<number>(
          holders.map(({ text }, at) => `SELECT ${at} WHERE NOT EXISTS (${visible(text)})`).join(' UNION ALL '),
          Object.assign({}, ...holders.map(({ parameters }) => parameters)),
        );
        unknown.push(...some.filter((_, at) => places.includes(at)));
      }
      return unknown;
    },

    async passages(paths) {
      const rows = await scope.all<{ path: string; kind: string; passages: string }>(
        `SELECT path, kind, passages FROM entries e JOIN texts USING (id) WHERE path IN :paths AND ${VISIBLE}`,
        { paths },
      );
      const [generated, notes] = await Promise.all([generatedFor(scope.sql, rows), notesFor(scope, rows)]);
      return new Map(
        rows.map(({ path, passages }) => {
          const text = generated.get(path)?.text;
          return [
            path,
            [
              ...JSON.parse(passages),
              ...(notes.get(path) ?? []).map(notePassage),
              ...(text ? [{ heading: 'Model-written', text }] : []),
            ],
          ];
        }),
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
