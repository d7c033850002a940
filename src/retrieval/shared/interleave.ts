import type { CatalogReader } from '../../adapters/store/reader.js';
import type { Kind } from '../../model/kinds.js';
import { documentFits, type Fit, jointFit } from './coverage.js';
import type { Rankings } from '../candidates/candidates.js';
import { inOrder, type Ranked } from '../candidates/ranking.js';

/** How many of a kind's best entries show how well it fits. */
const WITNESSES = 3;
/** At this place within its kind, an entry counts half. */
const HALVING_PLACE = 5;
/** Keeps a kind in its own order even where it has nothing of the question. */
const LEAST_FIT = 0.05;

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
  const fits = new Map<Kind, number>();
  const found: Fit[] = [];
  for (const { kind, ranked } of rankings.kinds) {
    const paths = ranked.slice(0, WITNESSES).map(({ path }) => path);
    const own =
      kind === 'document'
        ? [...(await documentFits(reader, rankings, paths)).values()]
        : [await jointFit(reader, rankings, kind, paths)];
    fits.set(kind, Math.max(0, ...own.map(({ share }) => share)));
    found.push(...own);
  }
  const entries = rankings.kinds.flatMap(({ kind, ranked }) =>
    ranked.map(({ path, score }, place) => {
      const share = score / (ranked[0]?.score || 1);
      return {
        path,
        kind,
        share,
        score: (Math.max(LEAST_FIT, fits.get(kind) ?? 0) * share) / (1 + place / HALVING_PLACE),
      };
    }),
  );
  const missing = rankings.question.words.filter((_, at) => found.every(({ strengths }) => !strengths[at]));
  return { entries: inOrder(entries), fits, missing: missing.map(({ word }) => word) };
}
