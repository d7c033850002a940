import type { Kind } from '../core/entry.js';
import { groupBy } from '../core/records.js';
import { termCounter } from '../core/shape-terms.js';
import type { CatalogReader } from '../store/reader.js';
import { Excerpter } from './excerpt.js';
import type { KindRanking, Rankings } from './rank.js';
import { inOrder, type Ranked } from './ranking.js';
import { sum } from './shape-scores.js';

/** How many of a kind's best entries show how well it fits. */
const WITNESSES = 3;
/** At this place within its kind, an entry counts half. */
const HALVING_PLACE = 5;
/** An entry this close in meaning fits as well as one that has every word. */
const SAME_SUBJECT = 0.7;

export interface Mixed extends Ranked {
  kind: Kind;
  /** Its score as a share of the best of its kind. */
  share: number;
}

export interface Mix {
  entries: Mixed[];
  /** For each kind, how much of the question its best entries have, up to 1. */
  fits: Map<Kind, number>;
  /** The words of the question that none of them has. */
  missing: string[];
}

/** One order for all kinds. The kind that has most of the question leads, and gives way the more it has had its turn. */
export async function mix(reader: CatalogReader, rankings: Rankings): Promise<Mix> {
  const { words } = rankings.question;
  const fits = new Map<Kind, number>();
  const seen = new Set<number>();
  for (const ranking of rankings.kinds) {
    const strengths = await wordsFound(reader, ranking, rankings);
    const byWords =
      sum(words.map(({ weight }, at) => weight * (strengths[at] ?? 0))) / sum(words.map(({ weight }) => weight));
    const [nearest] = rankings.meaning?.entries.get(ranking.kind)?.values() ?? [];
    fits.set(ranking.kind, Math.max(byWords || 0, Math.min(1, (nearest?.closeness ?? 0) / SAME_SUBJECT)));
    for (const [at, strength] of strengths.entries()) if (strength > 0) seen.add(at);
  }
  const entries = rankings.kinds.flatMap(({ kind, ranked }) =>
    ranked.map(({ path, score }, place) => {
      const share = score / (ranked[0]?.score || 1);
      return { path, kind, share, score: (Math.max(0.05, fits.get(kind) ?? 0) * share) / (1 + place / HALVING_PLACE) };
    }),
  );
  return { entries: inOrder(entries), fits, missing: words.filter((_, at) => !seen.has(at)).map(({ word }) => word) };
}

/** For each word of the question, how surely one of a kind's best entries has it. */
async function wordsFound(
  reader: CatalogReader,
  { kind, ranked }: KindRanking,
  { question, query, readings }: Rankings,
): Promise<number[]> {
  const paths = ranked.slice(0, WITNESSES).map(({ path }) => path);
  if (kind === 'document') {
    const labels = (await reader.summaries(paths)).flatMap(({ path, title, description = '', tags }) => [
      path,
      title,
      description,
      ...tags,
    ]);
    const passages = [...(await reader.passages(paths)).values()]
      .flat()
      .flatMap(({ heading = '', text }) => [heading, text]);
    const found = new Excerpter(query).termsIn([...labels, ...passages].join('\n'));
    return question.words.map(({ stem, compounds }) => Number([stem, ...compounds].some((term) => found.has(term))));
  }
  const termsOf = termCounter();
  const entries = await Promise.all(paths.map((path) => reader.entry(path)));
  const terms = new Set(entries.flatMap((entry) => (entry ? [...termsOf(entry).counts.keys()] : [])));
  const found = groupBy(
    readings.filter(({ term }) => terms.has(term)),
    ({ at }) => at,
  );
  return question.words.map((_, at) => Math.max(0, ...(found.get(at) ?? []).map(({ strength }) => strength)));
}
