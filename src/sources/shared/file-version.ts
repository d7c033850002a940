import { statSync } from 'node:fs';

/**
 * Changes whenever a database's file or its write-ahead log is written. An empty file counts as missing, because
 * opening a database may create an empty log.
 */
export function fileVersion(...files: string[]): string {
  return files
    .map((file) => statSync(file, { bigint: true, throwIfNoEntry: false }))
    .map((stats) => (stats?.size ? `${stats.ino}:${stats.size}:${stats.mtimeNs}` : ''))
    .join();
}
