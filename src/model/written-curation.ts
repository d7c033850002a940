// The statements under a page's key `pinax`, with their tables and columns as the page spells them.

/** A path in the catalog, or names as SQL has them, such as `orders` or `shop.public.orders`. */
export type WrittenTable = { path: string } | { names: string[] };

export interface WrittenColumn {
  table: WrittenTable;
  name: string;
}

export const CARDINALITIES = ['many-to-one', 'one-to-one', 'one-to-many', 'many-to-many'] as const;

export interface WrittenJoin {
  says: 'join' | 'rejected_join';
  equalities: [WrittenColumn, WrittenColumn][];
  cardinality?: (typeof CARDINALITIES)[number];
  line: number;
}

export type WrittenFact = { line: number } & (
  | { says: 'preferred' }
  | { says: 'deprecated'; replacement?: WrittenTable }
  | { says: 'other_name'; name: string }
  // The condition is analysed as a query of its own, which has the same `filterId`.
  | { says: 'required_filter'; condition: string; filterId: number }
);

export interface WrittenTableFacts {
  says: 'table';
  table: WrittenTable;
  facts: WrittenFact[];
  line: number;
}

export type CurationMention = { form: 'curation' } & (WrittenJoin | WrittenTableFacts);

export function tablesNamedBy(mention: CurationMention): WrittenTable[] {
  if (mention.says !== 'table') return mention.equalities.flat().map(({ table }) => table);
  return [mention.table, ...mention.facts.flatMap((fact) => (fact.says === 'deprecated' && fact.replacement) || [])];
}
