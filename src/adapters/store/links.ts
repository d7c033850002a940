import type { Stated } from '../../model/curation.js';
import type { InferredJoin } from '../../model/joins/inferred-join.js';
import type { LinkState } from '../../model/references.js';

export interface StoredLink {
  source: string;
  target: string;
  relation: string;
  state: LinkState;
  /** The target as the source spells it. */
  written: string;
  anchor?: string;
  line?: number;
  /** For a missing target: the path that the link last resolved to. */
  lastTarget?: string;
  /** Whether the link comes from a mention of a table or tool. Its anchor is then a column's name. */
  isDerived: boolean;
  /** For an inferred join: its columns, and the evidence for it. */
  inference?: Omit<InferredJoin, 'source' | 'target'>;
  /** For a join: the page that declares it, rejects it, or has it in a saved answer. */
  statedBy?: Stated;
  /** For a join that stays: the unverified page that rejects it. */
  disputedBy?: Stated;
}
