// Finds the sections that define a term of the question, and the tables and columns that their code names.
import { stemmer } from 'stemmer';
import type { EntryReader } from '../../adapters/store/reader.js';
import { namesInCode } from '../../model/code-names.js';
import { isDocumentName, leafOf, namesOfPath, pathOfNames, sourceOf } from '../../model/paths.js';
import { STOP_WORDS } from '../../model/terms/stop-words.js';
import { subwordsOf } from '../../model/terms/terms.js';
import { tablesBetween } from '../candidates/join-graph.js';
import type { Ranking } from '../candidates/ranking.js';
import type { LoadedEntry } from '../shared/load-entries.js';
import { sectionsOf } from './document-snippet.js';
import type { Shortlist } from './shortlist.js';

const GLOSSARY = /glossar|definitions|terminolog|dictionary|\bterms\b|\bkpis\b|\bmetrics\b/i;
const MAX_NAMES = 100;
const MAX_TABLES = 6;

export interface Definitions {
  /** For each page, the anchors of its sections whose heading is a term of the question. */
  definingSections: ReadonlyMap<string, string[]>;
  /** The tables that those sections, and the pages that are definitions as a whole, name in inline code, and those that join them to the best table. */
  definedTables: string[];
  /** The stems of all the names in that code, which make a column relevant. */
  definedTerms: string[];
}

/** A page whose title is a term of the question counts as a whole. */
export async function findDefinitions(
  reader: Pick<EntryReader, 'pathsWithLeaves'>,
  pages: LoadedEntry[],
  { definitions: wholePages, question: { stems }, rankings }: Shortlist,
): Promise<Definitions> {
  const isTerm = (title: string): boolean => {
    const words = subwordsOf(title).filter((word) => !STOP_WORDS.has(word));
    return words.length > 0 && words.every((word) => stems.has(stemmer(word)));
  };
  const sections = pages
    .filter(({ entry }) => entry.status !== 'deprecated')
    .flatMap(({ entry }) =>
      sectionsOf(entry)
        .filter(({ heading }) => wholePages.has(entry.path) || (heading && isTerm(heading.title)))
        .map(({ heading, markdown }) => ({ entry, anchor: heading?.anchor ?? '', names: inlineNames(markdown) })),
    );
  const parts = sections.flatMap(({ names }) => names.flat()).slice(0, MAX_NAMES);
  const leaves = [...new Set(parts.map((part) => leafOf(pathOfNames('', part))))];
  const namesakes = leaves.length > 0 ? await reader.pathsWithLeaves(leaves) : [];
  const tenants = rankings.get('table')?.tenants;
  const paths = namesakes.filter((path) => !isDocumentName(path) && !tenants?.isFolded(path));

  const definingSections = new Map<string, string[]>();
  const tables = new Set<string>();
  const terms = new Set<string>();
  for (const { entry, anchor, names } of sections) {
    const named = names.flatMap((name) => tableNamed(name, paths) ?? []);
    // In another page, a heading such as "Results" defines nothing.
    if (named.length === 0 && !GLOSSARY.test(`${entry.path} ${entry.title}`)) continue;
    if (!wholePages.has(entry.path))
      definingSections.set(entry.path, [...(definingSections.get(entry.path) ?? []), anchor]);
    for (const path of named) tables.add(path);
    for (const word of names.flatMap((name) => subwordsOf(name.at(-1) ?? ''))) terms.add(stemmer(word));
  }
  const named = [...tables].slice(0, MAX_TABLES);
  const definedTables = [...new Set([...named, ...(await connectingTables(named, rankings.get('table')))])];
  return { definingSections, definedTables, definedTerms: [...terms] };
}

/** The tables on the shortest way from the best table to one of these. */
async function connectingTables(named: string[], ranking?: Ranking): Promise<string[]> {
  const best = ranking?.ranked[0]?.path;
  if (named.length === 0 || !best || !ranking.joins) return [];
  await ranking.joins.expandBetween([best, ...named]);
  const scores = new Map(ranking.ranked.map(({ path, score }) => [path, score]));
  const previous = ranking.joins.shortestPaths(best, (path) => scores.get(path) ?? 0);
  const ways = named.filter((end) => previous.has(end)).map((end) => tablesBetween(previous, end));
  return ways.sort((a, b) => a.length - b.length)[0] ?? [];
}

/** The dotted names in inline code, in lower case. */
function inlineNames(markdown: string): string[][] {
  const code = markdown.match(/(?<!`)`[^`\n]+`(?!`)/g) ?? [];
  return code.flatMap((span) => namesInCode(span.toLowerCase()));
}

/** The only table that a name means, as it stands or without its last part, which may be a column. */
function tableNamed(name: string[], paths: string[]): string | undefined {
  for (const parts of [name, name.slice(0, -1)].filter(({ length }) => length > 0)) {
    const ending = `/${parts.join('/')}`;
    const [only, second] = paths.filter((path) =>
      [`/${path}`, `/${sourceOf(path)}/${namesOfPath(path).at(-1)}`].some((full) =>
        full.toLowerCase().endsWith(ending),
      ),
    );
    if (only) return second ? undefined : only;
  }
  return undefined;
}
