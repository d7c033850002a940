import type { Kind } from '../../core/entry.js';
import { addCounts } from '../../core/shape-terms.js';
import type { Family, ShapeMatch, ShapeReader } from '../shapes.js';
import { among, filterConditions, type Scope, VISIBLE } from './scope.js';

const LENGTHS = ['name_length', 'description_length', 'parts_length', 'notes_length'];

export function shapeReader(scope: Scope): ShapeReader {
  return {
    async populations(filter) {
      const { conditions, parameters } = filterConditions(filter);
      return scope
        .all<{ kind: Kind; folder: string; count: number; lengths: string }>(
          `SELECT kind, folder, count(*) AS count, json_array(${LENGTHS.map((length) => `sum(${length})`)}) AS lengths
           FROM heads CROSS JOIN entries e USING (id) WHERE ${VISIBLE} ${conditions} GROUP BY folder`,
          parameters,
        )
        .map((row) => ({ ...row, lengths: JSON.parse(row.lengths) }));
    },

    nameWords: async () =>
      new Map(
        scope
          .all<{ term: string; word: string }>(
            `SELECT term, max(word) AS word FROM name_words WHERE source ${among('sources')} GROUP BY term`,
          )
          .map(({ term, word }) => [term, word]),
      ),

    async shapeMatches(terms, prefixes, filter) {
      const { conditions, parameters } = filterConditions(filter);
      return scope
        .all<{ path: string; kind: Kind; lengths: string; counts: string }>(
          `WITH found AS (
             ${matching('postings')} UNION ALL
             SELECT h.id, term, counts FROM (${matching('note_postings')}) CROSS JOIN notes USING (id) CROSS JOIN entries d USING (id)
             CROSS JOIN entries t ON t.path = target CROSS JOIN heads h ON h.family = t.family WHERE +d.source ${among('permitted')}
           ), grouped AS (SELECT id, json_group_array(json_array(term, counts)) AS counts FROM found GROUP BY id)
           SELECT path, kind, json_array(${LENGTHS}) AS lengths, counts
           FROM grouped CROSS JOIN entries e USING (id) CROSS JOIN heads USING (id) WHERE ${VISIBLE} ${conditions}`,
          { ...parameters, terms, prefixes },
        )
        .map((row) => ({ ...row, lengths: JSON.parse(row.lengths), counts: merged(JSON.parse(row.counts)) }));
    },

    async neighbours(paths, filter) {
      const { conditions, parameters } = filterConditions(filter);
      const across = (near: string, far: string): string =>
        `SELECT t.path, e.path AS neighbour FROM entries t CROSS JOIN links l ON l.${near} = t.id
         CROSS JOIN entries e ON e.id = l.${far} CROSS JOIN heads h ON h.id = e.id
         WHERE t.path ${among('paths')} AND NOT l.is_derived AND e.kind = 'table' AND e.id <> t.id AND ${VISIBLE} ${conditions}`;
      return scope
        .all<{ path: string; neighbour: string }>(
          `${across('entry_id', 'target_id')} UNION ${across('target_id', 'entry_id')}`,
          { ...parameters, paths },
        )
        .map(({ path, neighbour }) => [path, neighbour]);
    },

    async families(paths) {
      const rows = scope.all<Family & { path: string }>(
        `SELECT e.path, head.path AS newest, shards AS count,
           (SELECT path FROM entries WHERE family = e.family ORDER BY length(path), path LIMIT 1) AS oldest
         FROM entries e CROSS JOIN heads h USING (family) CROSS JOIN entries head ON head.id = h.id
         WHERE e.path ${among('paths')} AND shards > 1 AND ${VISIBLE}`,
        { paths },
      );
      return new Map(rows.map(({ path, ...family }) => [path, family]));
    },
  };
}

function matching(postings: string): string {
  return `SELECT id, term, counts FROM ${postings} WHERE term ${among('terms')} UNION
    SELECT p.id, term, counts FROM json_each(:prefixes) CROSS JOIN ${postings} p ON term > value AND term < value || char(1114111)`;
}

function merged(counts: ShapeMatch['counts']): ShapeMatch['counts'] {
  const sums = new Map<string, number>();
  for (const [term, count] of counts) sums.set(term, sums.has(term) ? addCounts(sums.get(term) ?? 0, count) : count);
  return [...sums];
}
