/**
 * Replaces each generated column's expression with the list of columns that it may read. Any name that appears in the
 * expression as a whole word counts, because for `deny` too many is safer than too few.
 */
export function withOrigins<Named extends { name: string; expression?: string }>(
  columns: Named[],
): (Omit<Named, 'expression'> & { generated_from?: string[] })[] {
  return columns.map(({ expression, ...column }) => {
    const origins = columns.filter(({ name }) => expression && name !== column.name && mentionsName(expression, name));
    return origins.length > 0 ? { ...column, generated_from: origins.map(({ name }) => name) } : column;
  });
}

function mentionsName(expression: string, name: string): boolean {
  // A quote inside a name is written twice.
  const pattern = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/["'`]/g, '$&+');
  return new RegExp(`(?<![\\p{L}\\d_])${pattern}(?![\\p{L}\\d_])`, 'iu').test(expression);
}
