import type { Chat } from '../adapters/llm/chat.js';
import type { CatalogReader } from '../adapters/store/reader.js';
import type { Receipt } from '../execution/computations/receipt.js';
import type { ToolCall } from '../execution/tools/tools.js';
import type { Cell } from '../model/cells.js';
import type { ToolResult } from '../model/tool.js';
import type { Warning } from '../model/warnings.js';
import type { ContextRequest, ContextResult } from '../retrieval/context/context.js';
import type { ConfiguredSource } from '../sources/source-type.js';
import type { AskSettings } from './settings.js';

export interface Statement {
  sql: string;
  /** Without it, the tables decide. */
  source?: string;
}

export interface Rows {
  columns: { name: string; type: string }[];
  rows: Cell[][];
  truncated: boolean;
  warnings?: Warning[];
}

export interface Step {
  step: string;
  detail: string;
}

/** All that the graph can reach. Each is bound to the caller and the named sources, so no text can widen what may run. */
export interface AskDependencies {
  settings: AskSettings;
  chat: Chat;
  toolChat: Chat;
  /** Ends at the deadline, or when the caller cancels. */
  signal: AbortSignal;
  sources: readonly ConfiguredSource[];
  reader: CatalogReader;
  mayCall: boolean;
  context(request: Omit<ContextRequest, 'sources' | 'notice'>): Promise<ContextResult>;
  check(statement: Statement): Promise<void>;
  query(statement: Statement): Promise<Rows>;
  compute(path: string, values: Record<string, unknown>): Promise<Rows & { receipt: Receipt }>;
  callTool(call: ToolCall): Promise<ToolResult>;
  onStep(step: Step): void;
}
