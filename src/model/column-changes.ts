import * as z from 'zod';
import type { Column } from './entry.js';

export const columnChangeSchema = z.object({
  column: z.string(),
  change: z.enum(['added', 'removed', 'retyped']),
  from: z.string().optional().describe('The type before'),
  to: z.string().optional().describe('The type after'),
});
export type ColumnChange = z.infer<typeof columnChangeSchema>;

export function columnChanges(before: Column[], after: Column[]): ColumnChange[] {
  const oldTypes = typesOf(before);
  const newTypes = typesOf(after);
  const changes: ColumnChange[] = [];
  for (const column of new Set([...oldTypes.keys(), ...newTypes.keys()])) {
    const from = oldTypes.get(column);
    const to = newTypes.get(column);
    if (from !== to) changes.push({ column, change: changeBetween(from, to), from, to });
  }
  return changes;
}

function changeBetween(from: string | undefined, to: string | undefined): ColumnChange['change'] {
  if (from === undefined) return 'added';
  return to === undefined ? 'removed' : 'retyped';
}

function typesOf(columns: Column[]): Map<string, string> {
  return new Map(columns.map(({ name, type }) => [name, type]));
}
