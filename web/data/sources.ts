import type { SqlSyntax } from '../../src/operations/sql-syntax.js';
import { useOperation } from './api.js';

/** What the server's status says of one source, once it has loaded. */
export function useSource(name: string): { default_schema?: string; sql?: SqlSyntax } | undefined {
  return useOperation('get_catalog_status', {}).data?.sources.find((source) => source.name === name);
}
