import { Annotation } from '@langchain/langgraph';
import type { Message } from '../adapters/llm/chat.js';
import type { Receipt } from '../execution/computations/receipt.js';
import type { ToolCall } from '../execution/tools/tools.js';
import type { Rows } from './dependencies.js';
import type { Placed } from './placing.js';

/** A reply that led nowhere, and what the model is told of it. */
export interface Attempt {
  text: string;
  sql?: string;
  problem: string;
  /** Why it failed, or which missing value explains that it found nothing. */
  cause?: string;
  isRepeat?: boolean;
  isRefused?: boolean;
  isProse?: boolean;
}

export interface ToolUse {
  path: string;
  arguments: Record<string, unknown>;
  text: string;
  is_error: boolean;
}

export type Status = 'answered' | 'no_results' | 'failed';

export interface State {
  question: string;
  /** The context as the model reads it, and the paths in it. */
  schema: string;
  tables: string[];
  documents: string[];
  /** Those of the documents that can be run, each as the model is told of it. */
  computations: { path: string; offer: string }[];
  receipt?: Receipt;
  /** Why the computation that the model chose gave nothing. */
  computationFault?: string;
  /** Whether the tables are shown only because there is no other database. */
  isGuess?: boolean;
  /** Those that fit the question, and then those of them that may be called. */
  tools: string[];
  calls: ToolCall[];
  toolUses: ToolUse[];
  /** The further rounds of tool calls. With `attempts`, they count against `max_attempts`. */
  toolRounds: number;
  attempts: Attempt[];
  /** The one that is on its way, or that gave `rows`. */
  statement?: Placed;
  rows?: Rows;
  /** The first statement that ran and found nothing. */
  empty?: { statement: Placed; rows: Rows };
  prompt?: Message[];
  /** Whether the prompt has room for only some of the rows. */
  hasSomeRows?: boolean;
  answer?: string;
  status?: Status;
  /** Why it failed. */
  reason?: string;
  /** Where the last node sends it, and what it tells of its work. */
  next: string;
  detail: string;
}

/** One channel holds all of it: a node returns what changes. */
export const GRAPH_STATE = Annotation.Root({
  state: Annotation<State, Partial<State>>({ reducer: (state, change) => ({ ...state, ...change }) }),
});

export function startOf(question: string): State {
  const lists = { tables: [], documents: [], computations: [], tools: [], calls: [], toolUses: [], attempts: [] };
  return { question, schema: '', ...lists, toolRounds: 0, next: '', detail: '' };
}
