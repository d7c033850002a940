import type { z } from 'zod';
import type { DescriptionWriter } from '../adapters/store/descriptions.js';
import type { CatalogReader } from '../adapters/store/reader.js';
import type { Snapshot } from '../adapters/store/store.js';
import type { Sync } from '../catalog/sync/sync.js';
import type { AuditLog } from '../execution/audit/audit-log.js';
import type { ResultReader } from '../execution/queries/queries.js';
import type { Request } from '../execution/queries/request.js';
import type { ToolCall } from '../execution/tools/tools.js';
import type { Caller, Role } from '../model/caller.js';
import type { CallOptions, ToolResult } from '../model/tool.js';
import type { EmbeddingModel } from '../retrieval/embeddings/model.js';
import type { ConfiguredSource } from '../sources/source-type.js';
import type { OperationSettings } from './settings.js';

export interface OperationCallOptions extends CallOptions {
  /** Has the caller's own model reply, where it offers that. The same `key` must mean the same prompt. */
  borrowModel?(request: {
    key: string;
    prompt: string;
    maxTokens: number;
  }): Promise<{ text: string; model: string } | undefined>;
}

/** All that an operation can reach, limited to what its caller may see. */
export interface OperationContext extends Omit<OperationCallOptions, 'signal'> {
  /** One of them ends when the caller cancels, or the catalog closes. */
  endings: AbortSignal[];
  caller: Caller;
  config: OperationSettings;
  /** The named sources, or all of the caller's. Refuses a name that is not among them. */
  sources(named?: readonly string[]): readonly string[];
  /** With a question, it also shows the profiles' values that the question names. */
  reader(named?: readonly string[], question?: string): CatalogReader;
  /** For what takes many reads, and must not mix states of the catalog. */
  snapshot(named?: readonly string[]): Promise<Snapshot>;
  sync: Sync;
  audit: AuditLog;
  embeddings?: EmbeddingModel;
  /** Runs a statement as the caller, and stops it if the caller cancels. */
  query<Result>(request: Request, reading: ResultReader<Result>): Promise<Result>;
  /** Refuses what `query` would refuse, and runs nothing. */
  checkQuery(request: Request): Promise<void>;
  /** Runs a tool as the caller. Its progress goes to the caller. */
  callTool(call: ToolCall): Promise<ToolResult>;
  /** For the same caller, with only these of its sources and a signal of its own. */
  narrowed(sources: readonly string[], signal: AbortSignal): OperationContext;
  descriptions: DescriptionWriter;
}

/** The one definition from which a command, an MCP tool, a route, a library method and their reference are made. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  command: string;
  /** The least that its caller must have. Default: `read`. */
  role?: Role;
  /** Agents read this with every request, so it is short. */
  description: string;
  input: Input;
  /** The inputs that the CLI takes without a flag. */
  positional?: string[];
  /** Inputs that the command always gives, and has no flag for. */
  commandDefaults?: Record<string, unknown>;
  output: Output;
  /** MCP lists it only if there is such a source. */
  needs?(source: ConfiguredSource): boolean;
  needsModel?: boolean;
  /** Whether it takes long enough to tell how far it has come, and to be cancelled. */
  reportsProgress?: boolean;
  mayHaveEffects?(config: OperationSettings): boolean;
  /** Whether it changes the catalog. */
  writes?: boolean;
  /** Whether it hands on another server's result. */
  forwards?: boolean;
  /** `serve --tools core` lists only the operations that have this, with only these inputs. */
  coreInputs?: string[];
  run(context: OperationContext, input: z.output<Input>): Promise<z.output<Output>>;
  /** The result as compact text, for a person or a model. */
  render(result: z.output<Output>): string;
  /** Whether the command exits with status 1 after printing the result. */
  failed?(result: z.output<Output>): boolean;
  /** The result as JSON in pieces, where it has no bound. Such an operation is no MCP tool. */
  stream?(context: OperationContext, input: z.output<Input>): AsyncIterable<string>;
}

export function defineOperation<Input extends z.ZodObject, Output extends z.ZodObject>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}
