// Reads the index of tables and tools. A common word is in thousands of them, so all that does not depend on the question is
// kept in memory, and no statement reads more than it can in a few milliseconds.

import type { Kind } from '../../../model/kinds.js';
import { compareText, folderOf, leafOf } from '../../../model/paths.js';
import { addCounts } from '../../../model/terms/field-terms.js';
import { pause } from '../../../support/pause.js';
import { groupBy } from '../../../support/records.js';
import type { FieldIndexReader, FolderStatistics, Head, TermPostings } from '../field-index.js';
import type { EntryFilter } from '../filter.js';
import { FINDABLE, filterConditions, permitted, type ScopedReader, startsWith } from './scope.js';

const HEADS_AT_ONCE = 2000;
const POSTINGS_AT_ONCE = 40_000;

interface Heads {
  byId: Map<number, Head>;
  statistics: FolderStatistics[];
}

export function postingsReader(scope: ScopedReader): FieldIndexReader {
  const headsFor = (filter: EntryFilter): Promise<Heads> =>
    scope.cached('tables', ['heads', filter], () => readHeads(scope, filter));
  return {
    folderStatistics: async (filter) => (await headsFor(filter)).statistics,

    vocabulary: () => scope.cached('tables', ['vocabulary'], () => readVocabulary(scope)),

    async postings(terms, prefixes, filter) {
      const { byId } = await headsFor(filter);
      const postings = new Map<string, TermPostings>();
      const indexed = await scope.column<string>(
        `SELECT value FROM EACH :terms wanted WHERE EXISTS (SELECT 1 FROM postings WHERE term = value)
         UNION SELECT term FROM EACH :prefixes prefix CROSS JOIN postings ON ${startsWith('term', 'value')}`,
        { terms, prefixes },
      );
      const step = Math.ceil(POSTINGS_AT_ONCE / (byId.size + 1));
      for (let from = 0; from < indexed.length; from += step) {
        // One text is far quicker to fetch than a row for each posting.
        const rows = await scope.all<{ term: string; numbers: string }>(
          `SELECT term, string_agg(id || ',' || counts, ',') AS numbers FROM postings WHERE term IN :terms GROUP BY term`,
          { terms: indexed.slice(from, from + step) },
        );
        for (const { term, numbers } of rows) postings.set(term, toPostings(JSON.parse(`[${numbers}]`), byId));
      }
      for (const [term, rows] of groupBy(await postingsOfPages(scope, terms, prefixes), ({ term }) => term)) {
        const added = toPostings(
          rows.flatMap(({ id, counts }) => [id, counts]),
          byId,
        );
        postings.set(term, together([postings.get(term) ?? { heads: [], counts: [] }, added]));
      }
      return new Map([...postings].filter(([, { heads }]) => heads.length > 0));
    },
  };
}

async function readHeads(scope: ScopedReader, filter: EntryFilter): Promise<Heads> {
  const { conditions, parameters } = filterConditions(filter);
  const byId = new Map<number, Head>();
  const folders = new Map<string, FolderStatistics>();
  for (let after = 0, isDone = false; !isDone; ) {
    const rows = await scope.all<{ id: number; path: string; kind: Kind; lengths: string }>(
      `SELECT heads.id, path, kind, name_length || ' ' || description_length || ' ' || parts_length || ' ' || notes_length AS lengths
       FROM heads CROSS JOIN entries e USING (id) WHERE heads.id > :after AND ${FINDABLE} ${conditions}
       ORDER BY heads.id LIMIT ${HEADS_AT_ONCE}`,
      { ...parameters, after },
    );
    for (const { id, path, kind, lengths: spaced } of rows) {
      const lengths = spaced.split(' ').map(Number);
      const key = `${folderOf(path)} ${kind}`;
      const sums = folders.get(key) ?? { kind, folder: folderOf(path), count: 0, lengths: [] };
      folders.set(key, sums);
      sums.count++;
      for (const [field, length] of lengths.entries()) sums.lengths[field] = (sums.lengths[field] ?? 0) + length;
      byId.set(id, { index: byId.size, path, kind: sums.kind, folder: sums.folder, leaf: leafOf(path), lengths });
      after = id;
    }
    isDone = rows.length < HEADS_AT_ONCE;
  }
  return { byId, statistics: [...folders].sort(([a], [b]) => compareText(a, b)).map(([, sums]) => sums) };
}

async function readVocabulary(scope: ScopedReader): Promise<Map<string, string>> {
  const vocabulary = new Map<string, string>();
  const bySource = await scope.column<string>(
    `SELECT string_agg(term || ' ' || word, ' ') FROM name_words WHERE source IN :sources GROUP BY source`,
  );
  for (const pairs of bySource) {
    await pause();
    const parts = pairs.split(' ');
    for (let at = 0; at < parts.length; at += 2) {
      const [term = '', word = ''] = [parts[at], parts[at + 1]];
      if (word > (vocabulary.get(term) ?? '')) vocabulary.set(term, word);
    }
  }
  return vocabulary;
}

/** The terms that pages, notes and curation add to tables. DISTINCT keeps a table from gaining by the mere number of its notes. */
function postingsOfPages(
  scope: ScopedReader,
  terms: string[],
  prefixes: string[],
): Promise<{ id: number; term: string; counts: number }[]> {
  const matching = (table: string, columns: string): string =>
    `SELECT id, ${columns} FROM ${table} WHERE term IN :terms UNION
     SELECT p.id, ${columns} FROM EACH :prefixes prefix CROSS JOIN ${table} p ON ${startsWith('term', 'value')}`;
  const ofTarget = `CROSS JOIN entries d USING (id) CROSS JOIN entries t ON t.path = target
    CROSS JOIN heads h ON h.family = t.family WHERE ${permitted('d')}`;
  return scope.all(
    `SELECT h.id, term, counts FROM (${matching('table_page_postings', 'term, counts')}) noted CROSS JOIN table_pages USING (id) ${ofTarget}
     UNION ALL SELECT DISTINCT h.id, term, counts FROM (${matching('annotation_postings', 'term, counts, target')}) added ${ofTarget}`,
    { terms, prefixes },
  );
}

/** `numbers` are ids and counts by turns. An entry that is not among the heads is left out. */
function toPostings(numbers: number[], byId: Heads['byId']): TermPostings {
  const postings: TermPostings = { heads: [], counts: [] };
  for (let at = 0; at < numbers.length; at += 2) {
    const head = byId.get(numbers[at] ?? 0);
    if (!head) continue;
    postings.heads.push(head);
    postings.counts.push(numbers[at + 1] ?? 0);
  }
  return postings;
}

/** An entry comes twice if the term is in its own texts and in a page about it. Its counts are then added. */
function together(lists: TermPostings[]): TermPostings {
  const sums = new Map<Head, number>();
  for (const { heads, counts } of lists)
    for (const [at, head] of heads.entries()) {
      const before = sums.get(head);
      sums.set(head, before === undefined ? (counts[at] ?? 0) : addCounts(before, counts[at] ?? 0));
    }
  return { heads: [...sums.keys()], counts: [...sums.values()] };
}
