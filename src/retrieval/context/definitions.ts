import { stemmer } from 'stemmer';
import type { CatalogReader } from '../../adapters/store/reader.js';
import { reachesEntry } from '../../catalog/links/edges.js';
import { isComputation } from '../../model/computation.js';
import type { Kind } from '../../model/kinds.js';
import { piecesOf } from '../../model/terms/terms.js';
import type { Rankings } from '../candidates/candidates.js';
import { inOrder } from '../candidates/ranking.js';

export const DOCUMENTS_WEIGHED = 30;
const MAX_FOLLOWED = 5;
const LINKS_WEIGHED = 100;
const MAX_COMPUTATIONS = 2;

/** A page whose title is among the question's words defines them, and so goes first. Returns the paths of such pages. */
export async function promoteDefinitions(reader: CatalogReader, { kinds, question }: Rankings): Promise<Set<string>> {
  const ranked = kinds.find(({ kind }) => kind === 'document')?.ranked ?? [];
  const asked = new Set(piecesOf(question.text).map(stemmer));
  const pages = await reader.summaries(ranked.slice(0, DOCUMENTS_WEIGHED).map(({ path }) => path));
  const defining = pages.filter(
    ({ title, status }) =>
      status !== 'deprecated' &&
      piecesOf(title)
        .map(stemmer)
        .every((stem) => asked.has(stem)),
  );
  const paths = new Set(defining.map(({ path }) => path));
  const best = ranked[0]?.score ?? 0;
  for (const page of ranked) if (paths.has(page.path)) page.score = best + page.score / DOCUMENTS_WEIGHED;
  inOrder(ranked);
  return paths;
}

/** What these pages link to, since a definition rests on others. */
export async function foundationsOf(
  reader: CatalogReader,
  definitions: ReadonlySet<string>,
  kinds?: Kind[],
): Promise<string[]> {
  const targets = (await reader.linksFrom([...definitions])).filter(reachesEntry).map(({ target }) => target);
  const entries = await reader.summaries([...new Set(targets)].slice(0, DOCUMENTS_WEIGHED));
  return entries
    .flatMap(({ path, kind, status }) =>
      kinds?.includes(kind) === false || status === 'deprecated' || definitions.has(path) ? [] : path,
    )
    .slice(0, MAX_FOLLOWED);
}

/** The computations that these pages link to, which are the sanctioned way to get their figures. */
export async function computationsOf(reader: CatalogReader, pages: string[]): Promise<string[]> {
  const targets = (await reader.linksFrom(pages)).flatMap((link) =>
    reachesEntry(link) && !link.isDerived ? link.target : [],
  );
  const entries = await reader.summaries([...new Set(targets)].slice(0, LINKS_WEIGHED));
  return entries
    .flatMap((entry) => (isComputation(entry) && entry.status !== 'deprecated' ? entry.path : []))
    .slice(0, MAX_COMPUTATIONS);
}
