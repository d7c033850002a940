import type { SqlSyntax } from '../../src/operations/sql-syntax.js';
import { useOperation } from './api.js';

/** Returns a source's details from the catalog status, or undefined until the status has loaded. */
export function useSource(name: string): { default_schema?: string; sql?: SqlSyntax } | undefined {
  return useOperation('get_catalog_status', {}).data?.sources.find((source) => source.name === name);
}
