import * as z from 'zod';

/** The keys that keep a database's rows from agents. */
export const accessSettings = {
  query: z.boolean().default(true).describe('With false, only its schema is read'),
  deny: z
    .preprocess((value) => (typeof value === 'string' ? value.split(/,\s*/) : value), z.array(z.string().trim().min(1)))
    .default([])
    .describe('Tables and columns that are never profiled or read, such as `payroll`, `users.email` or `*.ssn`'),
};

/**
 * The `deny` list. A rule is a run of dotted names, in which `*` is any text. It fits wherever that run stands in
 * source, schema, table and column, so `a.b` is both a schema's table and a table's column.
 */
export class DenyList {
  private readonly rules: RegExp[][];

  constructor(readonly written: readonly string[]) {
    const pattern = (part: string): RegExp =>
      new RegExp(
        `^${part
          .replace(/^["`[]|["`\]]$/g, '')
          .replace(/[\\^$.+?()[\]{}|]/g, '\\$&')
          .replace(/\*+/g, '.*')}$`,
        'is',
      );
    // A name may itself hold a dot, as a MongoDB collection's often does, so both sides are split alike.
    this.rules = written.map((rule) => partsOf([rule]).map(pattern));
  }

  get isEmpty(): boolean {
    return this.rules.length === 0;
  }

  /** `table` starts with its source. */
  deniesTable(table: string[]): boolean {
    const parts = partsOf(table);
    return this.rules.some((rule) => parts.some((_, start) => fits(rule, parts.slice(start))));
  }

  /** A rule on a nested field denies all of the top-level field that holds it. */
  deniesColumn(table: string[], column: string): boolean {
    const parts = partsOf([...table, column]);
    return (
      this.rules.some((rule) => parts.some((_, start) => fits(rule, parts.slice(start)))) ||
      this.namedFields(table).some((field) => field.test(partsOf([column])[0] ?? ''))
    );
  }

  /** The names of those columns that are denied, or are generated from one that is. */
  deniedColumns(table: string[], columns: { name: string; generated_from?: string[] }[]): Set<string> {
    if (this.isEmpty) return new Set();
    const denied = new Set(columns.map(({ name }) => name).filter((name) => this.deniesColumn(table, name)));
    // Iterating a set also visits what is added meanwhile.
    for (const origin of denied)
      for (const { name, generated_from } of columns) if (generated_from?.includes(origin)) denied.add(name);
    return denied;
  }

  /** Whether a rule of one name fits none of these tables, and so must be meant for a field of any of them. */
  hasLoneField(tables: string[][]): boolean {
    const names = tables.flatMap(partsOf);
    return this.rules.some(([only, second]) => only && !second && !names.some((name) => only.test(name)));
  }

  /** The top-level fields that rules name behind this table, whether or not a sample has shown them. */
  namedFields(table: string[]): RegExp[] {
    const parts = partsOf(table);
    return this.rules.flatMap((rule) =>
      rule.filter((_, at) => {
        const isPlain = at === rule.length - 1 || !rule[at - 1]?.test('');
        return at > 0 && at <= parts.length && isPlain && fits(rule.slice(0, at), parts.slice(-at));
      }),
    );
  }
}

function partsOf(names: string[]): string[] {
  return names.flatMap((name) => name.normalize('NFC').replaceAll('[]', '').split(/[./]/));
}

function fits(rule: RegExp[], parts: string[]): boolean {
  return rule.length <= parts.length && rule.every((pattern, at) => pattern.test(parts[at] ?? ''));
}
