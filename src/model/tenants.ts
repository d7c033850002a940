// Finds the schemas that have the same tables, as those of an application's tenants do. They may be in different sources.
import { counted, oneLine } from '../support/wording.js';
import { compareText } from './paths.js';
import { livenessOf } from './table-names.js';

/** A migration reaches tenants one by one, so their schemas need only share this much of their tables' names. */
const SAME_NAMES = 0.8;
/** The share of those tables that must also look the same. */
const SAME_SHAPES = 0.5;
const SCHEMAS_NAMED = 5;

/** Maps the name of each of a schema's tables to a number that is equal for tables with the same columns. */
type TableShapes = ReadonlyMap<string, number>;

export interface SchemaOutline {
  tables: TableShapes;
  /** In all its tables, as far as that is known. */
  rows: number;
}

/** Whether schemas with these numbers of tables could have the same ones. */
export function areNearInSize(a: number, b: number): boolean {
  return Math.min(a, b) >= SAME_NAMES * Math.max(a, b);
}

/** The groups of folders that have the same tables, each with the one first that a question most likely means. */
export function tenantGroups(schemas: ReadonlyMap<string, SchemaOutline>): string[][] {
  const groups: Group[] = [];
  const groupsByTable = new Map<string, Group[]>();
  for (const [folder, { tables }] of schemas) {
    const candidates = new Set([...tables.keys()].flatMap((name) => groupsByTable.get(name) ?? []));
    const same = [...candidates].find((group) => haveSameTables(group.tables, tables));
    if (same) {
      same.folders.push(folder);
      continue;
    }
    const group = { tables, folders: [folder] };
    groups.push(group);
    for (const name of tables.keys()) groupsByTable.set(name, [...(groupsByTable.get(name) ?? []), group]);
  }
  // Two schemas with a single table of the same name are more often a coincidence.
  return groups
    .filter(({ folders, tables }) => folders.length >= (tables.size > 1 ? 2 : 3))
    .map(({ folders }) => likeliestFirst(folders, schemas));
}

export interface TenantSummary {
  count: number;
  /** The paths of the first few schemas. */
  first: string[];
}

export function summarizeTenants(folders: string[]): TenantSummary {
  return { count: folders.length, first: folders.slice(0, SCHEMAS_NAMED).map((folder) => folder.slice(0, -1)) };
}

export function describeTenants({ count, first }: TenantSummary): string {
  const names = count > first.length ? [...first, '…'] : first;
  return oneLine(`one of ${counted(count, 'schema')} with the same tables: ${names.join(', ')}`);
}

interface Group {
  /** Those of its first folder. */
  tables: TableShapes;
  folders: string[];
}

function haveSameTables(a: TableShapes, b: TableShapes): boolean {
  if (!areNearInSize(a.size, b.size)) return false;
  const shared = [...a.keys()].filter((name) => b.has(name));
  const alike = shared.filter((name) => a.get(name) === b.get(name));
  return shared.length >= SAME_NAMES * Math.max(a.size, b.size) && alike.length >= SAME_SHAPES * shared.length;
}

/** Live data first, then ten times as many rows, then the default schema, and then `tenant_2` before `tenant_10`. */
function likeliestFirst(folders: string[], schemas: ReadonlyMap<string, SchemaOutline>): string[] {
  const rated = folders.map((folder) => ({
    folder,
    liveness: livenessOf(folder),
    size: Math.floor(Math.log10(schemas.get(folder)?.rows || 0.1)),
    isDefault: Number(/\/(?:public|main)\/$/.test(folder)),
    name: folder.replace(/\d+/g, (digits) => digits.padStart(20, '0')),
  }));
  rated.sort(
    (a, b) => b.liveness - a.liveness || b.size - a.size || b.isDefault - a.isDefault || compareText(a.name, b.name),
  );
  return rated.map(({ folder }) => folder);
}
