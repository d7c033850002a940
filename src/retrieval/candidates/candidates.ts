import type { EntryFilter } from '../../adapters/store/filter.js';
import type { CatalogReader, TermQuery } from '../../adapters/store/reader.js';
import { messageOf } from '../../model/errors.js';
import type { Kind } from '../../model/kinds.js';
import { wordsOf } from '../../model/terms/terms.js';
import type { EmbeddingModel } from '../embeddings/model.js';
import { type Meaning, meaningOf } from '../embeddings/similarity.js';
import { isAllQuoted, parseQuery } from '../question/keywords.js';
import { parseQuestion, type Question } from '../question/words.js';
import { rankDocuments } from './rank-documents.js';
import { rankTables } from './rank-tables.js';
import { rankTools } from './rank-tools.js';
import type { Ranked } from './ranking.js';
import { type Scored, scoreShapes, type TermVariant } from './bm25f.js';

/** The least closeness at which meaning alone finds something. */
const RELATED = 0.2;

export interface Index {
  reader: CatalogReader;
  model?: EmbeddingModel;
}

export interface KindRanking {
  kind: Kind;
  /** At least as many as were wanted, if there are. */
  ranked: Ranked[];
  total: number;
}

export interface Rankings {
  /** Those that found something. Their scores can't be compared. */
  kinds: KindRanking[];
  question: Question;
  query: TermQuery;
  readings: TermVariant[];
  meaning?: Meaning;
  /** Why the model gave no answer. */
  modelFault?: string;
}

/** Ranks documents, tables and tools, each in its own way. */
export async function rank(
  index: Index,
  text: string,
  filter: EntryFilter,
  { wanted, isQuestion = false }: { wanted: number; isQuestion?: boolean },
): Promise<Rankings> {
  const { reader } = index;
  const question = parseQuestion(text);
  const query = await parseQuery(text, reader, isQuestion);
  const wantsDocuments = !filter.kinds?.length || filter.kinds.includes('document');
  const populations = await reader.populations(filter);
  const kinds = [...new Set(populations.map(({ kind }) => kind)), ...(wantsDocuments ? (['document'] as const) : [])];
  const { meaning, modelFault } = await tryMeaning(index, question, kinds, filter);

  const found: KindRanking[] = [];
  if (wantsDocuments)
    found.push({
      kind: 'document',
      ...(await rankDocuments(reader, { text, query }, filter, wanted, meaning?.entries.get('document'))),
    });
  const shapes = populations.length > 0 ? await scoreShapes(reader, question, filter, populations, meaning) : undefined;
  // In a question, quotes mark a value, which no schema has.
  const isExact = isAllQuoted(text);
  const neighbours =
    isExact || wordsOf(text).length < 2 ? undefined : (paths: string[]) => reader.neighbours(paths, filter);
  for (const [kind, all] of shapes?.byKind ?? []) {
    const scored = isExact ? all.filter(hasEveryWord) : all;
    const ranked =
      kind === 'table' ? await rankTables(scored, populations, neighbours) : rankTools(scored, question, meaning);
    found.push({ kind, ranked, total: ranked.length });
  }
  return {
    kinds: found.filter(({ total }) => total > 0),
    question,
    query,
    readings: shapes?.readings ?? [],
    meaning,
    modelFault,
  };
}

function hasEveryWord({ worths }: Scored): boolean {
  return worths.every((worth) => worth > 0);
}

async function tryMeaning(
  { reader, model }: Index,
  { text, steps, words }: Question,
  kinds: Kind[],
  filter: EntryFilter,
): Promise<Pick<Rankings, 'meaning' | 'modelFault'>> {
  if (!model || words.length === 0 || isAllQuoted(text) || !(await reader.vectorSize(model.id))) return {};
  try {
    const meaning = await meaningOf(
      model,
      reader,
      { text, steps, kinds, words: words.map(({ word }) => word) },
      filter,
    );
    // Something is always nearest, however far.
    for (const [kind, near] of meaning.entries)
      if (![...near.values()].some(({ closeness }) => closeness >= RELATED)) meaning.entries.delete(kind);
    return { meaning };
  } catch (error) {
    return { modelFault: messageOf(error) };
  }
}
