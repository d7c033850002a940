import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { createDatabase, lacksServer } from '../../test/support/databases.js';
import { allRows } from '../model/database.js';
import { needsQuotes, quoteNames } from '../sql/quoting.js';
import { SOURCE_TYPES } from './registry.js';

const KEYWORDS = {
  postgres: 'SELECT word FROM pg_get_keywords()',
  mysql: 'SELECT word FROM information_schema.keywords',
  duckdb: 'SELECT keyword_name FROM duckdb_keywords()',
};
const WORDS_AT_ONCE = 50;

/** No statement lists SQLite's keywords, so they come from the source that its driver was compiled from. */
function sqliteKeywords() {
  const driver = dirname(createRequire(import.meta.url).resolve('better-sqlite3/package.json'));
  const source = readFileSync(join(driver, 'deps/sqlite3/sqlite3.c'), 'latin1');
  return Array.from(source.matchAll(/testcase\( i==\d+ \); \/\* ([A-Z_]+) \*\//g), ([, word]) => word);
}

// MariaDB and SQLite don't say which keywords are reserved, so every engine is asked to take each keyword as a name.
test.each(['sqlite', 'duckdb', 'postgres', 'mysql', 'oracle-mysql'].filter((engine) => !lacksServer(engine)))(
  '%s takes every keyword that its dialect leaves bare as the name of a column and of a table',
  async (engine) => {
    const { source, sql } = await createDatabase(engine);
    await sql('CREATE TABLE t (a INT)');
    const type = SOURCE_TYPES.find(({ name }) => name === source.type);
    const database = await type.openDatabase(
      z.object(type.settings).parse({ ...source, ...(await type.recognize(source.url ?? source.path)) }),
    );
    onTestFinished(() => database.close());
    const limits = { signal: new AbortController().signal, timeoutMs: 30_000, maxRows: 10_000 };
    const query = (sql) => allRows(database.run({ sql }, limits));

    /** Tries them all in one query, and halves the list if that fails. */
    async function wordsThatNeedQuotes(words) {
      const probes = words.flatMap((word) => {
        const quoted = quoteNames([word], type.dialect.identifierQuote);
        return [
          `(SELECT ${word} FROM (SELECT 42 AS ${quoted}) q)`,
          `(WITH ${quoted} AS (SELECT 42 AS x) SELECT x FROM ${word})`,
        ];
      });
      const [row] = await query(`SELECT ${probes}`).catch(() => []);
      if (row?.every((value) => value === 42)) return [];
      if (words.length === 1) return words;
      const half = Math.ceil(words.length / 2);
      return [...(await wordsThatNeedQuotes(words.slice(0, half))), ...(await wordsThatNeedQuotes(words.slice(half)))];
    }

    const keywords = engine === 'sqlite' ? sqliteKeywords() : (await query(KEYWORDS[type.name])).flat();
    expect(keywords.length).toBeGreaterThan(140);
    expect(await wordsThatNeedQuotes(['plain', 'select', 'null'])).toEqual(['select', 'null']);

    const bare = keywords.map((word) => word.toLowerCase()).filter((word) => !needsQuotes(word, type.dialect));
    const missing = [];
    for (let at = 0; at < bare.length; at += WORDS_AT_ONCE)
      missing.push(...(await wordsThatNeedQuotes(bare.slice(at, at + WORDS_AT_ONCE))));
    expect(missing).toEqual([]);
  },
);
