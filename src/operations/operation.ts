import type { z } from 'zod';
import type { Config } from '../config/config.js';
import type { Caller } from '../core/caller.js';
import type { Kind } from '../core/entry.js';
import type { CatalogReader } from '../store/reader.js';
import type { Sync } from '../sync/sync.js';

/** All that an operation can reach, limited to what its caller may see. */
export interface Context {
  caller: Caller;
  config: Config;
  /** The named sources, or all of the caller's. Refuses a name that is not among them. */
  sources(named?: readonly string[]): readonly string[];
  reader(named?: readonly string[]): CatalogReader;
  sync: Sync;
}

/** The one definition from which a command, an MCP tool, a library method and their reference are made. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  command: string;
  /** Agents read this with every request, so it is short. */
  description: string;
  input: Input;
  /** The inputs that the CLI takes without a flag. */
  positional?: string[];
  /** Inputs that the command always gives, and has no flag for. */
  commandDefaults?: Record<string, unknown>;
  output: Output;
  /** MCP lists it only if a source holds this kind. */
  needs?: Kind;
  /** Whether it changes the catalog. */
  writes?: boolean;
  run(context: Context, input: z.output<Input>): Promise<z.output<Output>>;
  /** The result as compact text, for a person or a model. */
  render(result: z.output<Output>): string;
  /** Whether the command exits with status 1 after printing the result. */
  failed?(result: z.output<Output>): boolean;
  /** The result as JSON in pieces, where it has no bound. Such an operation is no MCP tool. */
  stream?(context: Context, input: z.output<Input>): AsyncIterable<string>;
}

export function defineOperation<Input extends z.ZodObject, Output extends z.ZodObject>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}
