import * as z from 'zod';
import type { StoredEntry } from '../adapters/store/reader.js';
import { lookUp, normalizePath } from '../catalog/lookup/paths.js';
import { tableShapeSchema } from '../model/entry.js';
import { PinaxError } from '../model/errors.js';
import { holdsKindWith, KINDS } from '../model/kinds.js';
import { pathOfNames, sourceOf } from '../model/paths.js';
import { profileSchema } from '../model/profile.js';
import { age, counted, lines } from '../support/wording.js';
import { generatedOf, generatedSchema, renderGenerated } from './generated.js';
import { pathInput } from './inputs.js';
import { notesOf, notesOutputs } from './notes.js';
import { defineOperation, type OperationContext } from './operation.js';
import { renderTable } from './render-table.js';
import { completenessNotice, sourceStates } from './source-states.js';
import { tableCurationOf, tableCurationSchema } from './table-curation.js';
import { databases } from './visible-sources.js';

const name = z.string().min(1).max(1024).optional();
const tableInputs = { path: pathInput.optional(), bucket_name: name, scope_name: name, collection_name: name };

/** Turns either way of naming a table (`path`, or bucket, scope and collection) into a path or the ending of one. */
function wantedPath({
  path,
  bucket_name,
  scope_name,
  collection_name,
}: z.output<z.ZodObject<typeof tableInputs>>): string {
  if (path !== undefined && collection_name === undefined) return normalizePath(path);
  if (path !== undefined || collection_name === undefined)
    throw new PinaxError('invalid_input', 'Give either `path` or `collection_name`.');
  const names = [bucket_name, scope_name, collection_name].filter((part) => part !== undefined);
  return pathOfNames('', ...names).slice(1);
}

/** Returns a `not_found` error in place of throwing it, because both operations go on without the table. */
async function findTable(context: OperationContext, wanted: string): Promise<StoredEntry | PinaxError> {
  const sources = databases(context);
  if (sources.length === 0) throw new PinaxError('not_found', 'No source is a database.', 'Add one with `pinax add`.');
  const reader = context.reader(sources);
  try {
    const entry = await reader.entry(await lookUp(reader, wanted));
    if (!entry) return new PinaxError('not_found', `"${wanted}" has just been deleted.`);
    // A source of tables may hold other kinds too.
    return KINDS[entry.kind].hasRows ? entry : new PinaxError('not_found', `${entry.path} is not a table.`);
  } catch (error) {
    if (error instanceof PinaxError && error.code === 'not_found') return error;
    throw error;
  }
}

export const getCollectionSchema = defineOperation({
  command: 'schema',
  needs: (source) => holdsKindWith(source, 'hasRows'),
  description: "A table's schema as last read, with its age and row estimate. Contacts no database.",
  positional: ['path'],
  input: z.strictObject(tableInputs),
  output: z.object({
    status: z.enum(['success', 'not_found']),
    path: z.string(),
    description: z.string().optional(),
    generated: generatedSchema.optional(),
    ...notesOutputs,
    ...tableCurationSchema.shape,
    schema: tableShapeSchema.omit({ indexes: true }).optional(),
    indexes: tableShapeSchema.shape.indexes.optional(),
    document_count: z.number().nullable().optional().describe("The engine's estimate; null if it has none"),
    readable: z.literal(false).optional().describe('The login may not read it'),
    profile: profileSchema.optional(),
    schema_hash: z.string().optional(),
    read_at: z.string().optional(),
    age_secs: z.number().optional().describe('Since it was last known to be current'),
    notice: z.string().optional(),
  }),

  async run(context, input) {
    const wanted = wantedPath(input);
    const entry = await findTable(context, wanted);
    if (entry instanceof PinaxError) {
      return {
        status: 'not_found' as const,
        path: wanted,
        notice: lines(entry.hint, await completenessNotice(context, databases(context))),
      };
    }
    const { indexes, ...schema } = tableShapeSchema.parse(entry.table);
    const source = [sourceOf(entry.path)];
    const [state] = await sourceStates(context, source);
    const sinceRead = Math.round((Date.now() - entry.readAt) / 1000);
    return {
      status: 'success' as const,
      path: entry.path,
      description: entry.description,
      generated: generatedOf(entry),
      ...notesOf(entry),
      ...(await tableCurationOf(context.reader(), entry)),
      schema,
      indexes,
      document_count: entry.rows ?? null,
      readable: entry.metadata.readable === false ? (false as const) : undefined,
      profile: entry.profile,
      schema_hash: entry.hash,
      read_at: new Date(entry.readAt).toISOString(),
      // A later survey that found the same version has confirmed the schema, so the age counts from that survey.
      age_secs: state?.state === 'current' ? Math.min(sinceRead, state.age_secs ?? sinceRead) : sinceRead,
      notice: await completenessNotice(context, source),
    };
  },

  render: ({
    status,
    path,
    description,
    generated,
    notes,
    more_notes,
    curation,
    joins,
    schema,
    indexes,
    readable,
    profile,
    document_count,
    age_secs = 0,
    notice,
  }) => {
    const rowCount = typeof document_count === 'number' ? `, about ${counted(document_count, 'row')}` : '';
    return lines(
      status === 'not_found' ? `The catalog has no table "${path}".` : `${path}${rowCount}, as of ${age(age_secs)} ago`,
      description,
      renderGenerated(generated),
      renderTable({ ...schema, indexes, metadata: { readable }, profile, notes, more_notes, curation, joins }),
      notice,
    );
  },

  failed: ({ status }) => status === 'not_found',
});

export const refreshCollectionSchema = defineOperation({
  command: 'refresh',
  role: 'admin',
  needs: (source) => holdsKindWith(source, 'hasRows'),
  description: "Read one table's schema again from its database, ahead of other work. It may be a new table.",
  positional: ['path'],
  writes: true,
  commandDefaults: { wait: true },
  input: z.strictObject({
    ...tableInputs,
    wait: z.boolean().optional().describe('Whether to return only when it is done'),
  }),
  output: z.object({
    status: z.enum(['queued', 'completed', 'failed']),
    path: z.string(),
    priority: z.literal('HIGH'),
    job: z.number().describe('To follow with `get_catalog_status`'),
    error: z.string().optional(),
  }),

  async run(context, input) {
    const wanted = wantedPath(input);
    const known = await findTable(context, wanted);
    const path = known instanceof PinaxError ? wanted : known.path;
    const source = sourceFor(path, databases(context));
    const job = await context.sync.refresh(source, path);
    const queued = { status: 'queued' as const, path, priority: 'HIGH' as const, job };
    if (!input.wait) return queued;
    const { state, error } = (await context.sync.finished(job)) ?? {};
    return state === 'failed'
      ? { ...queued, status: 'failed' as const, error }
      : { ...queued, status: 'completed' as const };
  },

  render: ({ status, path, job, error }) => `${path}: ${status}, job ${job}.${error ? ` ${error}` : ''}`,
  failed: ({ status }) => status === 'failed',
});

/**
 * The source of a table that may not be in the catalog yet: the one that its path starts with, or the only database.
 */
function sourceFor(path: string, sources: string[]): string {
  const [first = ''] = path.split(/[/.]/);
  if (first !== path && sources.includes(first)) return first;
  const [only] = sources;
  if (only && sources.length === 1) return only;
  throw new PinaxError(
    'ambiguous',
    `The catalog has no "${path}", so its database must be named.`,
    `Start the path with one of: ${sources.join(', ')}`,
  );
}
