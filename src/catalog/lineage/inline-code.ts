// Links inline code to the tables and columns that it names. Code may just as well be an option, a variable or a file,
// so a name that could be one of those needs some sign that the page is about the database.
import type { CodeMention } from '../../model/mentions.js';
import { nameOf, sourceOf } from '../../model/paths.js';
import type { CatalogView } from './catalog-view.js';
import type { Findings } from './findings.js';

/** Several words in one name, as in `order_items`. Such a name seldom fits by chance, so it counts as several. */
const SNAKE_CASE = /[^_]_[^_]/;
const SNAKE_CASE_WEIGHT = 3;

interface Match {
  target: string;
  column?: string;
}

type Candidate = Match & CodeMention;

/** Call it after the page's other mentions are resolved, since their links show which sources the page is about. */
export function resolveInlineCode(mentions: CodeMention[], catalog: CatalogView, found: Findings): void {
  const matched = mentions.flatMap((mention): Candidate | [] => {
    const [only, second] = matchesOf(mention.names, catalog);
    if (!only) reportIfGone(mention, catalog, found);
    return only && !second ? { ...mention, ...only } : [];
  });
  if (matched.length === 0) return;
  const linked = found.targets();
  const tables = [...new Set([...linked, ...matched.map(({ target }) => target)])].flatMap(
    (path) => catalog.find(path) ?? [],
  );
  const isColumn = (name: string, except?: string): boolean =>
    tables.some((table) => table.path !== except && catalog.column(table, name));
  // Beside a table with a column `address`, that word need not mean the table `address`.
  const candidates = matched.filter(
    ({ names, isCalledTable, target }) => isCalledTable || !isColumn(names.join('.'), target),
  );

  const signs = fitsMostly(mentions, candidates, isColumn) ? candidates : candidates.filter(isSure);
  const sources = new Set([...linked, ...signs.map(({ target }) => target)].map(sourceOf));
  for (const { names, line, target, column } of candidates) {
    if (!sources.has(sourceOf(target)) && !found.recall('code', ...names)) continue;
    found.remember(JSON.stringify([target, column]), 'code', ...names);
    found.link({ relation: 'mentions', target, column, line });
  }
}

function isSure({ names, isCalledTable, isInExpression }: CodeMention): boolean {
  return isCalledTable === true || (names.length > 1 && !isInExpression);
}

/** Whether at least half of the page's names are tables, as the database spells them, or columns of those tables. */
function fitsMostly(mentions: CodeMention[], candidates: Candidate[], isColumn: (name: string) => boolean): boolean {
  const textOf = ({ names }: CodeMention): string => names.join('.');
  const spelledAlike = new Set(
    candidates.filter(({ names, target, isInProgram }) => !isInProgram && names.includes(nameOf(target))).map(textOf),
  );
  let balance = 0;
  for (const name of new Set(mentions.map(textOf))) {
    if (spelledAlike.has(name)) balance += SNAKE_CASE.test(name) ? SNAKE_CASE_WEIGHT : 1;
    else balance += isColumn(name) ? 1 : -1;
  }
  return spelledAlike.size > 0 && balance >= 0;
}

/** `a.b.c` may be the column `c` of `a.b`, the nested field `b.c` of `a`, or else a table. */
function matchesOf(names: string[], catalog: CatalogView): Match[] {
  const columns = names.slice(1).flatMap((_, at) =>
    catalog.tablesNamed(names.slice(0, at + 1)).flatMap((table) => {
      const column = catalog.column(table, names.slice(at + 1).join('.'));
      return column ? { target: table.path, column: column.name } : [];
    }),
  );
  return columns.length > 0 ? columns : catalog.tablesNamed(names).map(({ path }) => ({ target: path }));
}

/** A name that fits nothing is drift only if it once did. */
function reportIfGone({ names, line }: CodeMention, catalog: CatalogView, found: Findings): void {
  const former = found.recall('code', ...names);
  const [target, column]: (string | null | undefined)[] = JSON.parse(former ?? '[]');
  if (!former || !target || !catalog.sources.some(({ name }) => name === sourceOf(target))) return;
  found.remember(former, 'code', ...names);
  const link = { relation: 'mentions' as const, target, column: column ?? undefined, line };
  if (column && catalog.find(target)?.isPartial === false) found.reportGone(link);
  else if (catalog.isGone(target)) {
    found.link(link);
    found.report({ target, line });
  }
}
