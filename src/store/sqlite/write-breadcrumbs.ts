import type { BreadcrumbFields, BreadcrumbUpdate, NewBreadcrumb, WriteOutcome } from '../breadcrumbs.js';
import type { Connection } from './connection.js';
import { addEvent } from './events.js';
import { UNEXPIRED } from './read-breadcrumbs.js';
import { among } from './scope.js';

const PRUNED_AT_ONCE = 200;

export function createBreadcrumb(sql: Connection, breadcrumb: NewBreadcrumb): WriteOutcome {
  const { id, by, idempotencyKey: key, request } = breadcrumb;
  const [first] =
    key === undefined
      ? []
      : sql.column<string>('SELECT id FROM idempotency_keys WHERE caller = :by AND key = :key', { by, key });
  if (first) return { result: 'duplicate', id: first };
  const outcome = put(sql, breadcrumb, 1);
  if (outcome.result !== 'written') return outcome;
  if (key !== undefined)
    sql.run('INSERT INTO idempotency_keys (caller, key, id, at) VALUES (?, ?, ?, ?)', by, key, id, Date.now());
  if (request)
    sql.run(
      'INSERT INTO tool_requests (id, source, created_at, payload) VALUES (?, ?, ?, ?)',
      id,
      request.source,
      Date.now(),
      request.payload,
    );
  return outcome;
}

export function updateBreadcrumb(sql: Connection, update: BreadcrumbUpdate): WriteOutcome {
  const { id, version, versionsKept } = update;
  const outcome = unlessAt(sql, id, version) ?? put(sql, update, version + 1);
  if (outcome.result === 'written' && versionsKept !== undefined)
    sql.run('DELETE FROM breadcrumb_versions WHERE id = ? AND version <= ?', id, version + 1 - versionsKept);
  return outcome;
}

export function deleteBreadcrumb(sql: Connection, id: string, version?: number): WriteOutcome {
  const refusal = unlessAt(sql, id, version);
  if (refusal) return refusal;
  sql.run('DELETE FROM tool_requests WHERE id = ? AND owner IS NULL', id);
  remove(sql, id);
  return { result: 'written' };
}

export function pruneBreadcrumbs(sql: Connection, schemaNames: string[], keptFrom: number): number {
  sql.run('DELETE FROM idempotency_keys WHERE at < ?', keptFrom);
  const ids = sql.column<string>(
    `SELECT id FROM breadcrumbs WHERE expires_at <= :now
     UNION SELECT id FROM breadcrumbs WHERE schema_name ${among('schemaNames')} AND created_at < :keptFrom LIMIT ${PRUNED_AT_ONCE}`,
    { now: Date.now(), schemaNames: JSON.stringify(schemaNames), keptFrom },
  );
  for (const id of ids) remove(sql, id);
  return ids.length;
}

export function claimRequests(sql: Connection, ids: string[], owner: string, leaseMs: number): string[] {
  const until = Date.now() + leaseMs;
  sql.run('UPDATE tool_requests SET lease_until = ? WHERE owner = ?', until, owner);
  return sql.column(
    `UPDATE tool_requests SET owner = :owner, lease_until = :until WHERE id ${among('ids')} AND owner IS NULL RETURNING id`,
    { ids: JSON.stringify(ids), owner, until },
  );
}

export function answerRequest(sql: Connection, id: string, owner: string | undefined, response: NewBreadcrumb): void {
  if (sql.run('DELETE FROM tool_requests WHERE id = ? AND owner IS ?', id, owner ?? null).changes > 0)
    createBreadcrumb(sql, response);
}

/** The refusal, unless the breadcrumb is there and has this version. */
function unlessAt(sql: Connection, id: string, version?: number): WriteOutcome | undefined {
  const [stored] = sql.column<number>(`SELECT version FROM breadcrumbs WHERE id = :id AND ${UNEXPIRED}`, { id });
  if (stored === undefined) return { result: 'missing' };
  return stored === (version ?? stored) ? undefined : { result: 'outdated' };
}

function put(sql: Connection, fields: BreadcrumbFields & { id: string; by: string }, version: number): WriteOutcome {
  const { id, by, title, tags, context, extras, schemaName = null, expiresAt = null, uniqueKey = null } = fields;
  const rival = sql.get<{ id: string; isLive: number }>(
    `SELECT id, ${UNEXPIRED} AS isLive FROM breadcrumbs WHERE unique_key = :uniqueKey AND id <> :id`,
    { uniqueKey, id },
  );
  if (rival?.isLive) return { result: 'taken', id: rival.id };
  if (rival) remove(sql, rival.id);

  const now = Date.now();
  sql.run(
    `INSERT INTO breadcrumbs (id, turn, version, title, tags, schema_name, extras, expires_at, unique_key, created_at, created_by)
     VALUES (:id, (SELECT coalesce(max(turn), 0) + 1 FROM breadcrumbs), :version, :title, :tags, :schemaName, :extras, :expiresAt, :uniqueKey, :now, :by)
     ON CONFLICT (id) DO UPDATE SET turn = excluded.turn, version = :version, title = :title, tags = :tags, schema_name = :schemaName,
       extras = :extras, expires_at = :expiresAt, unique_key = :uniqueKey`,
    { id, version, title, tags: JSON.stringify(tags), schemaName, extras, expiresAt, uniqueKey, now, by },
  );
  sql.run(
    'INSERT INTO breadcrumb_versions (id, version, updated_at, updated_by, context) VALUES (?, ?, ?, ?, ?)',
    id,
    version,
    now,
    by,
    context,
  );
  sql.run('DELETE FROM breadcrumb_tags WHERE id = ?', id);
  sql.run('INSERT INTO breadcrumb_tags (tag, id) SELECT DISTINCT value, ? FROM json_each(?)', id, JSON.stringify(tags));
  addEvent(sql, 'breadcrumb.updated', '', {
    breadcrumb_id: id,
    version,
    tags,
    schema_name: schemaName,
    updated_at: new Date(now).toISOString(),
    updated_by: by,
  });
  return { result: 'written' };
}

function remove(sql: Connection, id: string): void {
  const row = sql.get<{ version: number; tags: string; schema_name: string | null }>(
    'DELETE FROM breadcrumbs WHERE id = :id RETURNING version, tags, schema_name',
    { id },
  );
  for (const table of ['breadcrumb_versions', 'breadcrumb_tags']) sql.run(`DELETE FROM ${table} WHERE id = ?`, id);
  if (row) addEvent(sql, 'breadcrumb.deleted', '', { breadcrumb_id: id, ...row, tags: JSON.parse(row.tags) });
}
