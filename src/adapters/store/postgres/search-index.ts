import { stemmer } from 'stemmer';
import { FIELD_WEIGHTS, type SearchFields } from '../../../model/packed-entry.js';
import type { TermQuery } from '../reader.js';
import type { Dialect, Fragment, Sql } from '../sql/database.js';
import { numbered, startsWith } from '../sql/scope.js';

const FIELDS = ['title', 'description', 'headings', 'body'] as const;
/** These, like the constants of BM25 below, are FTS5's, so that both stores rank alike. */
const TOKEN = /[a-zA-Z\d\x80-\uffff]+/g;
const STEMMED = /^[a-z\d]{3,64}$/;
const [K1, B] = [1.2, 0.75];
const MAX_TERM_CHARS = 200;
const STEMS_REMEMBERED = 100_000;

/** A posting has all that its score needs. A document keeps its stems for phrases, and so that its postings can be found. */
export const SEARCH_TABLES = `
  CREATE TABLE search_postings (
    id integer NOT NULL,
    frequency integer NOT NULL,
    length integer NOT NULL,
    term text COLLATE "C" NOT NULL,
    PRIMARY KEY (term, id) INCLUDE (frequency, length)
  ) WITH (autovacuum_vacuum_insert_scale_factor = 0.05);
  CREATE TABLE search_documents (id integer PRIMARY KEY, length integer NOT NULL, ${FIELDS.map((field) => `${field} text COLLATE "C" NOT NULL`)});
  CREATE TABLE search_totals (documents bigint NOT NULL, length bigint NOT NULL);
  INSERT INTO search_totals VALUES (0, 0);`;

const stems = new Map<string, string>();

function stemsOf(text: string): string[] {
  if (stems.size > STEMS_REMEMBERED) stems.clear();
  return (text.match(TOKEN) ?? []).map((token) => {
    let stem = stems.get(token);
    if (stem === undefined) {
      const lower = token.slice(0, MAX_TERM_CHARS).toLowerCase();
      stem = STEMMED.test(lower) ? stemmer(lower) : lower;
      stems.set(token, stem);
    }
    return stem;
  });
}

/** With a space on either side of each, so that a phrase is a part of the text. */
function spaced(terms: string[]): string {
  return ` ${terms.join(' ')} `;
}

export const searchIndex: Pick<Dialect, 'indexDocuments' | 'matches' | 'holders'> = {
  async indexDocuments(sql, gone, added) {
    if (gone.length > 0) await remove(sql, gone);
    if (added.length > 0) await add(sql, added);
  },
  matches,
  holders: (term, name) => ({
    text: `SELECT id FROM search_postings WHERE term = :${name}`,
    parameters: { [name]: stemsOf(term).join(' ') },
  }),
};

async function remove(sql: Sql, ids: number[]): Promise<void> {
  await sql.run(
    `WITH gone AS (DELETE FROM search_documents WHERE id IN :ids RETURNING *),
       postings AS (DELETE FROM search_postings WHERE ctid = ANY(ARRAY(
         SELECT (SELECT ctid FROM search_postings p WHERE p.term = terms.term AND p.id = terms.id)
         FROM (SELECT DISTINCT id, unnest(string_to_array(${FIELDS.join(' || ')}, ' ')) AS term FROM gone) terms)))
     UPDATE search_totals SET documents = documents - (SELECT count(*) FROM gone), length = length - (SELECT coalesce(sum(length), 0) FROM gone)`,
    { ids },
  );
}

async function add(sql: Sql, added: [id: number, fields: SearchFields][]): Promise<void> {
  const postings = new Map<string, [id: number, frequency: number, length: number][]>();
  const documents = added.map(([id, texts]) => {
    const fields = texts.map(stemsOf);
    const length = fields.reduce((sum, terms) => sum + terms.length, 0);
    const frequencies = new Map<string, number>();
    for (const [at, weight] of FIELD_WEIGHTS.entries())
      for (const term of fields[at] ?? []) frequencies.set(term, (frequencies.get(term) ?? 0) + weight);
    for (const [term, frequency] of frequencies)
      postings.get(term)?.push([id, frequency, length]) ?? postings.set(term, [[id, frequency, length]]);
    return { id, length, ...Object.fromEntries(FIELDS.map((field, at) => [field, spaced(fields[at] ?? [])])) };
  });
  await sql.insert('search_documents', documents);

  // In order, so that a term's postings lie together. Texts are far quicker to send than JSON.
  const terms = [...postings.keys()].sort();
  const sorted = terms.flatMap((term) => postings.get(term) ?? []);
  const [ids, frequencies, lengths] = [0, 1, 2].map((at) => `{${sorted.map((posting) => posting[at])}}`);
  await sql.run(
    `INSERT INTO search_postings SELECT unnest(:ids::int[]), unnest(:frequencies::int[]), unnest(:lengths::int[]), unnest(string_to_array(:terms, ' '))`,
    {
      ids,
      frequencies,
      lengths,
      terms: terms
        .map((term) => `${term} `.repeat(postings.get(term)?.length ?? 0))
        .join('')
        .slice(0, -1),
    },
  );
  await sql.run('UPDATE search_totals SET documents = documents + :count, length = length + :length', {
    count: documents.length,
    length: documents.reduce((sum, { length }) => sum + length, 0),
  });
}

/** Each term, prefix and phrase gives its own hits. Their scores are summed for every matching document, before any cut. */
async function matches(sql: Sql, query: TermQuery): Promise<Fragment> {
  const [totals] = await sql.all<{ documents: number; length: number }>('SELECT documents, length FROM search_totals');
  const [terms, prefixes] = [query.terms.flatMap(stemsOf), query.prefixes.flatMap(stemsOf)];
  const phrases = query.phrases.map((phrase) => phrase.flatMap(stemsOf));
  const made = [
    ...prefixes.map(
      (
        _,
        at,
      ) => `prefix${at} AS MATERIALIZED (SELECT id, sum(frequency) AS frequency, min(length) AS length FROM search_postings
        WHERE ${startsWith('term', `:prefix${at}`)} GROUP BY id)`,
    ),
    ...phrases.map((_, at) => `phrase${at} AS MATERIALIZED (${phraseHits(at)})`),
  ];
  const scored = (hits: string, isPhrase = false): string =>
    `SELECT id, ${Number(isPhrase)} AS phrases, (SELECT ln(1 + (:documents::float8 - count(*) + 0.5) / (count(*) + 0.5)) FROM ${hits})
       * frequency * ${K1 + 1} / (frequency + ${K1 * (1 - B)}::float8 + :perLength::float8 * length) AS score FROM ${hits}`;
  const hits = [
    ...terms.map((_, at) => scored(`search_postings WHERE term = :term${at}`)),
    ...prefixes.map((_, at) => scored(`prefix${at}`)),
    ...phrases.map((_, at) => scored(`phrase${at}`, true)),
  ];
  return {
    // Rounding makes a sum the same in whatever order it was taken.
    text: `${made.length > 0 ? `WITH ${made}` : ''} SELECT id, sum(score)::real::float8 AS score
      FROM (${hits.join(' UNION ALL ') || 'SELECT 0 AS id, 0 AS phrases, 0 AS score WHERE false'}) hits
      GROUP BY id ${phrases.length > 0 ? `HAVING sum(phrases) = ${phrases.length}` : ''}`,
    parameters: {
      documents: totals?.documents,
      perLength: (K1 * B * (totals?.documents ?? 0)) / (totals?.length || 1),
      ...numbered('term', terms),
      ...numbered('prefix', prefixes),
      ...numbered('phrase', phrases.map(spaced)),
      ...numbered(
        'words',
        phrases.map((phrase) => [...new Set(phrase)]),
      ),
    },
  };
}

function phraseHits(at: number): string {
  const phrase = `:phrase${at}::text`;
  const counts = FIELDS.map(
    (field, place) =>
      `${FIELD_WEIGHTS[place]} * (octet_length(${field}) - octet_length(replace(${field}, ${phrase}, '')))`,
  );
  return `SELECT * FROM (
    SELECT id, length, (${counts.join(' + ')}) / octet_length(${phrase}) AS frequency FROM search_documents WHERE id = ANY(ARRAY(
      SELECT id FROM search_postings WHERE term = ANY(:words${at}::text[]) GROUP BY id HAVING count(*) = cardinality(:words${at}::text[])))
    OFFSET 0) counted WHERE frequency > 0`;
}
