import type { Field } from '../model/terms/field-terms.js';

/** BM25F's parameters for each field: the field's weight, and `b`, the strength of its length normalization. */
export const FIELD_PARAMETERS: Record<Field, { weight: number; b: number }> = {
  name: { weight: 2.5, b: 0.75 },
  description: { weight: 1, b: 0.75 },
  parts: { weight: 1, b: 0.15 },
  notes: { weight: 0.15, b: 0.3 },
  values: { weight: 1, b: 0 },
  place: { weight: 2.5, b: 0 },
};

/** One set of weights serves every catalog. `npm run bench:retrieval -- --cross-validate` halves and doubles each. */
export const WEIGHTS = {
  /** BM25's `k1`. The lower it is, the sooner further occurrences of a term stop adding to the score. */
  k1: 1.5,
  /** The boost for an entry whose whole name is in the question. */
  wholeName: 0.5,
  /** The weight of a variant spelling: a typo, a prefix, or a part of a run-together name. A looser variant gets half of it. */
  spelling: 0.5,
  /** The weight of a number in the question, or of a leading imperative such as "list". */
  minorWord: 0.3,
  /** The boost for a word that the question repeats. */
  repetition: 0.7,
  /** How much a table gains from the words that its whole schema matches. */
  schema: 2,
  /** How much a table gains from the score of the best table that it joins. */
  neighbour: 0.15,
  /** How much a table gains from words that it lacks and the tables that it joins have. */
  neighbourWords: 0.4,
  /** How far a table on the join path between two hits rises toward the score of the weaker hit. */
  joinPath: 0.9,
  /** How far the best tool for one step of a request rises toward the best tool for the whole request. */
  step: 0.9,
  /** The weight of a table's or tool's embedding similarity, which is added to its BM25F score. */
  semantic: 12,
  /** The weight of a document's embedding similarity, as a multiple of the best BM25 score. */
  documentSemantic: 2,
  /** The weight of a synonym that embeddings have found. */
  synonym: 2,
};
