import type { Kind } from '../../model/kinds.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { tokenCounter } from '../../support/token-count.js';
import { lines, shorten } from '../../support/wording.js';
import { type Index, rank } from '../candidates/candidates.js';
import { shardsFor } from '../shared/shards.js';
import type { Card } from './snippet.js';
import { cardMaker } from './render.js';
import { DOCUMENTS_WEIGHED } from './definitions.js';
import { COMPACT, type Notation } from './notation.js';
import { select } from './choose.js';
import { Sheet } from './budgeted-text.js';

/** Of the budget, for short forms, before the best entries get their fuller ones. */
const BREADTH = 0.75;

export interface ContextResult {
  text: string;
  tokens: number;
  paths: string[];
  truncated: boolean;
}

export interface ContextRequest {
  question: string;
  maxTokens: number;
  sources: readonly ConfiguredSource[];
  kinds?: Kind[];
  notation?: Notation;
  /** See `select`. */
  isFocused?: boolean;
  /** What the reader must know of the catalog's state. */
  notice(modelFault?: string): Promise<string | undefined>;
}

/** The tables, joins, sections and tools that a question needs, as one text within a budget. */
export async function buildContext(index: Index, request: ContextRequest): Promise<ContextResult> {
  // In a question, quotes mark a value that the answer is about, and no phrase that a page must have.
  const text = request.question.replace(/["“”„]/g, ' ');
  const rankings = await rank(index, text, { kinds: request.kinds }, { wanted: DOCUMENTS_WEIGHED, isQuestion: true });
  const { paths: chosen, definitions, caveat } = await select(index.reader, rankings, request);
  const count = await tokenCounter();

  const caveats = lines(caveat, await request.notice(rankings.modelFault));
  const preface = shortened(caveats, (short) => count(short) <= request.maxTokens / 2);
  const budget = request.maxTokens - (preface ? count(`${preface}\n`) : 0);
  const { sources, notation = COMPACT } = request;
  const headings = new Map(sources.map((source) => [source.name, notation.source(source)]));
  const sheet = new Sheet(count, (name) => headings.get(name) ?? name);
  const shardsOf = await shardsFor(index.reader, chosen, text);
  const cardOf = cardMaker(index.reader, rankings, definitions, sources, notation);

  const waiting: Card[] = [];
  for (const shard of chosen.flatMap(shardsOf)) {
    const card = await cardOf(shard);
    if (card && (waiting.length > 0 || !sheet.put(card, 0, budget * (sheet.cards.length > 0 ? BREADTH : 1))))
      waiting.push(card);
  }
  for (const card of sheet.cards) sheet.put(card, 1, budget);
  const left = waiting.filter((card) => !sheet.put(card, 0, budget));
  for (const card of request.isFocused ? [] : sheet.cards) sheet.addLeads(card, budget);
  for (const card of sheet.cards) sheet.put(card, card.texts.length - 1, budget);

  const [best] = sheet.cards.length === 0 ? left : [];
  const tooSmall = best && shortened(`Raise max_tokens to see ${best.path}`, (short) => count(short) <= budget);
  const whole = lines(preface, sheet.text(), tooSmall);
  return {
    text: whole,
    tokens: count(whole),
    paths: sheet.cards.map(({ path }) => path),
    truncated: left.length > 0 || sheet.isShortened,
  };
}

function shortened(text: string, fits: (text: string) => boolean): string {
  let short = shorten(text, 1000);
  while (short.length > 2 && !fits(short)) short = shorten(short, Math.floor(short.length * 0.8));
  return short;
}
