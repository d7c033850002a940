import { folderOf } from '../../core/paths.js';
import { type Shaped, termCounter } from '../../core/shape-terms.js';
import type { Connection } from './connection.js';
import { GENERATED } from './scope.js';

interface HeadRow {
  id: number;
  source: string;
  path: string;
  title: string;
  description: string | null;
  metadata: string;
  shape: string;
  profile: string | null;
  generated: string | null;
  shards: number;
}

/** Indexes each of these families anew, by what is now its newest member. Each comes with its source. */
export function indexFamilies(sql: Connection, families: Map<string, string>): void {
  // All go before any comes, since a deleted head's id may be another's by now.
  const dropped = [...families].map(([family, source]) => ({ source, terms: dropHead(sql, family) }));
  const termsOf = termCounter();
  const words = new Set<string>();
  for (const family of families.keys()) {
    const head = sql.get<HeadRow>(
      `SELECT id, source, path, title, description, metadata, shape, profile, ${GENERATED} AS generated,
         (SELECT count(*) FROM entries WHERE family = :family) AS shards
       FROM entries e JOIN outlines USING (id) WHERE family = :family ORDER BY length(path) DESC, path DESC LIMIT 1`,
      { family },
    );
    if (!head) continue;
    const { counts, lengths, nameWords } = termsOf(toShaped(head));
    sql.run(
      'INSERT INTO heads VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
      head.id,
      family,
      folderOf(head.path),
      head.shards,
      ...lengths.slice(0, 4),
    );
    for (const [term, count] of counts) sql.run('INSERT INTO postings VALUES (?, ?, ?)', term, head.id, count);
    for (const [term, word] of nameWords) {
      if (words.has(`${head.source}/${term}`)) continue;
      words.add(`${head.source}/${term}`);
      sql.run('INSERT OR IGNORE INTO name_words VALUES (?, ?, ?)', head.source, term, word);
    }
  }
  for (const { source, terms } of dropped.filter(({ terms }) => terms.length > 0))
    sql.run(
      `DELETE FROM name_words WHERE source = :source AND term IN (SELECT value FROM json_each(:terms)) AND NOT EXISTS
         (SELECT 1 FROM postings p CROSS JOIN entries e USING (id) WHERE p.term = name_words.term AND e.source = :source)`,
      { source, terms: JSON.stringify(terms) },
    );
}

/** Returns the terms that it had. */
function dropHead(sql: Connection, family: string): string[] {
  const [id] = sql.column<number>('SELECT id FROM heads WHERE family = :family', { family });
  if (id === undefined) return [];
  sql.run('DELETE FROM heads WHERE id = ?', id);
  return sql.column('DELETE FROM postings WHERE id = :id RETURNING term', { id });
}

function toShaped({ path, title, description, metadata, shape, profile, generated }: HeadRow): Shaped {
  return {
    ...JSON.parse(shape),
    path,
    title,
    description: description ?? undefined,
    metadata: JSON.parse(metadata),
    generated: generated === null ? undefined : JSON.parse(generated),
    profile: profile === null ? undefined : JSON.parse(profile),
  };
}
