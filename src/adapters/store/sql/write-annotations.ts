// Stores what pages say of tables, with the terms by which those tables can then be found.
import type { Trust } from '../../../model/entry.js';
import { isVerified } from '../../../model/notes.js';
import type { Resolution } from '../../../model/resolution.js';
import { addedCounts } from '../../../model/terms/field-terms.js';
import type { Sql } from './database.js';

type Resolved = (Resolution & { id: number })[];

export async function addTablePages(sql: Sql, resolved: Resolved): Promise<void> {
  const pages = resolved.flatMap(({ id, tablePage }) => (tablePage ? { id, ...tablePage } : []));
  const countsOf = addedCounts();
  await sql.insert(
    'table_pages',
    pages.map(({ id, target, ...said }) => ({ id, target, page: JSON.stringify(said) })),
  );
  await sql.insert(
    'table_page_postings',
    pages.flatMap((page) =>
      Array.from(countsOf({ pages: [page] }), ([term, counts]) => ({ term, id: page.id, counts })),
    ),
  );
}

export async function addAnnotations(sql: Sql, resolved: Resolved): Promise<void> {
  const annotations = resolved.flatMap(({ id, annotations }) =>
    annotations.map((annotation) => ({ id, ...annotation })),
  );
  if (annotations.length === 0) return;
  await sql.insert(
    'annotations',
    annotations.map(({ id, target, note: subject, statements }) => ({
      id,
      target,
      note: JSON.stringify(subject),
      statements: statements.length > 0 ? JSON.stringify(statements) : undefined,
    })),
  );

  const rows = await sql.all<{ id: number; trust: Trust; shape: string }>(
    'SELECT id, trust, shape FROM entries CROSS JOIN outlines USING (id) WHERE id IN :ids',
    { ids: annotations.map(({ id }) => id) },
  );
  const pages = new Map(rows.map(({ id, trust, shape }) => [id, { trust, note: JSON.parse(shape).document?.note }]));
  const countsOf = addedCounts();
  await sql.insert(
    'annotation_postings',
    annotations.flatMap(({ id, target, note: subject, statements }) => {
      const { trust, note } = pages.get(id) ?? {};
      const verified = isVerified({ trust });
      const other_names = statements.flatMap((said) =>
        said.says === 'other_name' ? { name: said.name, verified } : [],
      );
      const added = countsOf({ notes: subject && note ? [note] : [], curation: { other_names } });
      return Array.from(added, ([term, counts]) => ({ term, id, target, counts }));
    }),
  );
}
