import type { InferredJoin } from '../../model/inferred-joins.js';
import type { LinkState } from '../../model/references.js';

export interface StoredLink {
  source: string;
  target: string;
  relation: string;
  state: LinkState;
  written: string;
  anchor?: string;
  line?: number;
  /** What a missing target was when it last resolved. */
  lastTarget?: string;
  /** It comes from a mention, and its anchor is a column's name. */
  isDerived: boolean;
  inference?: Omit<InferredJoin, 'source' | 'target'>;
}
