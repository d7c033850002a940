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
  const [was, is] = [typesOf(before), typesOf(after)];
  return [...new Set([...was.keys(), ...is.keys()])].flatMap((column): ColumnChange[] => {
    const [from, to] = [was.get(column), is.get(column)];
    if (from === to) return [];
    return [{ column, change: from === undefined ? 'added' : to === undefined ? 'removed' : 'retyped', from, to }];
  });
}

function typesOf(columns: Column[]): Map<string, string> {
  return new Map(columns.map(({ name, type }) => [name, type]));
}
