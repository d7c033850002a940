import { hash } from 'node:crypto';
import type * as z from 'zod';
import type { BreadcrumbVersion, StoredBreadcrumb } from '../../adapters/store/breadcrumbs.js';
import { withRawMember } from '../../support/json.js';
import type { contextViewSchema, fullViewSchema, listItemSchema } from './wire.js';

// The responses for a breadcrumb, each as JSON text. The context is inserted as it was written, so that no long number
// in it is rounded.

type Head<Schema extends z.ZodType> = Omit<z.output<Schema>, 'context'>;

const timeOf = (ms: number): string => new Date(ms).toISOString();
const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function listHead({ id, title, tags, schemaName, version, updatedAt }: StoredBreadcrumb): Head<typeof listItemSchema> {
  return { id, title, tags, schema_name: schemaName ?? null, version, updated_at: timeOf(updatedAt) };
}

function contextHead(stored: StoredBreadcrumb): Head<typeof contextViewSchema> {
  const { description = null, semantic_version = null, llm_hints = null } = JSON.parse(stored.extras);
  return { ...listHead(stored), description, semantic_version, llm_hints };
}

export function listItem(stored: StoredBreadcrumb): string {
  return JSON.stringify(listHead(stored));
}

export function contextView(stored: StoredBreadcrumb): string {
  return withRawMember(contextHead(stored), 'context', stored.context);
}

export function fullView(stored: StoredBreadcrumb, ownerId: string): string {
  const { visibility = 'team', sensitivity = 'low' } = JSON.parse(stored.extras);
  const ttl = stored.expiresAt === undefined ? null : timeOf(stored.expiresAt);
  const head: Head<typeof fullViewSchema> = {
    ...contextHead(stored),
    owner_id: ownerId,
    visibility: capitalized(visibility),
    sensitivity: capitalized(sensitivity),
    checksum: `sha256:${hash('sha256', stored.context)}`,
    size_bytes: Buffer.byteLength(stored.context),
    created_at: timeOf(stored.createdAt),
    created_by: stored.createdBy,
    updated_by: stored.updatedBy,
    ttl,
    ttl_type: ttl && 'datetime',
    ttl_config: null,
    ttl_source: null,
    read_count: null,
    embedding: null,
  };
  return withRawMember(head, 'context', stored.context);
}

export function versionView({ version, updatedAt, updatedBy, context }: BreadcrumbVersion): string {
  return withRawMember({ version, updated_at: timeOf(updatedAt), updated_by: updatedBy }, 'context', context);
}
