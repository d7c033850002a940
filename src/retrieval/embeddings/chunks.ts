import type { Passage } from '../../model/entry.js';
import type { Kind } from '../../model/kinds.js';
import { type IndexableEntry, textsOf } from '../../model/terms/field-terms.js';
import { subwordsOf } from '../../model/terms/terms.js';
import { oneLine, shorten } from '../../support/wording.js';

/** About as much as a small model reads. */
const CHUNK_CHARS = 1000;
/** The most chunks of one document. The rest of it is found only by its words. */
const MAX_CHUNKS = 64;
/** The next chunk of a text. The first alternative that matches wins. */
const NEXT_CHUNK = new RegExp(
  [
    `\\S.{0,${CHUNK_CHARS}}$`, // All of the rest.
    `\\S.{${CHUNK_CHARS / 2},${CHUNK_CHARS}}[.。!?](?= )`, // Up to the end of a sentence.
    `\\S.{0,${CHUNK_CHARS}}(?= )`, // Up to the end of a word.
    `\\S.{0,${CHUNK_CHARS}}`,
  ].join('|'),
  'gu',
);

export interface Chunk {
  text: string;
  /** The index of the passage that the text comes from. */
  passage: number;
}

const CHUNKERS: Record<Kind, (entry: IndexableEntry, passages: Passage[]) => Chunk[]> = {
  document: documentChunks,
  table: (entry) => [summaryChunk(entry, textsOf(entry).parts)],
  tool: (entry) => [summaryChunk(entry, [])],
};

/** The texts that are embedded for an entry. There is at least one. */
export function chunksOf(entry: IndexableEntry & { kind: Kind }, passages: Passage[]): Chunk[] {
  return CHUNKERS[entry.kind](entry, passages);
}

/** The name, the description and the columns in one text. Names are split into words, which models understand better. */
function summaryChunk(entry: IndexableEntry, columns: string[]): Chunk {
  const inWords = (name: string): string => subwordsOf(name).join(' ');
  const about = [...textsOf(entry).description, columns.map(inWords).join(', ')].filter(Boolean).join('. ');
  return { text: shorten(oneLine(`${inWords(entry.title)}: ${about}`), CHUNK_CHARS), passage: 0 };
}

function documentChunks({ title, description }: IndexableEntry, passages: Passage[]): Chunk[] {
  const chunks: Chunk[] = [];
  for (const [passage, { heading, text }] of passages.entries()) {
    const label = shorten([...new Set([title, heading])].filter(Boolean).join(': '), CHUNK_CHARS / 4);
    const wanted = text.slice(0, CHUNK_CHARS * (MAX_CHUNKS - chunks.length));
    for (const [part] of oneLine(wanted).matchAll(NEXT_CHUNK)) chunks.push({ text: `${label}. ${part}`, passage });
    if (chunks.length >= MAX_CHUNKS) break;
  }
  const summary = { text: shorten(`${title}. ${description ?? ''}`, CHUNK_CHARS), passage: chunks[0]?.passage ?? 0 };
  return (description || chunks.length === 0 ? [summary, ...chunks] : chunks).slice(0, MAX_CHUNKS);
}
