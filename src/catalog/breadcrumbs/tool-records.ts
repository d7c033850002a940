import type { BreadcrumbFields, NewBreadcrumb } from '../../adapters/store/breadcrumbs.js';
import type { Caller } from '../../model/caller.js';
import { PinaxError } from '../../model/errors.js';
import { exactJson, parseExactJson } from '../../model/formats/exact-json.js';
import { sourceOf } from '../../model/paths.js';
import { DEFAULT_WORKSPACE, TOOL_RECORDS } from '../../model/tool.js';
import { shorten } from '../../support/wording.js';
import { MAX_TAG_CHARS } from './wire.js';

/** A tool request as it was first made. A later patch of its breadcrumb does not change it. */
export interface RequestPayload {
  caller: Caller;
  requestId: string | number;
  /** `tool` and `input` are as the client wrote them, and have not been checked yet. */
  tool: unknown;
  input: unknown;
  /** Absent if the request named no workspace. It may then use a tool of any workspace. */
  workspaces?: string[];
}

function workspacesIn(tags: unknown[]): string[] {
  return [...new Set(tags.filter((tag) => typeof tag === 'string' && tag.startsWith('workspace:')))] as string[];
}

/** Gives a tool catalog its workspace as a unique key, so that the store allows only one catalog in each workspace. */
export function withCatalogKey<Fields extends BreadcrumbFields>(fields: Fields): Fields {
  if (fields.schemaName !== TOOL_RECORDS.catalog) return { ...fields, uniqueKey: undefined };
  const [workspace = DEFAULT_WORKSPACE, another] = workspacesIn([
    ...fields.tags,
    Object(JSON.parse(fields.context)).workspace,
  ]);
  if (another)
    throw new PinaxError('invalid_input', `A tool catalog has one workspace, not both ${workspace} and ${another}.`);
  if (fields.expiresAt !== undefined) throw new PinaxError('invalid_input', 'A tool catalog has no `ttl`.');
  return {
    ...fields,
    uniqueKey: workspace,
    tags: fields.tags.includes(workspace) ? fields.tags : [workspace, ...fields.tags],
  };
}

/** If the breadcrumb is a tool request, adds the request for the store to queue, and default tags if it has none. */
export function withRequest(
  breadcrumb: NewBreadcrumb,
  caller: Caller,
  workspaceOf: (source: string) => string | undefined,
): NewBreadcrumb {
  if (breadcrumb.schemaName !== TOOL_RECORDS.request) return breadcrumb;
  const { tool, input, requestId: given } = Object(parseExactJson(breadcrumb.context));
  const requestId = given === '' ? breadcrumb.id : (given ?? breadcrumb.id);
  const isTextOrInteger = typeof requestId === 'string' || Number.isSafeInteger(requestId);
  if (!isTextOrInteger || `request:${requestId}`.length > MAX_TAG_CHARS)
    throw new PinaxError('invalid_input', '`context.requestId` must be a short text.');
  const source = typeof tool === 'string' ? shorten(sourceOf(tool), MAX_TAG_CHARS) : '';
  const named = workspacesIn(breadcrumb.tags);
  const payload: RequestPayload = { caller, requestId, tool, input, workspaces: named.length > 0 ? named : undefined };
  return {
    ...breadcrumb,
    tags: breadcrumb.tags.length > 0 ? breadcrumb.tags : ['tool:request', workspaceOf(source) ?? DEFAULT_WORKSPACE],
    request: { source, payload: exactJson(payload) },
  };
}
