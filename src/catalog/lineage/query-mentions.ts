// Turns the SQL of pages and views into mentions of the tables and columns that it reads.
import { ALL_COLUMNS, type Mention, type QueryMention, type SqlText } from '../../model/mentions.js';
import type { PackedEntry } from '../../model/packed-entry.js';
import { sourceOf } from '../../model/paths.js';
import { MAX_STORED_SQL_CHARS, type QueryUses } from '../../model/usage.js';
import { SOURCE_TYPES } from '../../sources/registry.js';
import { type Analysis, UNKNOWN_VALUE } from '../../sql/analysis.js';
import { analyze, type Syntax } from '../../sql/analyze.js';
import { type Dialect, isSql, type SqlDialect } from '../../sql/dialect.js';
import { namesIn, type SqlName } from '../../sql/names.js';
import { createdTables, queryIn, statementsOf, writingPartOf } from '../../sql/scripts.js';
import { keywordOf, standardTokens, type Token } from '../../sql/tokens.js';
import { onOneLine, statementKey } from '../../sql/without-literals.js';

const MAX_SQL_CHARS = 200_000;
const MAX_TABLES = 200;
const JINJA = /\{#[^#]*#\}|\{%[^%]*%\}|(?<!\w)\w*\{\{(?:[^{}]|\{[^{}]*\})*\}\}\w*/g;
const DIALECTS = SOURCE_TYPES.map(({ dialect }) => dialect).filter(isSql);
/** For a block that names no dialect. The standard one comes first, since only it can read `"name"` and `a::text` alike. */
const ANY_DIALECT: Syntax[] = [{ grammar: 'postgresql', tokenize: standardTokens }, ...DIALECTS];

type Reads = Pick<QueryMention, 'tables' | 'columns' | 'isUnparsed' | 'usage'>;

type Sources = readonly { name: string; dialect?: Dialect }[];

/** The entry with its SQL analysed. A view is written in the dialect of its source. */
export async function withQueryMentions(
  { sqlTexts = [], ...entry }: PackedEntry,
  sources: Sources,
): Promise<PackedEntry> {
  const queries: QueryMention[] = [];
  for (const text of sqlTexts)
    queries.push(...(await queryMentions(text, dialectsFor(text, sourceOf(entry.path), sources))));
  if (queries.length === 0) return entry;
  const mentions: Mention[] = [...JSON.parse(entry.json.mentions ?? '[]'), ...queries];
  return { ...entry, json: { ...entry.json, mentions: JSON.stringify(mentions) } };
}

/** None, if the text is in a language that no source speaks. */
function dialectsFor({ engine, isScript, source }: SqlText, ownSource: string, sources: Sources): Syntax[] {
  const own = sources.find(({ name }) => name === (engine === undefined ? (source ?? ownSource) : ownSource))?.dialect;
  if (isSql(own)) return [own];
  if (isScript) return [...new Set([...sources.map(({ dialect }) => dialect).filter(isSql), ...ANY_DIALECT])];
  if (engine === undefined) return ANY_DIALECT;
  return DIALECTS.filter(({ name, aliases }: SqlDialect) => name === engine || aliases.includes(engine));
}

/** One mention for each query in a text, and for each CREATE VIEW. */
async function queryMentions(text: SqlText, dialects: Syntax[]): Promise<QueryMention[]> {
  const { line, isElsewhere, isScript, sql: written, ...context } = text;
  const [first] = dialects;
  if (!first || written.length > MAX_SQL_CHARS) return [];
  const sql = withoutJinja(written);
  const lineAt = lineFinder(sql);
  const onPage = (lineOfSql: number): number | undefined => line && (isElsewhere ? line : line + lineOfSql - 1);

  const statements = statementsOf(first.tokenize(sql));
  const created = isScript ? createdTables(statements) : new Set();
  const mentions: QueryMention[] = [];
  for (const tokens of (isScript ? statements.map(queryIn) : statements).filter(readsTables)) {
    const start = tokens[0]?.offset ?? 0;
    const last = tokens.at(-1);
    const analysis = await analyze(sql.slice(start, last && last.offset + last.text.length), dialects);
    const reads = analysis
      ? parsedReads(analysis, (inStatement) => onPage(lineAt(start) + inStatement - 1))
      : guessedReads(tokens, (offset) => onPage(lineAt(offset)));
    for (const table of reads.tables) if (created.has(table.names.join('.').toLowerCase())) table.isOwn = true;
    if (isScript && analysis) {
      const oneLine = onOneLine(tokens);
      // A template's text would mislead without the values that were blanked.
      const isShowable = sql === written && oneLine.length <= MAX_STORED_SQL_CHARS;
      const about = { key: statementKey(tokens), sql: isShowable ? oneLine : undefined, line: onPage(lineAt(start)) };
      reads.usage = usageMention(analysis, about).usage;
    }
    // DuckDB reads a statement without SELECT as `SELECT *`, but in a page it is more often a fragment.
    if (!context.isComputation && !tokens.some((token) => keywordOf(token) === 'SELECT'))
      reads.columns = reads.columns.filter(({ name }) => name !== ALL_COLUMNS);
    if (reads.tables.length > 0 && reads.tables.length <= MAX_TABLES)
      mentions.push({ form: 'query', ...reads, ...context });
  }
  for (const tokens of isScript ? statements.flatMap(writingPartOf) : []) {
    const reads = guessedReads(tokens, (offset) => onPage(lineAt(offset)), { withTargets: true });
    for (const table of reads.tables) if (created.has(table.names.join('.').toLowerCase())) table.isOwn = true;
    if (reads.tables.length > 0 && reads.tables.length <= MAX_TABLES)
      mentions.push({ form: 'query', ...reads, ...context });
  }
  return mentions;
}

/** The mention for a statement that counts as usage. */
export function usageMention(analysis: Analysis, about: Pick<QueryUses, 'key' | 'sql' | 'line'>): QueryMention {
  const { columns, joins, filters } = analysis;
  const unselected = columns
    .filter(({ clause }) => clause !== 'select')
    .map(({ name, holders }) => ({ name, holders }));
  return { form: 'query', ...parsedReads(analysis, () => undefined), usage: { ...about, unselected, joins, filters } };
}

function parsedReads({ tables, columns }: Analysis, onPage: (line: number) => number | undefined): Reads {
  return {
    tables: tables.map(({ names, line }) => ({ names, line: onPage(line) })),
    // A traced column is also listed where the query names it.
    columns: columns
      .filter(({ isTraced }) => !isTraced)
      .sort((a, b) => a.line - b.line)
      .map(({ name, line, holders, isDoubtful, mayBeAlias }) => ({
        name,
        line: onPage(line),
        holders,
        isDoubtful,
        mayBeAlias,
      })),
  };
}

/** Pages have fragments such as `WHERE year = <year>`. Any of their names may be a column of a table after FROM or JOIN. */
function guessedReads(
  tokens: Token[],
  lineAt: (offset: number) => number | undefined,
  { withTargets = false } = {},
): Reads {
  // The table of `INSERT INTO orders (…)` looks like a call.
  const isTarget = ({ table }: SqlName): boolean => withTargets && table?.isInFrom === false;
  const names = namesIn(tokens).filter((name) => !name.isCall || isTarget(name));
  const text = ({ parts }: SqlName): string => parts.join('.').toLowerCase();
  const defined = new Set(names.filter(({ isDefinition }) => isDefinition).map(text));
  const tables = names.filter((name) => (name.table?.isInFrom || isTarget(name)) && !defined.has(text(name)));
  const positionsOf = (qualifier?: string): number[] =>
    tables.flatMap(({ parts, table }, at) =>
      qualifier === undefined || [table?.alias, parts.at(-1)?.toLowerCase()].includes(qualifier.toLowerCase())
        ? at
        : [],
    );
  const stars = tokens.filter(
    (token, at) => keywordOf(token) === '*' && /^(?:SELECT|DISTINCT|,)$/.test(keywordOf(tokens[at - 1])),
  );
  const written = [
    ...stars.map(({ offset }) => ({ parts: [ALL_COLUMNS], offsets: [offset] })),
    ...names.filter(({ table }) => !table),
  ];
  return {
    tables: tables.map(({ parts, offsets: [offset = 0] }) => ({ names: parts, line: lineAt(offset) })),
    columns: written.map(({ parts, offsets: [offset = 0] }) => ({
      name: parts.at(-1) ?? '',
      line: lineAt(offset),
      holders: [positionsOf(parts.at(-2))],
      isDoubtful: true,
    })),
    isUnparsed: true,
  };
}

/** Leaves the table of dbt's `ref` or `source`, and a number in place of any other value. Line numbers are kept. */
function withoutJinja(sql: string): string {
  return sql.replace(JINJA, (tag, offset) => {
    const table = /^\{\{-?\s*(?:ref|source)\s*\((?:\s*['"]\w+['"]\s*,)?\s*['"](\w+)['"]\s*[,)]/.exec(tag)?.[1];
    const printsNothing = /^\{(?:[#%]|\{-?\s*config\b)/.test(tag);
    const isTable = /\b(?:from|join)\s+$/i.test(sql.slice(Math.max(0, offset - 100), offset));
    // After FROM, a function stands for a table of which nothing is known. A tag inside a word, as in `n_{{ unit }}`, makes a name.
    const otherValue = /^\w|\w$/.test(tag) ? '_' : UNKNOWN_VALUE;
    const value = isTable ? 'jinja()' : otherValue;
    return `${table ?? (printsNothing ? '' : value)} ${tag.replace(/[^\n]/g, '')}`;
  });
}

/** Keeps the parser from being loaded for statements that can't give a mention. */
function readsTables(statement: Token[]): boolean {
  const keywords = statement.map(keywordOf);
  const isView = keywords[0] === 'CREATE' && keywords.slice(1, 5).includes('VIEW');
  return (isView || ['SELECT', 'WITH', 'FROM', '('].includes(keywords[0] ?? '')) && keywords.includes('FROM');
}

/** Returns the function that gives the line of an offset, starting at 1. It is fastest when offsets come in order. */
function lineFinder(text: string): (offset: number) => number {
  let counted = 0;
  let line = 1;
  return (offset) => {
    for (; counted < offset; counted++) if (text[counted] === '\n') line++;
    for (; counted > offset; counted--) if (text[counted - 1] === '\n') line--;
    return line;
  };
}
