import type { ForeignKey } from '../entry.js';

/** Equal for the same condition, whichever side is written first. */
export function conditionKey({ source, columns, target, target_columns }: ForeignKey & { source: string }): string {
  return columns
    .map((column, at) => [`${source}\0${column}`, `${target}\0${target_columns[at]}`].sort().join('\0'))
    .sort()
    .join('\n');
}
