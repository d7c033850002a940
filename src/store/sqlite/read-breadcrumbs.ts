import type { BreadcrumbReader, BreadcrumbVersion, StoredBreadcrumb, ToolRequest } from '../breadcrumbs.js';
import { type Scope, withoutNulls } from './scope.js';

export const UNEXPIRED = "coalesce(expires_at > unixepoch('subsec') * 1000, true)";

export function breadcrumbReader(scope: Scope): BreadcrumbReader {
  const one = (column: string, value: string): StoredBreadcrumb | undefined =>
    scope
      .all<Omit<StoredBreadcrumb, 'tags'> & { tags: string }>(
        `SELECT id, version, title, tags, schema_name AS schemaName, extras, expires_at AS expiresAt, unique_key AS uniqueKey, context,
           created_at AS createdAt, created_by AS createdBy, updated_at AS updatedAt, updated_by AS updatedBy
         FROM breadcrumbs JOIN breadcrumb_versions USING (id, version) WHERE ${column} = :value AND ${UNEXPIRED}`,
        { value },
      )
      .map((row) => ({ ...withoutNulls(row), tags: JSON.parse(row.tags) }))[0];

  return {
    catalogId: async () => scope.column<string>('SELECT id FROM catalog')[0] ?? '',
    breadcrumb: async (id) => one('id', id),
    breadcrumbWithKey: async (key) => one('unique_key', key),

    breadcrumbIds: async ({ tag, schemaName }, offset, limit) =>
      scope.column(
        `SELECT id FROM ${tag === undefined ? 'breadcrumbs WHERE true' : 'breadcrumb_tags CROSS JOIN breadcrumbs USING (id) WHERE tag = :tag'}
         ${schemaName === undefined ? '' : 'AND schema_name = :schemaName'} AND ${UNEXPIRED} ORDER BY turn DESC LIMIT :limit OFFSET :offset`,
        { tag, schemaName, offset, limit },
      ),

    breadcrumbVersions: async (id, offset, limit) =>
      scope.column(
        `SELECT v.version FROM breadcrumbs JOIN breadcrumb_versions v USING (id) WHERE id = :id AND ${UNEXPIRED}
         ORDER BY v.version DESC LIMIT :limit OFFSET :offset`,
        { id, offset, limit },
      ),

    breadcrumbVersion: async (id, version) =>
      scope.all<BreadcrumbVersion>(
        `SELECT v.version, context, updated_at AS updatedAt, updated_by AS updatedBy
         FROM breadcrumbs JOIN breadcrumb_versions v USING (id) WHERE id = :id AND v.version = :version AND ${UNEXPIRED}`,
        { id, version },
      )[0],

    openRequests: async () =>
      scope
        .all<Omit<ToolRequest, 'payload'> & { isKnown: number }>(
          `SELECT id, source, created_at AS createdAt, owner, lease_until AS leaseUntil, source IN (SELECT name FROM sources) AS isKnown
           FROM tool_requests ORDER BY rowid`,
        )
        .map((row) => ({ ...withoutNulls(row), isKnown: row.isKnown === 1 })),

    requestPayload: async (id) => scope.column<string>('SELECT payload FROM tool_requests WHERE id = :id', { id })[0],
  };
}
