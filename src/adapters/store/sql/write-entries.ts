import { type ColumnChange, columnChanges } from '../../../model/column-changes.js';
import type { Column } from '../../../model/entry.js';
import type { Kind } from '../../../model/kinds.js';
import { KINDS, type Trait } from '../../../model/kinds.js';
import type { SearchFields } from '../../../model/packed-entry.js';
import { leafOf } from '../../../model/paths.js';
import type { Change, Outcome } from '../writer.js';
import type { Row, Sql } from './database.js';
import { indexDocuments } from './document-index/write-index.js';
import { addForeignWords, dropForeignWords } from './foreign-words.js';
import { markFamiliesChanged } from './joins/marks.js';
import { kindHas } from './kind-condition.js';
import { keepMemories } from './past-mentions.js';
import { enqueue } from './queue.js';
import { startGeneration } from './read-cache.js';
import { tagKey } from './scope.js';
import { indexFamilies } from './write-heads.js';
import { addLinks, addNames, dropLinks, dropLinksTo, markLinksDue } from './write-links.js';
import { dropMentions, markMentionsDue, putMentions } from './write-mentions.js';

type Read = Extract<Outcome, { result: 'read' }>;

export interface Edit {
  source: string;
  fingerprint: string;
  path: string;
  /** An edit without a read deletes the entry. */
  read?: Read;
}

interface ExistingEntry {
  id: number;
  path: string;
  kind: Kind;
  hash: string;
  fingerprint: string;
  family: string | null;
  /** Loaded only for a table, to tell which of its columns have changed. */
  shape: string | null;
}

type EditWithId = Edit & { id: number; existing?: ExistingEntry };
type Put = EditWithId & { read: Read };

/**
 * Applies the edits in a fixed number of statements, and returns the logged changes. No two edits may have the same
 * path.
 */
export async function writeEntries(sql: Sql, edits: Edit[]): Promise<Change[]> {
  if (edits.length === 0) return [];
  const withIds = await assignIds(sql, edits);
  const isSame = ({ read, existing, fingerprint }: EditWithId): boolean =>
    read !== undefined && existing?.hash === read.entry.hash && existing.fingerprint === fingerprint;
  await recordUnchanged(sql, withIds.filter(isSame).filter(isPut));

  // A changed entry is deleted and inserted again under the same id.
  const changed = withIds.filter((edit) => !isSame(edit));
  const puts = changed.filter(isPut);
  const former = changed.flatMap(({ existing }) => existing ?? []);
  const deletedIds = changed.flatMap(({ existing, read }) => (existing && !read ? existing.id : []));
  const withoutMentions = changed.flatMap(({ existing, read }) =>
    existing && !read?.entry.json.mentions ? existing.id : [],
  );
  await keepMemories(sql, withoutMentions);
  const { keys, lastTargets } = await deleteRows(
    sql,
    former.map(({ id }) => id),
  );
  await dropLinksTo(sql, deletedIds);
  if (deletedIds.length > 0) await sql.run('DELETE FROM embeddings WHERE id IN :deletedIds', { deletedIds });

  await sql.insert('entries', puts.map(entryRow));
  await sql.insert('outlines', puts.map(outlineRow));
  await sql.insert(
    'texts',
    puts.map(({ id, read: { entry } }) => ({ id, passages: entry.json.passages, body: entry.body })),
  );
  await addLinks(
    sql,
    puts.map(({ id, read }) => [id, JSON.parse(read.entry.json.references)]),
    lastTargets,
  );
  const newKeys = await addNames(
    sql,
    puts.map(({ id, path, read }) => ({ entryId: id, path, names: JSON.parse(read.entry.json.names) })),
  );
  await markLinksDue(sql, [...keys, ...newKeys]);

  await dropMentions(sql, withoutMentions);
  await putMentions(
    sql,
    puts.flatMap(({ id, path, read: { entry } }) =>
      entry.json.mentions ? { id, path, written: entry.json.mentions } : [],
    ),
  );
  // A path that could never be read has no kind. It may have been a table, so its mentions are resolved again too.
  const mentionable = changed.filter((edit) => kindOf(edit) === undefined || hasTrait(edit, 'hasSchema'));
  await markMentionsDue(
    sql,
    mentionable.map(({ path }) => path),
  );

  await enqueue(
    sql,
    withIds.flatMap(({ read }) => read?.followUp ?? []),
  );
  await markFamiliesChanged(sql, changed.filter((edit) => hasTrait(edit, 'hasRows')).flatMap(familiesOf));
  const changes = await logChanges(sql, changed);
  await updateSearchIndex(sql, changed);
  return changes;
}

function isPut(edit: EditWithId): edit is Put {
  return edit.read !== undefined;
}

function kindOf({ read, existing }: EditWithId): Kind | undefined {
  return read?.entry.kind ?? existing?.kind;
}

/** The family that the entry had, and the one that it has now. */
function familiesOf({ source, existing, read }: EditWithId): { family: string; source: string }[] {
  return [existing?.family, read?.entry.family].flatMap((family) => (family ? { family, source } : []));
}

function hasTrait(edit: EditWithId, trait: Trait): boolean {
  const kind = kindOf(edit);
  return kind !== undefined && KINDS[kind][trait];
}

/** Gives each edit the id that its entry has, or a new one. */
async function assignIds(sql: Sql, edits: Edit[]): Promise<EditWithId[]> {
  const rows = await sql.all<ExistingEntry>(
    `SELECT id, path, kind, hash, fingerprint, family, (SELECT shape FROM outlines o WHERE o.id = e.id AND ${kindHas('hasRows')}) AS shape
     FROM entries e WHERE path IN :paths`,
    { paths: edits.map(({ path }) => path) },
  );
  const byPath = new Map(rows.map((row) => [row.path, row]));
  let [lastId = 0] = await sql.column<number>('SELECT coalesce(max(id), 0) FROM entries');
  return edits.map((edit) => {
    const existing = byPath.get(edit.path);
    return { ...edit, existing, id: existing?.id ?? ++lastId };
  });
}

/** Records that these entries were read again and had not changed. */
async function recordUnchanged(sql: Sql, puts: Put[]): Promise<void> {
  await sql.update(
    'entries',
    puts.map(({ id, read }) => ({ id, version: read.version, row_count: read.rows, read_at: Date.now() })),
  );
  if (puts.some(({ read }) => read.rows !== undefined)) await startGeneration(sql, 'tables');
  await sql.update(
    'outlines',
    // A table's shape has counts that its hash leaves out.
    puts.flatMap(({ id, read: { memo, entry } }) =>
      memo || KINDS[entry.kind].hasRows ? { id, shape: entry.json.shape, memo } : [],
    ),
  );
}

async function deleteRows(
  sql: Sql,
  ids: number[],
): Promise<{ keys: string[]; lastTargets: Awaited<ReturnType<typeof dropLinks>> }> {
  if (ids.length === 0) return { keys: [], lastTargets: new Map() };
  for (const table of ['entries', 'outlines', 'texts']) await sql.run(`DELETE FROM ${table} WHERE id IN :ids`, { ids });
  return {
    keys: await sql.column('DELETE FROM names WHERE entry_id IN :ids RETURNING key', { ids }),
    lastTargets: await dropLinks(sql, ids),
  };
}

function entryRow({ id, source, fingerprint, path, read: { entry, version, rows, modifiedAt } }: Put): Row {
  return {
    id,
    source,
    kind: entry.kind,
    path,
    leaf: leafOf(path),
    family: entry.family,
    type: entry.type,
    tags: JSON.stringify(entry.tags),
    type_key: entry.type?.toLowerCase(),
    tag_keys: entry.tags.map(tagKey).join(''),
    status: entry.status,
    trust: entry.trust,
    stale_after: entry.staleAfter,
    parse_status: entry.parseStatus,
    described: entry.description ? 1 : 0,
    hash: entry.hash,
    fingerprint,
    version,
    row_count: rows,
    modified_at: modifiedAt,
    read_at: Date.now(),
  };
}

function outlineRow({ id, read: { entry, memo } }: Put): Row {
  const { parseErrors, anchors, metadata, shape } = entry.json;
  return {
    id,
    title: entry.title,
    description: entry.description,
    parse_errors: parseErrors,
    anchors,
    metadata,
    shape,
    memo,
  };
}

async function logChanges(sql: Sql, edits: EditWithId[]): Promise<Change[]> {
  const at = new Date();
  const [lastSeq = 0] = await sql.column<number>('SELECT coalesce(max(seq), 0) FROM changes');
  const rows: (Omit<Change, 'at'> & { source: string })[] = [];
  for (const edit of edits) {
    const { source, path } = edit;
    const kind = kindOf(edit);
    const change = changeOf(edit);
    if (kind && change)
      rows.push({ seq: lastSeq + rows.length + 1, source, path, kind, change, details: detailsOf(edit) });
  }
  await sql.insert(
    'changes',
    rows.map((row) => ({ ...row, at: at.getTime(), details: JSON.stringify(row.details) })),
  );
  return rows.map(({ source: _, ...change }) => ({ ...change, at: at.toISOString() }));
}

/** Returns nothing for an edit that the change log leaves out, such as a new way of reading the same content. */
function changeOf({ existing, read }: EditWithId): Change['change'] | undefined {
  if (!read) return existing && 'deleted';
  if (read.isRefinement || existing?.hash === read.entry.hash) return undefined;
  return existing ? 'modified' : 'added';
}

function detailsOf({ existing, read }: EditWithId): ColumnChange[] {
  const columnsOf = (shape: string): Column[] => JSON.parse(shape).table?.columns ?? [];
  return existing?.shape && read ? columnChanges(columnsOf(existing.shape), columnsOf(read.entry.json.shape)) : [];
}

async function updateSearchIndex(sql: Sql, edits: EditWithId[]): Promise<void> {
  const sourceOfFamily = new Map(edits.flatMap(familiesOf).map(({ family, source }) => [family, source]));
  const removedDocuments: number[] = [];
  const addedDocuments: [number, SearchFields][] = [];
  for (const { id, existing, read } of edits) {
    if (existing && KINDS[existing.kind].isProse) removedDocuments.push(existing.id);
    if (read?.entry.search) addedDocuments.push([id, read.entry.search]);
  }
  await dropForeignWords(sql, removedDocuments);
  await indexFamilies(sql, sourceOfFamily);
  await addForeignWords(
    sql,
    edits.map(({ id, source, read }) => ({ id, source, foreignWords: read?.entry.foreignWords })),
  );
  await indexDocuments(sql, removedDocuments, addedDocuments);
  if (removedDocuments.length + addedDocuments.length > 0) await startGeneration(sql, 'documents');
}
