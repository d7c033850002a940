// A question whose answer is saved in the catalog would find its tables through that answer. So each question is asked
// of a catalog without it.
import { entryPages } from '../../adapters/store/reader.js';
import { noteOf } from '../../catalog/notes/note-file.js';
import { isSameQuestion } from '../../catalog/notes/repeats.js';
import type { KnownQuery } from '../../model/usage.js';
import type { OperationContext } from '../../operations/operation.js';
import { standardTokens } from '../../sql/tokens.js';
import { statementKey } from '../../sql/without-literals.js';
import { looseKey } from './loose-key.js';
import type { Needs } from './needs.js';
import type { TeamQuestion } from './questions-file.js';

/** Enough to reach every query that a team keeps in files. */
const MAX_QUERIES_FOR_A_TABLE = 10_000;

export interface SavedAnswer {
  path: string;
  question?: string;
  sql?: string;
}

export interface OwnAnswers {
  /** The notes and `.sql` files that hold the question or its SQL. */
  paths: string[];
  isOwn(query: KnownQuery): boolean;
}

/** A person may keep notes in any folder of pages. */
export async function savedAnswers(context: OperationContext): Promise<SavedAnswer[]> {
  const saved: SavedAnswer[] = [];
  for await (const page of entryPages(context.reader(), { filter: { types: ['Note'] }, bodies: true }))
    saved.push(...page.map(({ path, metadata, body = '' }) => ({ path, ...noteOf(metadata, body) })));
  return saved;
}

export async function ownAnswers(
  context: OperationContext,
  saved: SavedAnswer[],
  { question, sql }: TeamQuestion,
  { tables, query }: Needs,
): Promise<OwnAnswers> {
  const tokenize = query?.dialect.tokenize ?? standardTokens;
  const asked = saved.filter((note) => note.question !== undefined && isSameQuestion(question, note.question));
  const statements = [sql, query?.sql, ...asked.map((note) => note.sql)].flatMap((text) =>
    text ? [tokenize(text)] : [],
  );
  const keys = new Set(statements.flatMap((tokens) => [statementKey(tokens), looseKey(tokens)]));
  const isSameSql = (text: string | undefined): boolean => text !== undefined && keys.has(looseKey(tokenize(text)));
  const isOwn = (known: KnownQuery): boolean => keys.has(known.key) || isSameSql(known.sql);

  const known = keys.size > 0 ? await context.reader().knownQueries(tables, { limit: MAX_QUERIES_FOR_A_TABLE }) : [];
  const notes = [...asked, ...saved.filter((note) => isSameSql(note.sql))];
  const files = known.filter(isOwn).flatMap(({ file }) => file ?? []);
  return { paths: [...new Set([...notes.map(({ path }) => path), ...files])], isOwn };
}
