import type { EntryReader, PassageReader } from '../../adapters/store/reader.js';
import type { EmbeddedEntry, EmbeddingJobReader, VectorWriter } from '../../adapters/store/vectors.js';
import { KINDS, type Kind, kindSchema, kindsWith } from '../../model/kinds.js';
import { hashOf } from '../../support/hash.js';
import { chunksOf } from './chunks.js';
import { BLANK, type EmbeddingModel } from './model.js';

/** Unused vectors are kept this long. A text may come back with a renamed file or another branch, and another process may still use a replaced model. */
const UNUSED_KEPT_MS = 7 * 86_400_000;
const ENTRIES_PER_BATCH = 32;
const WORDS_PER_BATCH = 256;

/**
 * Embeds one batch, and returns its size. Zero means that nothing is left.
 * Tables and tools come first, then the words of their names, and then documents.
 */
export async function embedBatch(
  model: EmbeddingModel,
  reader: EmbeddingJobReader & Pick<EntryReader, 'entry'> & PassageReader,
  writer: VectorWriter,
): Promise<number> {
  async function embedAndStore(texts: Map<string, string>, entries: EmbeddedEntry[]): Promise<void> {
    const keys = await reader.unknownKeys(model.id, [...texts.keys()]);
    const vectors = await model.embed(keys.map((key) => texts.get(key) ?? ''));
    await writer.putVectors(model.id, new Map(vectors.map((vector, at) => [keys[at] ?? '', vector])), entries);
  }

  async function embedEntries(kinds: Kind[]): Promise<number> {
    const paths = await reader.unembeddedEntries(model.id, kinds, ENTRIES_PER_BATCH);
    const texts = new Map<string, string>();
    const entries: EmbeddedEntry[] = [];
    for (const path of paths) {
      const entry = await reader.entry(path);
      if (!entry) continue;
      const passages = (await reader.passages([path])).get(path) ?? [];
      const chunks = chunksOf(entry, passages).map((chunk) => ({ ...chunk, key: hashOf(chunk.text) }));
      for (const { key, text } of chunks) texts.set(key, text);
      entries.push({ path, hash: entry.hash, chunks });
      if (texts.size >= ENTRIES_PER_BATCH) break;
    }
    if (entries.length > 0) await embedAndStore(texts, entries);
    return entries.length;
  }

  async function embedWords(): Promise<number> {
    const words = await reader.unembeddedWords(model.id, WORDS_PER_BATCH);
    if (words.length > 0) await embedAndStore(new Map(words.map((word) => [word, word])), []);
    return words.length;
  }

  // An endpoint may have put another model under the same name. Storing one vector of a new size drops all the old ones.
  if (!model.configured.isLocal && !model.hasAnswered && (await reader.vectorSize(model.id))) {
    const vectors = await model.embed([BLANK]);
    await writer.putVectors(model.id, new Map(vectors.map((vector) => [BLANK, vector])), []);
  }
  const structured = kindSchema.options.filter((kind) => !KINDS[kind].isProse);
  const done = (await embedEntries(structured)) || (await embedWords()) || (await embedEntries(kindsWith('isProse')));
  if (done === 0) await writer.pruneVectors(model.id, Date.now() - UNUSED_KEPT_MS);
  return done;
}
