// Stores what pages say of tables, with the terms by which those tables can then be found.
import type { DocumentStructure } from '../../../model/entry.js';
import type { Resolution } from '../../../model/mentions.js';
import { addedCounts } from '../../../model/terms/field-terms.js';
import type { Sql } from './database.js';

type Resolved = (Resolution & { id: number })[];

export async function addTablePages(sql: Sql, resolved: Resolved): Promise<void> {
  const pages = resolved.flatMap(({ id, tablePage }) => (tablePage ? { id, ...tablePage } : []));
  const countsOf = addedCounts();
  await sql.insert(
    'notes',
    pages.map(({ id, target, ...said }) => ({ id, target, note: JSON.stringify(said) })),
  );
  await sql.insert(
    'note_postings',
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
    annotations.map(({ id, target, noteColumns }) => ({ id, target, note_columns: JSON.stringify(noteColumns) })),
  );

  const shapes = await sql.all<{ id: number; shape: string }>('SELECT id, shape FROM outlines WHERE id IN :ids', {
    ids: annotations.map(({ id }) => id),
  });
  const documents = new Map(
    shapes.map(({ id, shape }): [number, DocumentStructure | undefined] => [id, JSON.parse(shape).document]),
  );
  const countsOf = addedCounts();
  await sql.insert(
    'annotation_postings',
    annotations.flatMap(({ id, target, noteColumns }) => {
      const note = noteColumns && documents.get(id)?.note;
      return Array.from(countsOf({ notes: note && [note] }), ([term, counts]) => ({ term, id, target, counts }));
    }),
  );
}
