import type { EntryFilter } from '../../adapters/store/filter.js';
import type { Vector, VectorReader } from '../../adapters/store/vectors.js';
import { PinaxError } from '../../model/errors.js';
import type { Kind } from '../../model/kinds.js';
import type { EmbeddingModel } from './model.js';

/** Models differ in how near they put unrelated texts. These words have little to do with anything, and so measure it. */
const UNRELATED = ['violin', 'glacier', 'apology', 'enzyme', 'ladder', 'parliament', 'cinnamon'];
const NEAREST_ENTRIES = 200;
const NEAREST_WORDS = 5;
/** From this closeness on, a word can stand for another. */
const SYNONYMOUS = 0.4;
const MAX_WORDS = 24;
const MAX_CHARS = 2000;

export interface Near {
  /** 0 for as near as anything unrelated, and 1 for the same. */
  closeness: number;
  /** How much closer than the run of entries. */
  margin: number;
  passage: number;
}

/** What lies near a question. Entries are by path, nearest first. */
export interface Meaning {
  entries: Map<Kind, Map<string, Near>>;
  toolsByStep: Map<string, Near>[];
  /** For a word of the question: stems from names, with how far their closeness passes what is merely related. */
  synonyms: Map<string, Map<string, number>>;
}

export interface Asking {
  text: string;
  steps: string[];
  words: string[];
  kinds: Kind[];
}

export async function meaningOf(
  model: EmbeddingModel,
  reader: VectorReader,
  asking: Asking,
  filter: EntryFilter,
): Promise<Meaning> {
  const { kinds } = asking;
  const steps = kinds.includes('tool') && asking.steps.length > 1 ? asking.steps : [];
  const words = kinds.some((kind) => kind !== 'document')
    ? asking.words.filter((word) => /^\p{L}{3,}$/u.test(word)).slice(0, MAX_WORDS)
    : [];
  const texts = [...UNRELATED, asking.text, ...steps, ...words];
  const vectors = await model.embedAsked(texts.map((text) => text.slice(0, MAX_CHARS)));
  if (vectors.at(-1)?.length !== (await reader.vectorSize(model.id)))
    throw new PinaxError('no_model', 'Its vectors have changed their size. `pinax scan` embeds everything again.');
  const vectorOf = (text: string): Vector => vectors[texts.indexOf(text)] ?? new Int8Array();
  const scaleFor = (text: string): ((similarity: number) => number) => {
    const floor =
      UNRELATED.map((word) => cosine(vectorOf(word), vectorOf(text))).sort((a, b) => a - b)[UNRELATED.length >> 1] ?? 0;
    return (similarity) => (similarity - floor) / (1 - floor);
  };

  async function near(text: string, kind: Kind): Promise<Map<string, Near>> {
    const scale = scaleFor(text);
    const nearest = await reader.nearEntries(model.id, vectorOf(text), { ...filter, kinds: [kind] }, NEAREST_ENTRIES);
    const usual = Math.max(0, scale(nearest[NEAREST_ENTRIES - 1]?.similarity ?? 0));
    return new Map(
      nearest
        .map(({ path, similarity, passage }): [string, Near] => [
          path,
          { closeness: scale(similarity), margin: scale(similarity) - usual, passage },
        ])
        .filter(([, { margin }]) => margin > 0),
    );
  }

  const nearTerms = words.length > 0 ? await reader.nearTerms(model.id, words.map(vectorOf), NEAREST_WORDS) : [];
  const synonyms = words.map((word, at): [string, Map<string, number>] => {
    const scale = scaleFor(word);
    const terms = (nearTerms[at] ?? []).map(({ term, similarity }): [string, number] => [
      term,
      (scale(similarity) - SYNONYMOUS) / (1 - SYNONYMOUS),
    ]);
    return [word, new Map(terms.filter(([, excess]) => excess > 0))];
  });
  return {
    entries: new Map(await Promise.all(kinds.map(async (kind) => [kind, await near(asking.text, kind)] as const))),
    toolsByStep: await Promise.all(steps.map((step) => near(step, 'tool'))),
    synonyms: new Map(synonyms),
  };
}

function cosine(a: Vector, b: Vector): number {
  const dot = (x: Vector, y: Vector): number => x.reduce((total, value, at) => total + value * (y[at] ?? 0), 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}
