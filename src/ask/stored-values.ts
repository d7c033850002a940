import { distance } from 'fastest-levenshtein';
import { DUCKDB } from '../adapters/duckdb/dialect.js';
import { PinaxError } from '../model/errors.js';
import { namesOfPath, sourceOf } from '../model/paths.js';
import { fold, wordsOf } from '../model/terms/terms.js';
import { isSql } from '../sql/dialect.js';
import { quoteNames } from '../sql/quoting.js';
import { keywordOf, looseTokens, unquote, withoutComments } from '../sql/tokens.js';
import { shorten } from '../support/wording.js';
import type { AskDependencies } from './dependencies.js';
import type { Placed } from './placing.js';

const MAX_COMPARISONS = 4;
const VALUES_READ = 200;
const SHOWN_VALUES = 8;

/** For each text that a statement compares a column with and that the column lacks, a sentence with the nearest that it has. */
export async function missingValues({ sql, tables }: Placed, means: AskDependencies): Promise<string[]> {
  const entries = await Promise.all(tables.map((path) => means.reader.entry(path)));
  const sentences: string[] = [];
  for (const [name, text] of comparisonsIn(sql).slice(0, MAX_COMPARISONS)) {
    const holders = entries.flatMap((entry) => {
      const column = entry?.table?.columns.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
      return entry && column ? { path: entry.path, column: column.name } : [];
    });
    const values: string[] = [];
    for (const { path, column } of holders) values.push(...(await valuesNear(path, column, text, means)));
    if (values.length === 0 || values.includes(text)) continue;
    const nearest = [...new Set(values)].sort((a, b) => distance(fold(a), fold(text)) - distance(fold(b), fold(text)));
    sentences.push(
      `${name} has no value ${literal(text)}. It has ${nearest.slice(0, SHOWN_VALUES).map(literal).join(', ')}.`,
    );
  }
  return sentences;
}

function comparisonsIn(sql: string): [column: string, text: string][] {
  const tokens = withoutComments(looseTokens(sql));
  let column: string | undefined;
  return tokens.flatMap((token, at): [string, string][] => {
    const before = tokens[at - 1];
    if (['=', 'IN'].includes(keywordOf(token)))
      column = before && ['word', 'quoted'].includes(before.kind) ? unquote(before) : undefined;
    else if (token.kind === 'string') return column ? [[column, unquote(token)]] : [];
    else if (!['(', ','].includes(keywordOf(token))) column = undefined;
    return [];
  });
}

/** Those that share the text's longest word, or else any. They are read as any query is, so `deny` holds. */
async function valuesNear(path: string, column: string, text: string, means: AskDependencies): Promise<string[]> {
  const source = sourceOf(path);
  const own = means.sources.find(({ name }) => name === source)?.dialect;
  // A source without SQL is queried through DuckDB, under its own name.
  const dialect = isSql(own) ? own : DUCKDB;
  const table = isSql(own) ? namesOfPath(path) : [source, ...namesOfPath(path)];
  const name = quoteNames([column], dialect.identifierQuote);
  const select = `SELECT DISTINCT ${name} FROM ${quoteNames(table, dialect.identifierQuote)}`;
  const [word = ''] = wordsOf(text.toLowerCase()).sort((a, b) => b.length - a.length);
  // A word has only letters and digits, so it needs no escapes.
  for (const condition of [` WHERE lower(${name}) LIKE '%${word}%'`, '']) {
    try {
      const sql = dialect.limitRows(select + condition, VALUES_READ);
      const { rows } = await means.query({ sql, source: isSql(own) ? source : undefined });
      if (rows.length > 0) return rows.flatMap(([value]) => (value === null ? [] : String(value)));
    } catch (error) {
      means.signal.throwIfAborted();
      if (!(error instanceof PinaxError)) throw error;
    }
  }
  return [];
}

function literal(text: string): string {
  return quoteNames([shorten(text, 100)], "'");
}
