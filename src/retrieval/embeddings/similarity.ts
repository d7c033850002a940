// Semantic search, which is optional. This file finds the entries and terms whose embeddings are near a question's.
// `embed-catalog.ts` computes the catalog's embeddings in the background, from the texts that `chunks.ts` makes.
import type { EntryFilter } from '../../adapters/store/filter.js';
import type { NearestEntry, Vector, VectorReader } from '../../adapters/store/vectors.js';
import { PinaxError } from '../../model/errors.js';
import { KINDS, type Kind } from '../../model/kinds.js';
import { memoize } from '../../support/records.js';
import type { Question } from '../question/question.js';
import type { EmbeddingModel } from './model.js';

/** Models differ in how similar they find unrelated texts. These words have little to do with anything, and give the baseline. */
const BASELINE_WORDS = ['violin', 'glacier', 'apology', 'enzyme', 'ladder', 'parliament', 'cinnamon'];
const NEAREST_ENTRIES = 200;
const NEAREST_TERMS = 5;
/** Some entry is always the nearest, however far it is. A kind counts only if one of its entries reaches this similarity. */
const MIN_SIMILARITY = 0.2;
/** Above this similarity, a term is taken as a synonym. */
const SYNONYM_SIMILARITY = 0.4;
const MAX_WORDS = 24;
const MAX_CHARS = 2000;

export interface SimilarEntry {
  /** The cosine, rescaled so that an unrelated text has 0 and the same text has 1. */
  similarity: number;
  /** How far the similarity exceeds that of an ordinary entry, which is taken to be the 200th nearest. */
  margin: number;
  /** The index of the entry's nearest passage. */
  passage: number;
}

export interface SemanticMatches {
  /** For each kind, the entries that are similar to the question. They are by path, nearest first. */
  entries: Map<Kind, Map<string, SimilarEntry>>;
  /** For each kind that can be called, the same for each step of the question. */
  entriesByStep: Map<Kind, Map<string, SimilarEntry>[]>;
  /** For a word of the question, the index terms that are its synonyms, each with a similarity from 0 to 1. */
  synonyms: Map<string, Map<string, number>>;
}

interface EmbeddedText {
  vector: Vector;
  /** The median cosine of this text with the baseline words. */
  baseline: number;
}

export async function semanticMatches(
  model: EmbeddingModel,
  reader: VectorReader,
  question: Question,
  kinds: Kind[],
  filter: EntryFilter,
): Promise<SemanticMatches> {
  const callableKinds = kinds.filter((kind) => KINDS[kind].isCallable);
  const steps = callableKinds.length > 0 && question.steps.length > 1 ? question.steps : [];
  const wantsSynonyms = kinds.some((kind) => !KINDS[kind].isProse);
  const words = wantsSynonyms ? plainWordsOf(question) : [];
  const embedded = await embedTexts(model, reader, [question.text, ...steps, ...words]);

  async function similarTo(text: string, kind: Kind): Promise<Map<string, SimilarEntry>> {
    const { vector, baseline } = embedded(text);
    const nearest = await reader.nearestEntries(model.id, vector, { ...filter, kinds: [kind] }, NEAREST_ENTRIES);
    return withMargins(nearest, baseline);
  }

  const vectors = words.map((word) => embedded(word).vector);
  const nearestTerms = words.length > 0 ? await reader.nearestTerms(model.id, vectors, NEAREST_TERMS) : [];
  const synonyms = new Map(words.map((word, at) => [word, synonymsAmong(nearestTerms[at] ?? [], embedded(word))]));

  const byKind = await Promise.all(kinds.map(async (kind) => [kind, await similarTo(question.text, kind)] as const));
  const entries = new Map(byKind.filter(([, similar]) => hasRelatedEntry(similar)));
  const entriesByStep: SemanticMatches['entriesByStep'] = new Map();
  for (const kind of callableKinds)
    entriesByStep.set(kind, await Promise.all(steps.map((step) => similarTo(step, kind))));
  return { entries, entriesByStep, synonyms };
}

/** The index of a page's passage that is nearest to the question. Only prose is embedded passage by passage. */
export function nearestPassage(
  semantic: SemanticMatches | undefined,
  { kind, path }: { kind: Kind; path: string },
): number | undefined {
  return KINDS[kind].isProse ? semantic?.entries.get(kind)?.get(path)?.passage : undefined;
}

function plainWordsOf({ words }: Question): string[] {
  return words
    .map(({ word }) => word)
    .filter((word) => /^\p{L}{3,}$/u.test(word))
    .slice(0, MAX_WORDS);
}

/** Embeds the texts together, and returns a function that looks one of them up. */
async function embedTexts(
  model: EmbeddingModel,
  reader: Pick<VectorReader, 'vectorSize'>,
  texts: string[],
): Promise<(text: string) => EmbeddedText> {
  const all = [...BASELINE_WORDS, ...texts];
  const vectors = await model.embedQuery(all.map((text) => text.slice(0, MAX_CHARS)));
  if (vectors.at(-1)?.length !== (await reader.vectorSize(model.id)))
    throw new PinaxError('no_model', 'Its vectors have changed their size. `pinax scan` embeds everything again.');
  const vectorOf = (text: string): Vector => vectors[all.indexOf(text)] ?? new Int8Array();
  return memoize((text: string) => {
    const vector = vectorOf(text);
    const cosines = BASELINE_WORDS.map((word) => cosine(vectorOf(word), vector)).sort((a, b) => a - b);
    return { vector, baseline: cosines[Math.floor(cosines.length / 2)] ?? 0 };
  });
}

function withMargins(nearest: NearestEntry[], baseline: number): Map<string, SimilarEntry> {
  const ordinary = Math.max(0, rescale(nearest[NEAREST_ENTRIES - 1]?.similarity ?? 0, baseline));
  const similar = new Map<string, SimilarEntry>();
  for (const { path, passage, similarity: raw } of nearest) {
    const similarity = rescale(raw, baseline);
    if (similarity > ordinary) similar.set(path, { similarity, margin: similarity - ordinary, passage });
  }
  return similar;
}

function hasRelatedEntry(similar: Map<string, SimilarEntry>): boolean {
  return [...similar.values()].some(({ similarity }) => similarity >= MIN_SIMILARITY);
}

function synonymsAmong(nearest: { term: string; similarity: number }[], word: EmbeddedText): Map<string, number> {
  const synonyms = new Map<string, number>();
  for (const { term, similarity } of nearest) {
    const excess = rescale(rescale(similarity, word.baseline), SYNONYM_SIMILARITY);
    if (excess > 0) synonyms.set(term, excess);
  }
  return synonyms;
}

/** Maps `zero` to 0, and leaves 1 at 1. */
function rescale(similarity: number, zero: number): number {
  return (similarity - zero) / (1 - zero);
}

function cosine(a: Vector, b: Vector): number {
  const dot = (x: Vector, y: Vector): number => x.reduce((total, value, at) => total + value * (y[at] ?? 0), 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}
