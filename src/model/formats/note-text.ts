// Writes a note as somebody's words. Pinax starts every line, so that nothing in a note can pass for a line of its own.
import { lines, oneLine, shorten } from '../../support/wording.js';
import { isVerified, type Note, type NoteOnTable } from '../notes.js';
import { nameOf } from '../paths.js';
import { isStale } from '../staleness.js';

const MAX_AUTHOR_CHARS = 60;
const MAX_QUESTION_CHARS = 500;
const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/;

/** A text on one line, without the control characters at which a terminal or another program might start a new one. */
export function plainLine(text: string): string {
  return oneLine(text.replace(/\p{Cc}/gu, ' '));
}

/** Who wrote a note and when, and how far it can be trusted. */
export function noteLabels(note: Note): string {
  // An author is named by the note itself, so the name must not be able to close the brackets or add a label.
  const author = note.author && shorten(plainLine(note.author.replace(/[[\],]/g, ' ')), MAX_AUTHOR_CHARS);
  const labels = [
    isVerified(note) ? 'verified' : 'unverified',
    note.isDrifted && 'drifted: it no longer fits the schema',
    isStale(note) && 'stale',
    author && `by ${author}`,
    note.writtenAt !== undefined && new Date(note.writtenAt).toISOString().slice(0, 10),
  ];
  return labels.filter(Boolean).join(', ');
}

/** A note under its table: where it comes from, and then its words. */
export function noteLines(note: NoteOnTable, options: QuoteOptions): string {
  const columns = note.columns.length > 0 ? ` on ${shorten(note.columns.join(', '), 200)}` : '';
  const shard = note.shard ? `, written for the shard ${nameOf(note.shard)}` : '';
  const heading = plainLine(`note ${note.path} [${noteLabels(note)}]${columns}${shard}`);
  return lines(`  ${heading}:`, quotedNote(note, options));
}

interface QuoteOptions {
  /** The most characters of the text. */
  chars: number;
  /** Longer SQL is left out, since a part of a query would mislead. */
  sqlChars: number;
}

export function quotedNote({ text, question, sql }: Note, { chars, sqlChars }: QuoteOptions): string {
  const showsSql = sql !== undefined && sql.length <= sqlChars;
  const quoted = [
    showsSql && question && `Question: ${shorten(plainLine(question), MAX_QUESTION_CHARS)}`,
    shorten(plainLine(text), chars),
    ...(showsSql ? sqlLines(`SQL: ${sql}`) : []),
  ];
  return lines(
    ...quoted.map((line) => line && `  > ${line}`),
    sql !== undefined && !showsSql && '  (the note also has SQL)',
  );
}

/** SQL goes on one line, unless a line break ends a comment or lies inside quotes. */
function sqlLines(sql: string): string[] {
  const written = sql.split(LINE_BREAK).map((line) => line.replace(/\p{Cc}/gu, ' '));
  const needsBreak = (line: string): boolean =>
    /--|#|\/\/|\$|\\|['"`]/.test(line.replace(/'[^'\\]*'|"[^"\\]*"|`[^`]*`/g, ''));
  if (written.slice(0, -1).some(needsBreak)) return written.map((line) => line || ' ');
  return [written.map((line) => line.trim()).join(' ')];
}
