import { hashOf } from '../core/hash.js';
import type { ConfiguredEmbedder, Embedder } from '../llm/embedder.js';
import type { Vector } from '../store/vectors.js';
import { ANY_SOURCE, type JobRequest } from '../store/writer.js';

const REMEMBERED_TEXTS = 5000;

/** An embedding model in use. It starts with the first text that it gets. */
export class EmbeddingModel {
  private readonly closing = new AbortController();
  private readonly remembered = new Map<string, Vector>();
  private opening?: Promise<Embedder>;

  constructor(readonly configured: ConfiguredEmbedder) {}

  get id(): string {
    return this.configured.id;
  }

  /** The job that embeds these sources. Only a process with the same sources and model takes it. */
  jobFor(sources: readonly string[]): JobRequest {
    const fingerprint = hashOf(JSON.stringify([this.id, sources.toSorted()])).slice(0, 16);
    return { source: ANY_SOURCE, task: 'embed', path: fingerprint, fingerprint, priority: 'LOW' };
  }

  /** In small batches, between which a question can pass. */
  async embed(texts: string[]): Promise<Vector[]> {
    const embedder = await this.open();
    const vectors: Vector[] = [];
    for (let at = 0; at < texts.length; at += embedder.batchSize)
      vectors.push(
        ...(await embedder.embed(texts.slice(at, at + embedder.batchSize), this.closing.signal)).map(quantize),
      );
    return vectors;
  }

  /** For a question and its words, most of which have been asked before. */
  async embedAsked(texts: string[]): Promise<Vector[]> {
    const known = new Map(texts.map((text) => [text, this.remembered.get(text)]));
    const fresh = [...known.keys()].filter((text) => !known.get(text));
    const vectors = fresh.length > 0 ? await (await this.open()).embed(fresh, this.closing.signal) : [];
    if (this.remembered.size > REMEMBERED_TEXTS) this.remembered.clear();
    for (const [at, vector] of vectors.map(quantize).entries())
      for (const memory of [known, this.remembered]) memory.set(fresh[at] ?? '', vector);
    return texts.map((text) => known.get(text) ?? new Int8Array());
  }

  async close(): Promise<void> {
    this.closing.abort();
    await (await this.opening?.catch(() => undefined))?.close();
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
