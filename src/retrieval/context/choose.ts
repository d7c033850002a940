import type { CatalogReader } from '../../adapters/store/reader.js';
import type { Kind } from '../../model/kinds.js';
import { sourceOf } from '../../model/paths.js';
import { listed } from '../../support/wording.js';
import { documentFits } from '../shared/coverage.js';
import { type Mix, mix } from '../shared/interleave.js';
import type { Rankings } from '../candidates/candidates.js';
import { computationsOf, foundationsOf, promoteDefinitions } from './definitions.js';

/** For each kind: how many at most, the least share of its best score, and the least share of the best kind's fit. */
const WORTH_SHOWING = {
  table: { most: 30, share: 0.4, fit: 0.3 },
  document: { most: 8, share: 0.5, fit: 0.55 },
  tool: { most: 8, share: 0.5, fit: 0.5 },
};
const CLOSE_RIVAL = 0.8;
/** Below this, the reader is told that little fits. */
const WEAK_FIT = 0.35;
/** Where little fits, and that by meaning alone. */
const SHOWN_IF_REMOTE = 4;

export interface Selection {
  /** Best first. */
  paths: string[];
  /** The pages whose titles are in the question. */
  definitions: Set<string>;
  caveat?: string;
}

/** `isFocused` leaves out the tables of a source unless one of them comes close to the best. */
export async function select(
  reader: CatalogReader,
  rankings: Rankings,
  { isFocused, kinds }: { isFocused?: boolean; kinds?: Kind[] },
): Promise<Selection> {
  const definitions = await promoteDefinitions(reader, rankings);
  const mixed = await mix(reader, rankings);
  const { entries, fits } = mixed;
  const taken = { table: 0, document: 0, tool: 0 };
  const candidates = entries.filter(
    ({ kind, share }) => share >= WORTH_SHOWING[kind].share && taken[kind]++ < WORTH_SHOWING[kind].most,
  );
  const ownFits = await documentFits(
    reader,
    rankings,
    candidates.flatMap(({ kind, path }) => (kind === 'document' ? path : [])),
  );
  const leading = new Set(
    candidates.flatMap(({ kind, share, path }) => (kind === 'table' && share >= CLOSE_RIVAL ? sourceOf(path) : [])),
  );
  const bestFit = Math.max(...fits.values());
  const worthy = candidates.filter(
    ({ kind, path }) =>
      (definitions.has(path) ||
        (ownFits.get(path)?.share ?? fits.get(kind) ?? 0) >= WORTH_SHOWING[kind].fit * bestFit) &&
      (!isFocused || kind !== 'table' || leading.has(sourceOf(path))),
  );
  const chosen = worthy.map(({ path }) => path);
  const bestPage = worthy.find(({ kind }) => kind === 'document')?.path;
  // They stand right behind the page that leads to them, so that a small budget has them too.
  if (bestPage)
    chosen.splice(chosen.indexOf(bestPage) + 1, 0, ...(await computationsOf(reader, [bestPage, ...definitions])));
  const paths = [...new Set([...chosen, ...(await foundationsOf(reader, definitions, kinds))])];
  const caveat = caveatOn(mixed);
  const isRemote = caveat && mixed.missing.length === rankings.question.words.length;
  return { paths: isRemote ? paths.slice(0, SHOWN_IF_REMOTE) : paths, definitions, caveat };
}

function caveatOn({ entries, fits, missing }: Mix): string | undefined {
  if (entries.length === 0) return 'Nothing in the catalog fits this question.';
  if (Math.max(...fits.values()) >= WEAK_FIT || missing.length === 0) return undefined;
  return `Little in the catalog fits this question. The nearest entries lack: ${listed(missing)}.`;
}
