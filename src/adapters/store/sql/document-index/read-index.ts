import { indexStem } from '../../../../model/terms/index-stems.js';
import type { EntryFilter } from '../../filter.js';
import type { DocumentIndexReader, DocumentMatch, TermQuery } from '../../reader.js';
import { kindHas } from '../kind-condition.js';
import { filterConditions, type ScopedReader, SUMMARY_COLUMNS, type SummaryRow, toSummary, VISIBLE } from '../scope.js';
import { PostingCursor } from './blocks.js';
import { readPostings, surelyIndexed } from './postings.js';
import { bestOf, type Scores, scoreDocuments } from './scores.js';

/** Up to this many matches are checked against a filter one by one. For more, all that pass it are listed once, and kept. */
const FEW_MATCHES = 1000;

export function documentIndexReader(catalog: ScopedReader): DocumentIndexReader {
  return {
    matchDocuments: (query, filter, limit, alsoPaths = []) =>
      catalog.inSnapshot(async (scope) => {
        const { ids: all, byId } = await scoresFor(scope, stemmed(query));
        const ids = await passing(scope, all, filter);
        if (ids.length === 0) return { best: [], also: [], total: 0 };
        const others =
          alsoPaths.length > 0
            ? new Set(await scope.column<number>('SELECT id FROM entries WHERE path IN :alsoPaths', { alsoPaths }))
            : undefined;
        const best = await breakTies(scope, bestOf({ ids, byId }, limit), byId, limit);
        const also = others ? [...ids.filter((id) => others.has(id) && !best.includes(id))] : [];
        return {
          best: await matchesOf(scope, best, byId),
          also: await matchesOf(scope, also, byId),
          total: ids.length,
        };
      }),

    async unknownTerms(terms) {
      if (terms.length === 0) return [];
      const all = terms.map(indexStem);
      const known = new Set((await catalog.isWholeCatalog()) ? await surelyIndexed(catalog.sql, all) : []);
      const unsure = all.filter((stem) => !known.has(stem));
      if (unsure.length > 0) for (const stem of await visibleStems(catalog, unsure)) known.add(stem);
      return terms.filter((term) => !known.has(indexStem(term)));
    },
  };
}

function stemmed({ terms, prefixes, phrases, alternatives }: TermQuery): TermQuery {
  return {
    terms: terms.map(indexStem),
    prefixes: prefixes.map(indexStem),
    phrases: phrases.map((phrase) => phrase.map(indexStem)),
    alternatives: alternatives?.map((group) => group.map(({ term, weight }) => ({ term: indexStem(term), weight }))),
  };
}

async function scoresFor(scope: ScopedReader, query: TermQuery): Promise<Scores> {
  const { terms, phrases, prefixes, alternatives = [] } = query;
  const stems = new Set([...terms, ...phrases.flat(), ...alternatives.flat().map(({ term }) => term)]);
  const postings = await readPostings(scope.sql, [...stems], prefixes);
  return scoreDocuments(query, postings, (await scope.value<number>('SELECT max(id) FROM segment_documents')) ?? 0);
}

/** Those of the documents that the reader may see, and that pass the filter. */
async function passing(scope: ScopedReader, ids: Int32Array, filter: EntryFilter): Promise<Int32Array> {
  const { conditions, parameters } = filterConditions(filter);
  if (ids.length === 0 || (conditions === '' && (await scope.isWholeCatalog()))) return ids;
  const select = (among: string, more = {}): Promise<number[]> =>
    scope.column(`SELECT id FROM entries e WHERE ${among} AND ${VISIBLE} ${conditions}`, { ...parameters, ...more });
  if (ids.length <= FEW_MATCHES) return Int32Array.from(await select('id IN :ids', { ids: [...ids] }));
  const passes = await scope.cached('documents', ['passing', filter], async () => {
    const all = await select(kindHas('isProse'));
    const flags = new Uint8Array(all.reduce((last, id) => Math.max(last, id), 0) + 1);
    for (const id of all) flags[id] = 1;
    return flags;
  });
  return ids.filter((id) => passes[id] === 1);
}

/** Of those that tie for the last place, the first by path stay, so that every page of results sees the same order. */
async function breakTies(scope: ScopedReader, ids: number[], byId: Scores['byId'], limit: number): Promise<number[]> {
  if (ids.length <= limit) return ids;
  const firstTied = ids.findIndex((id) => byId[id] === byId[ids.at(-1) ?? 0]);
  const kept = await scope.column<number>('SELECT id FROM entries WHERE id IN :tied ORDER BY +path LIMIT :places', {
    tied: ids.slice(firstTied),
    places: limit - firstTied,
  });
  return [...ids.slice(0, firstTied), ...kept];
}

async function matchesOf(scope: ScopedReader, ids: number[], byId: Scores['byId']): Promise<DocumentMatch[]> {
  if (ids.length === 0) return [];
  const rows = await scope.all<SummaryRow & { id: number }>(
    `SELECT e.id, ${SUMMARY_COLUMNS} FROM entries e CROSS JOIN outlines o USING (id) WHERE e.id IN :ids ORDER BY +e.path`,
    { ids },
  );
  return rows.map((row) => ({ ...toSummary(row), score: byId[row.id] ?? 0 })).sort((a, b) => b.score - a.score);
}

/** Those of the stems that some document has which the reader may see. */
function visibleStems(catalog: ScopedReader, stems: string[]): Promise<string[]> {
  return catalog.inSnapshot(async (scope) => {
    const visible: string[] = [];
    for (const [stem, lists] of (await readPostings(scope.sql, stems)).lists) {
      const ids: number[] = [];
      for (const list of lists) for (const posting = new PostingCursor(list); posting.next(); ) ids.push(posting.id);
      if ((await passing(scope, Int32Array.from(ids), {})).length > 0) visible.push(stem);
    }
    return visible;
  });
}
