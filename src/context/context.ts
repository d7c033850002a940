import type { ConfiguredSource } from '../core/source.js';
import { type Mix, type Mixed, mix } from '../search/mix.js';
import { type Index, rank } from '../search/rank.js';
import { shardsFor } from '../search/shards.js';
import { tokenCounter } from '../text/tokens.js';
import { lines, listed, shorten } from '../text/wording.js';
import type { Card } from './card.js';
import { cardMaker } from './card-maker.js';
import { DOCUMENTS_WEIGHED, foundationsOf, promoteDefinitions } from './definitions.js';
import { Sheet } from './sheet.js';

/** The most of each kind, and the least share of its best score that an entry must have. */
const WORTH_SHOWING = {
  table: { most: 30, share: 0.4 },
  document: { most: 8, share: 0.5 },
  tool: { most: 8, share: 0.5 },
};
/** A kind is left out if it has less than this share of what the best kind has of the question. */
const RIVAL_FIT = 0.3;
/** Below this, the reader is told that little fits. */
const WEAK_FIT = 0.4;
/** Of the budget, for short forms, before the best entries get their fuller ones. */
const BREADTH = 0.75;
const NOTHING = 'Nothing in the catalog fits this question.';

export interface Briefing {
  text: string;
  paths: string[];
  truncated: boolean;
}

export interface BriefingRequest {
  question: string;
  maxTokens: number;
  sources: readonly ConfiguredSource[];
  /** What the reader must know of the catalog's state. */
  notice(modelFault?: string): Promise<string | undefined>;
}

/** The tables, joins, sections and tools that a question needs, as one text within a budget. */
export async function brief(index: Index, request: BriefingRequest): Promise<Briefing> {
  // In a question, quotes mark a value that the answer is about, and no phrase that a page must have.
  const text = request.question.replace(/["“”„]/g, ' ');
  const rankings = await rank(index, text, {}, { wanted: DOCUMENTS_WEIGHED, isQuestion: true });
  const definitions = await promoteDefinitions(index.reader, rankings);
  const mixed = await mix(index.reader, rankings);
  const chosen = [
    ...new Set([...worthShowing(mixed).map(({ path }) => path), ...(await foundationsOf(index.reader, definitions))]),
  ];
  const count = await tokenCounter();

  const caveats = lines(caveatOn(mixed), await request.notice(rankings.modelFault));
  const preface = shortened(caveats, (short) => count(short) <= request.maxTokens / 2);
  const budget = request.maxTokens - (preface ? count(`${preface}\n`) : 0);
  const sheet = new Sheet(count, (name) => sourceHeading(name, request.sources));
  const shardFor = await shardsFor(index.reader, chosen, text);
  const cardOf = cardMaker(index.reader, rankings, definitions, request.sources);

  const waiting: Card[] = [];
  for (const path of chosen) {
    const card = await cardOf(shardFor(path));
    if (card && (waiting.length > 0 || !sheet.put(card, 0, budget * (sheet.cards.length > 0 ? BREADTH : 1))))
      waiting.push(card);
  }
  for (const card of sheet.cards) sheet.put(card, 1, budget);
  const left = waiting.filter((card) => !sheet.put(card, 0, budget));
  for (const card of sheet.cards) sheet.put(card, card.texts.length - 1, budget);

  const [best] = sheet.cards.length === 0 ? left : [];
  const tooSmall = best && shortened(`Raise max_tokens to see ${best.path}`, (short) => count(short) <= budget);
  return {
    text: lines(preface, sheet.text(), tooSmall),
    paths: sheet.cards.map(({ path }) => path),
    truncated: left.length > 0 || sheet.isShortened,
  };
}

function worthShowing({ entries, fits }: Mix): Mixed[] {
  const bestFit = Math.max(...fits.values());
  const taken = { table: 0, document: 0, tool: 0 };
  return entries.filter(
    ({ kind, share }) =>
      (fits.get(kind) ?? 0) >= RIVAL_FIT * bestFit &&
      share >= WORTH_SHOWING[kind].share &&
      taken[kind]++ < WORTH_SHOWING[kind].most,
  );
}

function caveatOn({ entries, fits, missing }: Mix): string | undefined {
  if (entries.length === 0) return NOTHING;
  if (Math.max(...fits.values()) >= WEAK_FIT || missing.length === 0) return undefined;
  return `Little in the catalog fits this question. The nearest entries lack: ${listed(missing)}.`;
}

function shortened(text: string, fits: (text: string) => boolean): string {
  let short = shorten(text, 1000);
  while (short.length > 2 && !fits(short)) short = shorten(short, Math.floor(short.length * 0.8));
  return short;
}

function sourceHeading(name: string, sources: readonly ConfiguredSource[]): string {
  const { dialect, isQueryable } = sources.find((source) => source.name === name) ?? {};
  const language = dialect?.quote ? `${dialect?.name} dialect` : `${dialect?.name} pipelines`;
  return `# Tables in ${name} (${isQueryable ? language : "can't be queried"})`;
}
