import type { Field } from '../model/terms/field-terms.js';

/** For each field: how much a word counts in it, and how far a long one dilutes that. */
export const SHAPE_FIELDS: Record<Field, [weight: number, dilution: number]> = {
  name: [2.5, 0.75],
  description: [1, 0.75],
  parts: [1, 0.15],
  notes: [0.15, 0.3],
  values: [1, 0],
  place: [2.5, 0],
};

/** One set for every catalog. `npm run bench:retrieval -- --cross-validate` halves and doubles each. */
export const WEIGHTS = {
  /** How soon a repeated word stops adding. */
  saturation: 1.5,
  /** For a name all of whose words are asked for. */
  wholeName: 0.5,
  /** A word in another spelling: a slip, a beginning, a part of a run-together name. A looser one counts half of this. */
  spelling: 0.5,
  /** A number, or the verb of an order. */
  aside: 0.3,
  /** For a word that the question repeats. */
  repetition: 0.7,
  /** What the table's whole schema has of the question. */
  schema: 2,
  /** The best of the tables that it joins. */
  neighbour: 0.15,
  /** The words that only the tables it joins have. */
  completion: 0.4,
  /** How far a table that connects two hits rises toward the weaker of them. */
  joinPath: 0.9,
  /** How far the best tool for one step of a request rises toward the best for all of it. */
  step: 0.9,
  /** Closeness in meaning, against the score for words. */
  meaning: 12,
  /** The same for a document, as a multiple of the best score for words. */
  documentMeaning: 2,
  /** A word of like meaning. */
  synonym: 2,
};
