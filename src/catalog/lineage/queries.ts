import type { MentionTarget } from '../../adapters/store/mentions.js';
import { ALL_COLUMNS, type QueryColumn, type QueryMention } from '../../model/mentions.js';
import { folderOf, pathOfNames, sourceOf } from '../../model/paths.js';
import { folded, type Known } from './catalog-view.js';
import type { Findings } from './findings.js';

/** The path of each of a query's tables, where it has one. */
type Placing = (string | undefined)[];

/**
 * SQL in a page may be about any database. So it is bound only where it fits one place in full, and from then on that place is
 * remembered. A computation says where it runs, and a view lies in its source.
 */
export function resolveQuery(query: QueryMention, known: Known, found: Findings, view?: string): void {
  const resolver = new QueryResolver(query, known, found, view);
  const chosen = resolver.choose();
  if (chosen) resolver.bind(chosen.placing, chosen.isExplicit);
}

class QueryResolver {
  private readonly sources: string[];
  private readonly candidates: MentionTarget[][];

  constructor(
    private readonly query: QueryMention,
    private readonly known: Known,
    private readonly found: Findings,
    private readonly view?: string,
  ) {
    const { engine, source = view && sourceOf(view) } = query;
    this.sources = known.sources.flatMap(({ name, engines }) =>
      (source ?? name) === name && (engine === undefined || engines.includes(engine)) ? name : [],
    );
    this.candidates = query.tables.map(({ names }) =>
      known.tablesNamed(names).filter(({ path }) => this.sources.includes(sourceOf(path))),
    );
  }

  choose(): { placing: Placing; isExplicit: boolean } | undefined {
    const { query, sources } = this;
    const [home] = sources;
    if (!home) return undefined;
    if (this.view) return { placing: this.recalled(this.within(home)), isExplicit: false };
    if (query.source !== undefined) {
      const placing = this.recalled(this.within(home)).map((path, at) => path ?? this.expected(home, at));
      return { placing, isExplicit: true };
    }

    const inOne = sources.map((source) => this.within(source)).filter((placing) => !placing.includes(undefined));
    const across = this.candidates.map(([only, second]) => (second ? undefined : only?.path));
    const whole = inOne.length > 0 || query.isComputation || across.includes(undefined) ? inOne : [across];
    const [fitting, rival] = whole.filter((placing) =>
      this.missing(placing).every((column) => this.mayLack(column, placing)),
    );
    if (rival) return undefined;
    if (fitting) return { placing: fitting, isExplicit: false };
    if (query.isComputation && whole[0] && whole.length === 1) return { placing: whole[0], isExplicit: true };

    const former = sourceOf(this.recalled([]).find(Boolean) ?? '');
    const placing = this.recalled(this.within(former));
    const hasLost =
      placing.some((path) => path && !this.known.at(path)) ||
      this.missing(placing).some((column) => this.formerHolder(column, placing));
    return hasLost ? { placing, isExplicit: false } : undefined;
  }

  bind(placing: Placing, isExplicit: boolean): void {
    const { known, found } = this;
    for (const [at, { names, line }] of this.query.tables.entries()) {
      const target = placing[at];
      if (!target) continue;
      if (known.at(target) || found.recall('table', ...names)) found.remember(target, 'table', ...names);
      if (known.at(target)) found.link({ relation: 'reads', target, line });
      else if (known.isGone(target)) found.reportGone({ relation: 'reads', target, line });
    }
    for (const column of this.query.columns) {
      const { name, line } = column;
      const holders = this.holders(column, placing);
      for (const [target, spelled] of holders) {
        found.remember('', 'column', target, name);
        found.link({ relation: 'reads', target, column: spelled, line });
      }
      if (holders.length > 0) continue;
      const former = this.formerHolder(column, placing);
      if (former) found.remember('', 'column', former, name);
      const target = former ?? (isExplicit && !this.mayLack(column, placing) ? pathsOf(column, placing)[0] : undefined);
      if (!target) continue;
      // That its table is gone says it all.
      if (known.isGone(target)) found.link({ relation: 'reads', target, column: name, line });
      else if (known.at(target)?.isPartial === false)
        found.reportGone({ relation: 'reads', target, column: name, line }, former ? [] : pathsOf(column, placing));
    }
  }

  /** Of several schemas, a bare name means a view's own, or the engine's default. */
  private within(source: string): Placing {
    return this.candidates.map((candidates) => {
      const paths = candidates.map(({ path }) => path).filter((path) => sourceOf(path) === source);
      if (paths.length < 2) return paths[0];
      const beside = paths.find((path) => folderOf(path) === folderOf(this.view ?? ''));
      return beside ?? paths.find((path) => folderOf(path) === this.known.defaultFolderOf(source));
    });
  }

  /** Fills the gaps with what those names last meant. */
  private recalled(placing: Placing): Placing {
    return this.query.tables.map(({ names }, at) => {
      const former = this.found.recall('table', ...names);
      return placing[at] ?? (former && this.sources.includes(sourceOf(former)) ? former : undefined);
    });
  }

  /** Where a table that was never seen would be, unless that is a schema which the catalog leaves out. */
  private expected(source: string, at: number): string | undefined {
    const names = this.query.tables[at]?.names ?? [];
    const isBuiltIn = /^(?:pg|sqlite|duckdb|pragma)_/.test(folded(names.at(-1) ?? ''));
    if (isBuiltIn || this.query.isUnparsed || this.candidates[at]?.length) return undefined;
    const folders = this.known.foldersOf(source);
    const folder =
      names.length > 1
        ? folders.find((path) => folded(path) === folded(`${pathOfNames(source, ...names.slice(0, -1))}/`))
        : (folders.find((path) => path === this.known.defaultFolderOf(source)) ?? folders[0]);
    return folder && folder + pathOfNames('', ...names.slice(-1)).slice(1);
  }

  private missing(placing: Placing): QueryColumn[] {
    return this.query.columns.filter((column) => this.holders(column, placing).length === 0);
  }

  /** The nearest tables that have it, each with its own spelling. */
  private holders({ name, holders }: QueryColumn, placing: Placing): [path: string, column: string][] {
    const levels = holders.map((level) =>
      level.flatMap((at): [string, string][] => {
        const target = this.known.at(placing[at] ?? '');
        const spelled = target && (name === ALL_COLUMNS ? name : this.known.column(target, name)?.name);
        return target && spelled !== undefined ? [[target.path, spelled]] : [];
      }),
    );
    return levels.find((level) => level.length > 0) ?? [];
  }

  /** Whether the query may be right although none of its tables lists this column. */
  private mayLack(column: QueryColumn, placing: Placing): boolean {
    if (this.formerHolder(column, placing)) return false;
    const tables = column.holders.flat().map((at) => this.known.at(placing[at] ?? ''));
    return Boolean(column.isDoubtful) || tables.some((table) => !table || !this.known.listsAllColumns(table));
  }

  private formerHolder(column: QueryColumn, placing: Placing): string | undefined {
    if (column.mayBeAlias) return undefined;
    return pathsOf(column, placing).find((path) => this.found.recall('column', path, column.name) !== undefined);
  }
}

function pathsOf({ holders }: QueryColumn, placing: Placing): string[] {
  return [...new Set(holders.flat().flatMap((at) => placing[at] ?? []))];
}
