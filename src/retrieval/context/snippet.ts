import type { Kind } from '../../model/kinds.js';

/** What the context can say of one entry. */
export interface Card {
  path: string;
  kind: Kind;
  /** From the shortest that is of use to the fullest. */
  texts: string[];
  /** Whether even the fullest leaves something out. */
  isCut?: boolean;
  /** The conditions on which it joins other tables, by their paths. */
  joins?: { target: string; text: string; isDeclared?: boolean }[];
}
