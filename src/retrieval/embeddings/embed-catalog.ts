import type { CatalogReader } from '../../adapters/store/reader.js';
import type { EmbeddedEntry, VectorWriter } from '../../adapters/store/vectors.js';
import type { Kind } from '../../model/kinds.js';
import { hashOf } from '../../support/hash.js';
import { chunksOf } from './chunks.js';
import { BLANK, type EmbeddingModel } from './model.js';

/** A text comes back with a renamed file or another branch, and another process may still use a replaced model. */
const UNUSED_KEPT_MS = 7 * 86_400_000;
const ENTRIES_PER_TURN = 32;
const WORDS_PER_TURN = 256;

/** Embeds a little of what is due: tables and tools, then the words of their names, then documents. Returns how much. */
export async function embedSome(model: EmbeddingModel, reader: CatalogReader, writer: VectorWriter): Promise<number> {
  async function put(texts: Map<string, string>, entries: EmbeddedEntry[]): Promise<void> {
    const keys = await reader.unknownKeys(model.id, [...texts.keys()]);
    const vectors = await model.embed(keys.map((key) => texts.get(key) ?? ''));
    await writer.putVectors(model.id, new Map(vectors.map((vector, at) => [keys[at] ?? '', vector])), entries);
  }

  async function embedEntries(...kinds: Kind[]): Promise<number> {
    const paths = await reader.unembeddedEntries(model.id, kinds, ENTRIES_PER_TURN);
    const texts = new Map<string, string>();
    const entries: EmbeddedEntry[] = [];
    for (const path of paths) {
      const entry = await reader.entry(path);
      if (!entry) continue;
      const chunks = chunksOf(entry, (await reader.passages([path])).get(path) ?? []).map((chunk) => ({
        ...chunk,
        key: hashOf(chunk.text),
      }));
      for (const { key, text } of chunks) texts.set(key, text);
      entries.push({ path, hash: entry.hash, chunks });
      if (texts.size >= ENTRIES_PER_TURN) break;
    }
    if (entries.length > 0) await put(texts, entries);
    return entries.length;
  }

  async function embedWords(): Promise<number> {
    const words = await reader.unembeddedWords(model.id, WORDS_PER_TURN);
    if (words.length > 0) await put(new Map(words.map((word) => [word, word])), []);
    return words.length;
  }

  // An endpoint may have put another model under the same name.
  if (!model.configured.isLocal && !model.hasAnswered && (await reader.vectorSize(model.id)))
    await writer.putVectors(model.id, new Map((await model.embed([BLANK])).map((vector) => [BLANK, vector])), []);
  const done = (await embedEntries('table', 'tool')) || (await embedWords()) || (await embedEntries('document'));
  if (done === 0) await writer.pruneVectors(model.id, Date.now() - UNUSED_KEPT_MS);
  return done;
}
