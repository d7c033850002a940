import type { BreadcrumbFields, BreadcrumbUpdate, NewBreadcrumb, WriteOutcome } from '../breadcrumbs.js';
import type { Sql, Transaction } from './database.js';
import { addEvents } from './events.js';
import { indexable } from './keys.js';
import { UNEXPIRED } from './read-breadcrumbs.js';

const PRUNED_AT_ONCE = 200;

export async function createBreadcrumb(sql: Transaction, breadcrumb: NewBreadcrumb): Promise<WriteOutcome> {
  const { id, by: caller, idempotencyKey: key, request } = breadcrumb;
  if (key !== undefined) {
    const [earlier] = await sql.column<string>(
      'SELECT id FROM idempotency_keys WHERE caller = :caller AND key = :key',
      { caller, key },
    );
    if (earlier) return { result: 'duplicate', id: earlier };
  }
  const outcome = await put(sql, breadcrumb, 1);
  if (outcome.result !== 'written') return outcome;
  if (key !== undefined) await sql.insert('idempotency_keys', [{ caller, key, id, at: Date.now() }]);
  if (request)
    await sql.insert('tool_requests', [
      { id, source: request.source, created_at: Date.now(), payload: request.payload },
    ]);
  return outcome;
}

export async function updateBreadcrumb(sql: Transaction, update: BreadcrumbUpdate): Promise<WriteOutcome> {
  const { id, version, versionsKept } = update;
  const outcome = (await checkVersion(sql, id, version)) ?? (await put(sql, update, version + 1));
  if (outcome.result === 'written' && versionsKept !== undefined)
    await sql.run('DELETE FROM breadcrumb_versions WHERE id = :id AND version <= :last', {
      id,
      last: version + 1 - versionsKept,
    });
  return outcome;
}

export async function deleteBreadcrumb(sql: Transaction, id: string, version?: number): Promise<WriteOutcome> {
  const refusal = await checkVersion(sql, id, version);
  if (refusal) return refusal;
  await sql.run('DELETE FROM tool_requests WHERE id = :id AND owner IS NULL', { id });
  await remove(sql, [id]);
  return { result: 'written' };
}

export async function pruneBreadcrumbs(sql: Transaction, schemaNames: string[], keptFrom: number): Promise<number> {
  await sql.run('DELETE FROM idempotency_keys WHERE at < :keptFrom', { keptFrom });
  const ids = await sql.column<string>(
    `SELECT id FROM breadcrumbs WHERE expires_at <= now_ms()
     UNION SELECT id FROM breadcrumbs WHERE schema_name IN :schemaNames AND created_at < :keptFrom LIMIT ${PRUNED_AT_ONCE}`,
    { schemaNames, keptFrom },
  );
  await remove(sql, ids);
  return ids.length;
}

export async function claimRequests(sql: Sql, ids: string[], owner: string, leaseMs: number): Promise<string[]> {
  await sql.run('UPDATE tool_requests SET lease_until = now_ms() + :leaseMs WHERE owner = :owner', { leaseMs, owner });
  return sql.column(
    'UPDATE tool_requests SET owner = :owner, lease_until = now_ms() + :leaseMs WHERE id IN :ids AND owner IS NULL RETURNING id',
    { ids, owner, leaseMs },
  );
}

export async function answerRequest(
  sql: Transaction,
  id: string,
  owner: string | undefined,
  response: NewBreadcrumb,
): Promise<void> {
  const deleted = await sql.run('DELETE FROM tool_requests WHERE id = :id AND owner IS NOT DISTINCT FROM :owner', {
    id,
    owner,
  });
  if (deleted > 0) await createBreadcrumb(sql, response);
}

/** Returns why a write must be refused, or nothing if the breadcrumb exists and has this version. */
async function checkVersion(sql: Sql, id: string, version?: number): Promise<WriteOutcome | undefined> {
  const [stored] = await sql.column<number>(`SELECT version FROM breadcrumbs WHERE id = :id AND ${UNEXPIRED}`, { id });
  if (stored === undefined) return { result: 'missing' };
  return version === undefined || version === stored ? undefined : { result: 'outdated' };
}

async function put(
  sql: Transaction,
  fields: BreadcrumbFields & { id: string; by: string },
  version: number,
): Promise<WriteOutcome> {
  const { id, by, title, tags, context, extras, schemaName = null, expiresAt, uniqueKey } = fields;
  const [keyHolder] = await sql.all<{ id: string; is_live: number }>(
    `SELECT id, ${UNEXPIRED} AS is_live FROM breadcrumbs WHERE unique_key = :uniqueKey AND id <> :id`,
    { uniqueKey, id },
  );
  if (keyHolder?.is_live) return { result: 'taken', id: keyHolder.id };
  if (keyHolder) await remove(sql, [keyHolder.id]);

  const now = Date.now();
  await sql.run(
    `INSERT INTO breadcrumbs (id, turn, version, title, tags, schema_name, extras, expires_at, unique_key, created_at, created_by)
     VALUES (:id, (SELECT coalesce(max(turn), 0) + 1 FROM breadcrumbs), :version, :title, :tags, :schemaName, :extras, :expiresAt, :uniqueKey, :now, :by)
     ON CONFLICT (id) DO UPDATE SET turn = excluded.turn, version = :version, title = :title, tags = :tags, schema_name = :schemaName,
       extras = :extras, expires_at = :expiresAt, unique_key = :uniqueKey`,
    { id, version, title, tags: JSON.stringify(tags), schemaName, extras, expiresAt, uniqueKey, now, by },
  );
  await sql.insert('breadcrumb_versions', [{ id, version, updated_at: now, updated_by: by, context }]);
  if (version > 1) await sql.run('DELETE FROM breadcrumb_tags WHERE id = :id', { id });
  await sql.insert(
    'breadcrumb_tags',
    tags.map((tag) => ({ tag: indexable(tag), id })),
    'ON CONFLICT DO NOTHING',
  );
  const data = {
    breadcrumb_id: id,
    version,
    tags,
    schema_name: schemaName,
    updated_at: new Date(now).toISOString(),
    updated_by: by,
  };
  await addEvents(sql, [{ type: 'breadcrumb.updated', source: '', data }]);
  return { result: 'written' };
}

async function remove(sql: Transaction, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const rows = await sql.all<{ tags: string }>(
    'DELETE FROM breadcrumbs WHERE id IN :ids RETURNING id AS breadcrumb_id, version, tags, schema_name',
    { ids },
  );
  for (const table of ['breadcrumb_versions', 'breadcrumb_tags'])
    await sql.run(`DELETE FROM ${table} WHERE id IN :ids`, { ids });
  await addEvents(
    sql,
    rows.map((row) => ({ type: 'breadcrumb.deleted', source: '', data: { ...row, tags: JSON.parse(row.tags) } })),
  );
}
