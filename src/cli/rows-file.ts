import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { rename, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Cell } from '../core/cells.js';
import type { Cursor } from '../core/database.js';
import { tabbed } from '../text/delimited.js';
import { printStream } from './output.js';
import { csvLine } from './row-formats.js';

type Answer = Cursor & { sources: string[]; dialect: string };
type Rows = AsyncIterable<Cell[]>;

const CHUNK_CHARS = 65_536;

/** Returns the number of rows. A file appears only once it is whole, so a failure leaves what was there. */
export async function writeRows(answer: Answer, file: string, format: 'csv' | 'tsv' | 'json'): Promise<number> {
  const existing = await stat(file).catch(() => undefined);
  // Such as a pipe, which renaming would replace.
  const isDirect = existing !== undefined && !existing.isFile();
  const [draft, spool] = [isDirect ? file : `${file}.${process.pid}.part`, join(tmpdir(), `pinax-${randomUUID()}`)];
  let count = 0;
  async function* counted(): Rows {
    for await (const row of answer.isOpenEnded ? spooled(answer, spool) : answer.rows) {
      count++;
      yield row;
    }
  }
  try {
    const lines =
      format === 'json'
        ? jsonLines(answer, counted())
        : delimited(answer, counted(), format === 'csv' ? csvLine : (row) => `${tabbed(row)}\n`);
    await printStream(chunked(lines), draft);
    if (!isDirect) await rename(draft, file);
    return count;
  } finally {
    await Promise.all([spool, ...(isDirect ? [] : [draft])].map((temporary) => rm(temporary, { force: true })));
  }
}

/** Only the last document tells all the columns, so the rows wait in a file. */
async function* spooled({ columns, rows }: Cursor, file: string): Rows {
  async function* lines(): AsyncGenerator<string> {
    for await (const row of rows)
      yield `${JSON.stringify(row).replace(/[\u2028\u2029]/g, (separator) => `\\u${separator.charCodeAt(0).toString(16)}`)}\n`;
  }
  await writeFile(file, chunked(lines()), { mode: 0o600 });
  for await (const line of createInterface({ input: createReadStream(file) })) {
    const row: Cell[] = JSON.parse(line);
    yield columns.map((_, at) => row[at] ?? null);
  }
}

async function* delimited({ columns }: Cursor, rows: Rows, line: (cells: Cell[]) => string): AsyncGenerator<string> {
  const header = (): string => line(columns.map(({ name }) => name));
  let hasHeader = false;
  for await (const row of rows) {
    yield hasHeader ? line(row) : header() + line(row);
    hasHeader = true;
  }
  if (!hasHeader) yield header();
}

async function* jsonLines({ columns, sources, dialect }: Answer, rows: Rows): AsyncGenerator<string> {
  let separator = '\n';
  yield '{"rows":[';
  for await (const row of rows) {
    yield separator + JSON.stringify(row);
    separator = ',\n';
  }
  const rest = { columns: columns.map(({ name, type }) => ({ name, type })), truncated: false, sources, dialect };
  yield `\n],${JSON.stringify(rest).slice(1)}\n`;
}

async function* chunked(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let chunk = '';
  for await (const line of lines) {
    chunk += line;
    if (chunk.length < CHUNK_CHARS) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}
