import { folderOf } from '../../../model/paths.js';
import { foreignWordsOf, type IndexableEntry, termCounter } from '../../../model/terms/field-terms.js';
import { groupBy } from '../../../support/records.js';
import type { Sql } from './database.js';
import { addForeignWords, dropForeignWords } from './foreign-words.js';
import { startGeneration } from './read-cache.js';
import { generatedDescriptions } from './table-annotations.js';

interface HeadRow {
  id: number;
  source: string;
  kind: string;
  family: string;
  path: string;
  title: string;
  description: string | null;
  metadata: string;
  shape: string;
  profile: string | null;
  shards: number;
}

/** Indexes each of these families again, by its newest member. The map gives each family's source. */
export async function indexFamilies(sql: Sql, sourceOfFamily: Map<string, string>): Promise<void> {
  if (sourceOfFamily.size === 0) return;
  const families = [...sourceOfFamily.keys()];
  const dropped = await sql.all<{ id: number; family: string }>(
    'DELETE FROM heads WHERE family IN :families RETURNING id, family',
    { families },
  );
  const formerTerms = new Map<string | undefined, string[]>();
  for (const [source, heads] of groupBy(dropped, ({ family }) => sourceOfFamily.get(family)))
    formerTerms.set(
      source,
      await sql.column('DELETE FROM postings WHERE id IN :ids RETURNING term', { ids: heads.map(({ id }) => id) }),
    );

  await dropForeignWords(
    sql,
    dropped.map(({ id }) => id),
  );
  await addHeads(sql, families);
  await startGeneration(sql, 'tables');
  // A word is forgotten once no table or tool of its source has it.
  for (const [source, terms] of formerTerms)
    await sql.run(
      `DELETE FROM name_words WHERE source = :source AND term IN :terms AND NOT EXISTS
         (SELECT 1 FROM postings p CROSS JOIN entries e USING (id) WHERE p.term = name_words.term AND e.source = :source)`,
      { source, terms: [...new Set(terms)] },
    );
}

async function addHeads(sql: Sql, families: string[]): Promise<void> {
  const rows = await sql.all<HeadRow>(
    `SELECT e.id, source, kind, family, path, title, description, metadata, shape, profile,
       (SELECT count(*) FROM entries WHERE family = e.family) AS shards
     FROM entries e CROSS JOIN outlines USING (id) WHERE e.id IN (
       SELECT (SELECT id FROM entries WHERE family = wanted.value ORDER BY length(path) DESC, path DESC LIMIT 1) FROM EACH :families wanted)
     ORDER BY e.id`,
    { families },
  );
  const generated = await generatedDescriptions(sql, rows);
  const termsOf = termCounter();
  const heads = rows.map((row) => {
    const entry = { ...toShaped(row), generated: generated.get(row.path) };
    return { ...row, ...termsOf(entry), foreignWords: foreignWordsOf(entry) };
  });
  await sql.insert(
    'heads',
    heads.map(({ id, family, path, shards, lengths }) => {
      const [name_length, description_length, parts_length, notes_length] = lengths;
      return {
        id,
        family,
        shards,
        name_length,
        description_length,
        parts_length,
        notes_length,
        folder: folderOf(path),
      };
    }),
  );
  await sql.insert(
    'postings',
    heads.flatMap(({ id, counts }) => Array.from(counts, ([term, counts]) => ({ term, id, counts }))),
  );
  await addForeignWords(sql, heads);
  const words = heads.flatMap(({ source, vocabulary }) =>
    Array.from(vocabulary, ([term, word]) => ({ source, term, word })),
  );
  // If two words have the same stem, the first one is kept.
  const firsts = new Map(words.reverse().map((row) => [`${row.source}/${row.term}`, row]));
  await sql.insert('name_words', [...firsts.values()], 'ON CONFLICT DO NOTHING');
}

function toShaped({ path, title, description, metadata, shape, profile }: HeadRow): IndexableEntry {
  return {
    ...JSON.parse(shape),
    path,
    title,
    description: description ?? undefined,
    metadata: JSON.parse(metadata),
    profile: profile === null ? undefined : JSON.parse(profile),
  };
}
