import { type ConfiguredEmbedder, type Embedder, MAX_BATCH } from '../../adapters/llm/embedder.js';
import { TextRefused } from '../../adapters/llm/request.js';
import type { Vector } from '../../adapters/store/vectors.js';
import { PinaxError } from '../../model/errors.js';
import { unlessAborted } from '../../support/abort.js';
import { shorten } from '../../support/wording.js';

const REMEMBERED_TEXTS = 5000;
const QUESTION_MS = 10_000;
/** After that has passed in vain, questions go without the model for so long. */
const REST_MS = 30_000;
const START_CHARS = 200;
export const BLANK = '…';

/** An embedding model in use. It starts with the first text that it gets. */
export class EmbeddingModel {
  hasAnswered = false;
  private restingUntil = 0;
  private readonly closing = new AbortController();
  private readonly remembered = new Map<string, Vector>();
  private opening?: Promise<Embedder>;

  constructor(readonly configured: ConfiguredEmbedder) {}

  get id(): string {
    return this.configured.id;
  }

  /** In small batches, between which a question can pass. */
  async embed(texts: string[]): Promise<Vector[]> {
    const embedder = await this.open();
    const vectors: Vector[] = [];
    for (const batch of batchesOf(texts, embedder.batchSize))
      vectors.push(...(await this.embedTolerantly(embedder, batch)));
    this.hasAnswered ||= vectors.length > 0;
    return vectors;
  }

  /** For a question and its words, most of which have been asked before. Nobody waits long for it. */
  async embedAsked(texts: string[]): Promise<Vector[]> {
    const known = new Map(texts.map((text) => [text, this.remembered.get(text)]));
    const fresh = [...known.keys()].filter((text) => !known.get(text));
    const vectors = fresh.length > 0 ? await this.embedSoon(fresh) : [];
    if (this.remembered.size > REMEMBERED_TEXTS) this.remembered.clear();
    for (const [at, vector] of vectors.entries())
      for (const memory of [known, this.remembered]) memory.set(fresh[at] ?? '', vector);
    return texts.map((text) => known.get(text) ?? new Int8Array());
  }

  async close(): Promise<void> {
    this.closing.abort();
    await (await this.opening?.catch(() => undefined))?.close();
  }

  /** A text that the endpoint refuses must not hold up the rest. Its start stands for it, or else nothing of it. */
  private async embedTolerantly(embedder: Embedder, texts: string[]): Promise<Vector[]> {
    try {
      return (await embedder.embed(texts, this.closing.signal)).map(quantize);
    } catch (error) {
      const [text = ''] = texts;
      if (!(error instanceof TextRefused) || (texts.length === 1 && text === BLANK)) throw error;
      if (texts.length === 1)
        return this.embedTolerantly(embedder, [text.length > START_CHARS ? shorten(text, START_CHARS) : BLANK]);
      const vectors: Vector[] = [];
      for (const half of batchesOf(texts, Math.ceil(texts.length / 2)))
        vectors.push(...(await this.embedTolerantly(embedder, half)));
      return vectors;
    }
  }

  private async embedSoon(texts: string[]): Promise<Vector[]> {
    const silent = new PinaxError('timeout', `It did not answer within ${QUESTION_MS / 1000} s.`);
    if (Date.now() < this.restingUntil) throw silent;
    const signal = AbortSignal.timeout(QUESTION_MS);
    try {
      const embedder = await unlessAborted(this.open(), signal);
      return (await Promise.all(batchesOf(texts, MAX_BATCH).map((batch) => embedder.embed(batch, signal))))
        .flat()
        .map(quantize);
    } catch (error) {
      if (!signal.aborted) throw error;
      this.restingUntil = Date.now() + REST_MS;
      throw silent;
    }
  }

  private open(): Promise<Embedder> {
    this.closing.signal.throwIfAborted();
    this.opening ??= this.configured.open(this.closing.signal).catch((error) => {
      this.opening = undefined;
      throw error;
    });
    return this.opening;
  }
}

/** A byte for each dimension keeps the direction well enough, in a quarter of the space. */
function quantize(vector: ArrayLike<number>): Vector {
  const values = Array.from(vector);
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return Int8Array.from(values, (value) => Math.round((value / largest) * 127));
}

function batchesOf(texts: string[], size: number): string[][] {
  return Array.from({ length: Math.ceil(texts.length / size) }, (_, at) => texts.slice(at * size, (at + 1) * size));
}
