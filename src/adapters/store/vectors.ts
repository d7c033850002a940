import type { Kind } from '../../model/kinds.js';
import type { EntryFilter } from './filter.js';

/** Only its direction counts. */
export type Vector = Int8Array;

export interface EmbeddedEntry {
  path: string;
  /** Of the entry as it was embedded. */
  hash: string;
  chunks: { key: string; passage: number }[];
}

export interface NearEntry {
  path: string;
  /** The cosine with its nearest chunk. */
  similarity: number;
  passage: number;
}

/** A vector's key is a word, or the hash of a longer text. */
export interface VectorReader {
  /** The dimensions of the model's vectors, if it has any here. */
  vectorSize(model: string): Promise<number | undefined>;
  /** The paths of documents and heads that the model has not seen as they are now. */
  unembeddedEntries(model: string, kinds: Kind[], limit: number): Promise<string[]>;
  unembeddedWords(model: string, limit: number): Promise<string[]>;
  unknownKeys(model: string, keys: string[]): Promise<string[]>;
  /** Nearest first. */
  nearEntries(model: string, vector: Vector, filter: EntryFilter, limit: number): Promise<NearEntry[]>;
  /** For each vector, the stems of the nearest words that names are made of. */
  nearTerms(model: string, vectors: Vector[], limit: number): Promise<{ term: string; similarity: number }[][]>;
}

export interface VectorWriter {
  /** Leaves out an entry that has changed meanwhile. Vectors of a new size replace all that the model had. */
  putVectors(model: string, vectors: Map<string, Vector>, entries: EmbeddedEntry[]): Promise<void>;
  /** Notes that the model is in use, and deletes the vectors and models that have not been since `usedFrom`. */
  pruneVectors(model: string, usedFrom: number): Promise<void>;
}
