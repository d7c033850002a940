import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import Database from 'better-sqlite3';
import { namesOfPath, pathOfNames, sourceOf } from '../../src/model/paths.js';
import { groupBy } from '../../src/support/records.js';
import { jsonLines } from '../measure.js';
import { replayTools } from '../tool-replay.js';

/** In a database with fewer tables than this, the top ten would hold them all. */
const MIN_TABLES = 11;

export interface Question {
  query: string;
  synonym?: string;
  relevant: string[];
  /** Other ids that count as the same hit. */
  equivalent?: Record<string, string[]>;
  columns?: string[];
  joins?: [string, string][];
  /** The page that it needs. */
  document?: string;
  db?: string;
  sql?: string;
  /** Where to search, if not everywhere. */
  sources?: string[];
}

/** A data set as sources for a real catalog. */
export interface DataSet {
  sources: Record<string, object>;
  questions: Question[];
  /** The id by which the data set's labels name an entry. */
  idOf(path: string): string;
  close?(): void;
}

/** One SQLite file for each database. Files that are already in `folder` are kept, so their embeddings stay valid. */
export function tableSet(data: string, folder: string, rewrite = (ddl: string): string => ddl): DataSet {
  const sources = readdirSync(join(data, 'schemas')).map((file) => {
    const path = join(folder, `${basename(file, '.sql')}.sqlite`);
    if (!existsSync(path))
      new Database(path).exec(`BEGIN; ${rewrite(readFileSync(join(data, 'schemas', file), 'utf8'))}\nCOMMIT`).close();
    return [basename(file, '.sql'), { type: 'sqlite', path, profile: false }];
  });
  return {
    sources: Object.fromEntries(sources),
    questions: jsonLines(join(data, 'queries.jsonl')),
    idOf: (path) => `${sourceOf(path)}.${namesOfPath(path).at(-1)}`.toLowerCase(),
  };
}

/** Returns the function that gives a shard the id of its family. */
export function familyIds(data: string): (id: string) => string {
  const families: Record<string, string[]> = JSON.parse(readFileSync(join(data, 'families.json'), 'utf8'));
  const heads = new Map(Object.entries(families).flatMap(([head, shards]) => shards.map((shard) => [shard, head])));
  return (id) => heads.get(id) ?? id;
}

/** Each question is asked of its own database, if that database is large. The shards of a family count as one table. */
export function familySet(data: string, folder: string): DataSet {
  const set = tableSet(data, folder);
  const headOf = familyIds(data);
  const questions = [...groupBy(set.questions, ({ db = '' }) => db)].flatMap(([db, own]) => {
    const database = new Database(join(folder, `${db}.sqlite`), { readonly: true });
    const tables = database.prepare("SELECT lower(name) FROM sqlite_schema WHERE type = 'table'").pluck().all();
    database.close();
    if (new Set(tables.map((table) => headOf(`${db}.${table}`))).size < MIN_TABLES) return [];
    return own.map((question) => ({
      ...question,
      relevant: [...new Set(question.relevant.map(headOf))],
      sources: [db],
    }));
  });
  return { ...set, questions, idOf: (path) => headOf(set.idOf(path)) };
}

export async function toolSet(data: string): Promise<DataSet> {
  const { tools, sources, sourceOf: sourceFor, close } = await replayTools(join(data, 'tools.json'));
  const ids = new Map(tools.map(({ server, name }) => [pathOfNames(sourceFor(server), name), `${server}/${name}`]));
  return { sources, questions: jsonLines(join(data, 'queries.jsonl')), idOf: (path) => ids.get(path) ?? path, close };
}

export function documentSet(data: string, folder: string): DataSet {
  const path = join(folder, 'pages');
  if (mkdirSync(path, { recursive: true }))
    for (const { id, title, text } of jsonLines<Record<string, string>>(join(data, 'corpus.jsonl')))
      writeFileSync(join(path, `${id}.md`), `# ${title}\n\n${text}\n`);
  return {
    sources: { pages: { type: 'markdown', path } },
    questions: jsonLines(join(data, 'queries.jsonl')),
    idOf: (page) => basename(page, '.md'),
  };
}
