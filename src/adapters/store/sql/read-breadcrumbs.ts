import type { BreadcrumbReader, BreadcrumbVersion, StoredBreadcrumb, ToolRequest } from '../breadcrumbs.js';
import { indexable } from './keys.js';
import { type ScopedReader, withoutNulls } from './scope.js';

export const UNEXPIRED = 'coalesce(expires_at > now_ms(), true)';

export function breadcrumbReader(scope: ScopedReader): BreadcrumbReader {
  const breadcrumbWhere = async (column: string, value: string): Promise<StoredBreadcrumb | undefined> => {
    const row = await scope.one<Omit<StoredBreadcrumb, 'tags'> & { tags: string }>(
      `SELECT id, version, title, tags, schema_name AS "schemaName", extras, expires_at AS "expiresAt", unique_key AS "uniqueKey", context,
         created_at AS "createdAt", created_by AS "createdBy", updated_at AS "updatedAt", updated_by AS "updatedBy"
       FROM breadcrumbs JOIN breadcrumb_versions USING (id, version) WHERE ${column} = :value AND ${UNEXPIRED}`,
      { value },
    );
    return row && { ...withoutNulls(row), tags: JSON.parse(row.tags) };
  };

  return {
    catalogId: async () => (await scope.value<string>('SELECT id FROM catalog')) ?? '',
    breadcrumb: (id) => breadcrumbWhere('id', id),
    breadcrumbWithKey: (key) => breadcrumbWhere('unique_key', key),

    breadcrumbIds: ({ tag, schemaName }, offset, limit) =>
      scope.column(
        `SELECT id FROM ${tag === undefined ? 'breadcrumbs WHERE true' : 'breadcrumb_tags CROSS JOIN breadcrumbs USING (id) WHERE tag = :tag'}
         ${schemaName === undefined ? '' : 'AND schema_name = :schemaName'} AND ${UNEXPIRED} ORDER BY turn DESC LIMIT :limit OFFSET :offset`,
        { tag: tag && indexable(tag), schemaName, offset, limit },
      ),

    breadcrumbVersions: (id, offset, limit) =>
      scope.column(
        `SELECT v.version FROM breadcrumbs JOIN breadcrumb_versions v USING (id) WHERE id = :id AND ${UNEXPIRED}
         ORDER BY v.version DESC LIMIT :limit OFFSET :offset`,
        { id, offset, limit },
      ),

    breadcrumbVersion: (id, version) =>
      scope.one<BreadcrumbVersion>(
        `SELECT v.version, context, updated_at AS "updatedAt", updated_by AS "updatedBy"
         FROM breadcrumbs JOIN breadcrumb_versions v USING (id) WHERE id = :id AND v.version = :version AND ${UNEXPIRED}`,
        { id, version },
      ),

    async openRequests() {
      const rows = await scope.all<Omit<ToolRequest, 'payload'> & { isKnown: number }>(
        `SELECT id, source, created_at AS "createdAt", owner, lease_until - now_ms() + :now AS "leaseUntil",
           source IN (SELECT name FROM sources) AS "isKnown"
         FROM tool_requests ORDER BY turn`,
        { now: Date.now() },
      );
      return rows.map((row) => ({ ...withoutNulls(row), isKnown: row.isKnown === 1 }));
    },

    requestPayload: (id) => scope.value('SELECT payload FROM tool_requests WHERE id = :id', { id }),
  };
}
