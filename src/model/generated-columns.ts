/**
 * Puts in place of each generated column's expression the columns that it may read. Any name that stands in the text as a whole
 * word counts, since `deny` must err towards too many.
 */
export function withOrigins<Named extends { name: string; expression?: string }>(
  columns: Named[],
): (Omit<Named, 'expression'> & { generated_from?: string[] })[] {
  return columns.map(({ expression, ...column }) => {
    const origins = columns.filter(({ name }) => expression && name !== column.name && standsIn(expression, name));
    return origins.length > 0 ? { ...column, generated_from: origins.map(({ name }) => name) } : column;
  });
}

function standsIn(expression: string, name: string): boolean {
  // A quote inside a name is written twice.
  const pattern = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/["'`]/g, '$&+');
  return new RegExp(`(?<![\\p{L}\\d_])${pattern}(?![\\p{L}\\d_])`, 'iu').test(expression);
}
