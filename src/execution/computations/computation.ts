// Attested Computations: pages that hold approved SQL with typed parameters. This file finds what a page runs and where,
// `parameters.ts` checks the caller's values, and `bind.ts` passes them to the engine as parameters.
import type { LinkReader, StoredEntry } from '../../adapters/store/reader.js';
import { isComputation } from '../../model/computation.js';
import { PinaxError } from '../../model/errors.js';
import { sourceOf } from '../../model/paths.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { suggest } from '../../support/nearest.js';
import { listed, shorten } from '../../support/wording.js';
import { describeParameters, type Parameter, parametersSchema } from './parameters.js';

/** A computation's SQL, its parameters, and the source on which it runs. */
export interface RunnableComputation {
  sql: string;
  parameters: Parameter[];
  source: ConfiguredSource;
}

/** Throws if the entry is no computation that one of these sources can run. */
export async function runnableComputation(
  entry: StoredEntry,
  sources: readonly ConfiguredSource[],
  reader: LinkReader,
): Promise<RunnableComputation> {
  const { path, metadata, document } = entry;
  const refusal = (cause: string, hint?: string): PinaxError =>
    new PinaxError('invalid_input', `${path} can't be run. ${cause}`, hint);
  if (!isComputation(entry) || !document?.computation)
    throw refusal(
      entry.parseErrors[0]?.message ?? 'Its `type` is not Attested Computation.',
      'Find one with `search --type "Attested Computation"`.',
    );
  const runtime = typeof metadata.runtime === 'string' ? metadata.runtime.trim().toLowerCase() : undefined;
  if (!runtime) throw refusal('It has no `runtime`.');
  const fitting = sources.filter(({ facts }) => facts?.engines.includes(runtime));
  if (fitting.length === 0) throw refusal(`Its runtime is ${shorten(runtime, 100)}, and no source speaks that SQL.`);
  if ('problem' in document.computation) throw refusal(document.computation.problem);
  const { data: parameters, error } = parametersSchema.safeParse(metadata.parameters ?? []);
  const [issue] = error?.issues ?? [];
  if (!parameters) throw refusal(`In \`${['parameters', ...(issue?.path ?? [])].join('.')}\`: ${issue?.message}.`);
  return { sql: document.computation.sql, parameters, source: await sourceFor(entry, fitting, reader) };
}

async function sourceFor(
  { path, metadata }: StoredEntry,
  fitting: ConfiguredSource[],
  reader: LinkReader,
): Promise<ConfiguredSource> {
  const names = fitting.map(({ name }) => name);
  if (typeof metadata.source === 'string') {
    const named = fitting.find(({ name }) => name === metadata.source);
    if (named) return named;
    throw new PinaxError(
      'not_found',
      `${path} names the source "${shorten(metadata.source, 100)}", and there is no such source with its runtime.`,
      suggest(metadata.source, names),
    );
  }
  const read = (await reader.linksFrom([path])).flatMap(({ relation, target }) =>
    relation === 'reads' ? sourceOf(target) : [],
  );
  const [only, second] = fitting.length > 1 ? fitting.filter(({ name }) => read.includes(name)) : fitting;
  if (only && !second) return only;
  throw new PinaxError(
    'ambiguous',
    `The tables of ${path} don't tell where it runs.`,
    `Add \`source:\` to its front matter, with one of ${listed(names)}.`,
  );
}

/**
 * The parameters of a computation that is current and can be run, as text for a prompt. For any other entry,
 * `undefined`.
 */
export async function offeredParameters(
  entry: StoredEntry,
  sources: readonly ConfiguredSource[],
  reader: LinkReader,
): Promise<string | undefined> {
  if (!isComputation(entry) || entry.status === 'deprecated' || entry.isDrifted) return undefined;
  try {
    const { source, parameters } = await runnableComputation(entry, sources, reader);
    const links = await reader.linksFrom([entry.path]);
    // It may be about another database of the same engine.
    const isHere = links.some(({ relation, target }) => relation === 'reads' && sourceOf(target) === source.name);
    return source.isQueryable && (isHere || entry.metadata.source === source.name)
      ? describeParameters(parameters)
      : undefined;
  } catch (error) {
    if (error instanceof PinaxError) return undefined;
    throw error;
  }
}
