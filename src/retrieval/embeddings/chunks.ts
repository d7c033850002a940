import type { Passage } from '../../model/entry.js';
import { type Shaped, textsOf } from '../../model/terms/field-terms.js';
import { piecesOf } from '../../model/terms/terms.js';
import { oneLine, shorten } from '../../support/wording.js';

/** About as much as a small model reads. */
const CHUNK_CHARS = 1000;
/** Of one document. The rest is found by its words. */
const MAX_CHUNKS = 64;
const STRETCH = new RegExp(
  `\\S.{0,${CHUNK_CHARS}}$|\\S.{${CHUNK_CHARS / 2},${CHUNK_CHARS}}[.。!?](?= )|\\S.{0,${CHUNK_CHARS}}(?= )|\\S.{0,${CHUNK_CHARS}}`,
  'gu',
);

export interface Chunk {
  text: string;
  passage: number;
}

/** The texts that stand for an entry: at least one. Names are split into words, which is what a model has learnt. */
export function chunksOf(entry: Shaped, passages: Passage[]): Chunk[] {
  if (!entry.table && !entry.tool) return documentChunks(entry, passages);
  const inWords = (name: string): string => piecesOf(name).join(' ');
  const { description, parts } = textsOf(entry);
  const about = [...description, entry.table && parts.map(inWords).join(', ')].filter(Boolean).join('. ');
  return [{ text: shorten(oneLine(`${inWords(entry.title)}: ${about}`), CHUNK_CHARS), passage: 0 }];
}

function documentChunks({ title, description }: Shaped, passages: Passage[]): Chunk[] {
  const chunks: Chunk[] = [];
  for (const [passage, { heading, text }] of passages.entries()) {
    const label = shorten([...new Set([title, heading])].filter(Boolean).join(': '), CHUNK_CHARS / 4);
    const wanted = text.slice(0, CHUNK_CHARS * (MAX_CHUNKS - chunks.length));
    for (const [stretch] of oneLine(wanted).matchAll(STRETCH)) chunks.push({ text: `${label}. ${stretch}`, passage });
    if (chunks.length >= MAX_CHUNKS) break;
  }
  const summary = { text: shorten(`${title}. ${description ?? ''}`, CHUNK_CHARS), passage: chunks[0]?.passage ?? 0 };
  return (description || chunks.length === 0 ? [summary, ...chunks] : chunks).slice(0, MAX_CHUNKS);
}
