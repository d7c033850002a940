import type { Kind } from '../../model/kinds.js';
import type { Candidates } from '../candidates/candidates.js';
import { type Ranked, relativeToBest, sortByScore } from '../candidates/ranking.js';
import { type Coverage, documentCoverage, jointCoverage } from './coverage.js';
import type { LoadedEntries, LoadedEntry } from './load-entries.js';

/** A kind's coverage is measured on this many of its best entries. */
const SAMPLE_SIZE = 3;
/** At this place within its kind, an entry's score counts half. */
const HALVING_PLACE = 5;
/** Keeps a kind's entries in their order even if they cover nothing of the question. */
const MIN_COVERAGE = 0.05;

/** How each kind's sample is measured. A document answers a question alone, while tables and tools do so together. */
const MEASURES: Record<Kind, (candidates: Candidates, sample: LoadedEntry[]) => Coverage[]> = {
  document: (candidates, sample) => sample.map((document) => documentCoverage(candidates, document)),
  table: (candidates, sample) => [jointCoverage(candidates, sample)],
  tool: (candidates, sample) => [jointCoverage(candidates, sample)],
};

export interface InterleavedEntry extends Ranked {
  kind: Kind;
  /** The entry's own score, divided by the best score of its kind. */
  relativeScore: number;
}

export interface Interleaved {
  /** All candidates, best first. */
  entries: InterleavedEntry[];
  /** For each kind, how much of the question its best entries cover, up to 1. */
  coverageByKind: Map<Kind, number>;
  /** The words of the question that the best entries of every kind lack. */
  missingWords: string[];
}

/** The paths of the entries that `interleave` needs to have loaded. */
export function samplePaths({ rankings }: Candidates): string[] {
  return [...rankings.values()].flatMap(({ ranked }) => ranked.slice(0, SAMPLE_SIZE).map(({ path }) => path));
}

/** Merges the rankings of all kinds. The kind that covers most of the question leads, and gives way further down its ranking. */
export function interleave(candidates: Candidates, loaded: LoadedEntries): Interleaved {
  const entries: InterleavedEntry[] = [];
  const coverageByKind = new Map<Kind, number>();
  const measured: Coverage[] = [];
  for (const [kind, { ranked }] of candidates.rankings) {
    const sample = ranked.slice(0, SAMPLE_SIZE).flatMap(({ path }) => loaded.get(path) ?? []);
    const ofSample = MEASURES[kind](candidates, sample);
    const coverage = Math.max(0, ...ofSample.map(({ share }) => share));
    measured.push(...ofSample);
    coverageByKind.set(kind, coverage);
    for (const [place, { path, score: ownScore }] of ranked.entries()) {
      const relativeScore = relativeToBest(ownScore, ranked);
      const score = (Math.max(MIN_COVERAGE, coverage) * relativeScore) / (1 + place / HALVING_PLACE);
      entries.push({ path, kind, relativeScore, score });
    }
  }
  const missing = candidates.question.words.filter((_, at) => measured.every(({ byWord }) => !byWord[at]));
  return { entries: sortByScore(entries), coverageByKind, missingWords: missing.map(({ word }) => word) };
}
