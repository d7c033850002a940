import type { MentionTarget } from '../../adapters/store/mentions.js';
import { ALL_COLUMNS, type QueryColumn, type QueryMention } from '../../model/mentions.js';
import { folderOf, namesOfPath, pathOfNames, sourceOf } from '../../model/paths.js';
import { type BoundColumn, usesOf } from '../usage/query-uses.js';
import { type CatalogView, folded } from './catalog-view.js';
import type { Findings } from './findings.js';

/** The catalog's path for each table that a query names, in the same order. */
type TablePaths = (string | undefined)[];

/**
 * SQL in a page may be about any database. It is therefore linked only when its tables and columns fit exactly one
 * source, which is then remembered. A computation names its source, and a view lies in its own.
 */
export function resolveQuery(query: QueryMention, catalog: CatalogView, found: Findings, view?: string): void {
  const resolver = new QueryResolver(query, catalog, found, view);
  const chosen = resolver.choose();
  if (chosen) resolver.bind(chosen.tablePaths, chosen.isExplicit);
}

class QueryResolver {
  private readonly sources: string[];
  private readonly candidates: MentionTarget[][];

  constructor(
    private readonly query: QueryMention,
    private readonly catalog: CatalogView,
    private readonly found: Findings,
    private readonly view?: string,
  ) {
    const { engine, source = view && sourceOf(view) } = query;
    this.sources = catalog.sources.flatMap(({ name, engines }) =>
      (source ?? name) === name && (engine === undefined || engines.includes(engine)) ? name : [],
    );
    this.candidates = query.tables.map(({ names }) =>
      names.length === 0
        ? []
        : (view ? tablesMeant(names, catalog, view) : catalog.tablesNamed(names, source)).filter(({ path }) =>
            this.sources.includes(sourceOf(path)),
          ),
    );
  }

  choose(): { tablePaths: TablePaths; isExplicit: boolean } | undefined {
    const { query, sources } = this;
    const [home] = sources;
    if (!home) return undefined;
    if (this.view) return { tablePaths: this.recalled(this.within(home)), isExplicit: false };
    if (query.source !== undefined) {
      const tablePaths = this.recalled(this.within(home)).map((path, at) => path ?? this.expected(home, at));
      return { tablePaths, isExplicit: true };
    }

    // The ways to find all its tables: within one source, or else each in the only source that has it.
    const isWhole = (tablePaths: TablePaths): boolean =>
      tablePaths.some(Boolean) && tablePaths.every((path, at) => path || query.tables[at]?.isOwn);
    const inOne = sources.map((source) => this.within(source)).filter(isWhole);
    const across = this.candidates.map(([only, second]) => (second ? undefined : only?.path));
    const whole = inOne.length > 0 || query.isComputation || !isWhole(across) ? inOne : [across];
    const [fitting, rival] = whole.filter((tablePaths) =>
      this.missing(tablePaths).every((column) => this.mayLack(column, tablePaths)),
    );
    if (rival) return undefined;
    if (fitting) return { tablePaths: fitting, isExplicit: false };
    if (query.isComputation && whole[0] && whole.length === 1) return { tablePaths: whole[0], isExplicit: true };

    // It fits nowhere now. That is drift only if it once did.
    const former = sourceOf(this.recalled([]).find(Boolean) ?? '');
    const tablePaths = this.recalled(this.within(former));
    const hasLost =
      tablePaths.some((path) => path && !this.catalog.find(path)) ||
      this.missing(tablePaths).some((column) => this.formerHolder(column, tablePaths));
    if (hasLost) return { tablePaths, isExplicit: false };
    const [only, other] = whole;
    return only && !other && this.nearlyFits(only) ? { tablePaths: only, isExplicit: false } : undefined;
  }

  /**
   * Several tables and most of the columns don't fit by chance. The page was probably right before the catalog first saw it,
   * and still depends on what fits. A query that counts as usage must fit whole, since it may become an example.
   */
  private nearlyFits(tablePaths: TablePaths): boolean {
    const { usage, columns } = this.query;
    const tables = new Set(tablePaths.filter(Boolean));
    return !usage && tables.size > 1 && 2 * this.missing(tablePaths).length <= columns.length;
  }

  bind(tablePaths: TablePaths, isExplicit: boolean): void {
    const { catalog, found } = this;
    for (const [at, { names, line }] of this.query.tables.entries()) {
      const target = tablePaths[at];
      if (!target) continue;
      if (catalog.find(target) || found.recall('table', ...names)) found.remember(target, 'table', ...names);
      if (catalog.find(target)) found.link({ relation: 'reads', target, line });
      else if (catalog.isGone(target)) found.reportGone({ relation: 'reads', target, line });
    }
    for (const column of this.query.columns.flatMap((one) => this.joinedByName(one, tablePaths))) {
      const { name, line } = column;
      const holders = this.holders(column, tablePaths);
      for (const { path: target, name: spelled } of holders) {
        found.remember('', 'column', target, name);
        found.link({ relation: 'reads', target, column: spelled, line });
      }
      if (holders.length > 0) continue;
      const former = this.formerHolder(column, tablePaths);
      if (former) found.remember('', 'column', former, name);
      const mustExist = isExplicit && !this.mayLack(column, tablePaths);
      const target = former ?? (mustExist ? pathsOf(column, tablePaths)[0] : undefined);
      if (!target) continue;
      // The missing table has been reported, so its columns need not be.
      if (catalog.isGone(target)) found.link({ relation: 'reads', target, column: name, line });
      else if (catalog.find(target)?.isPartial === false)
        found.reportGone({ relation: 'reads', target, column: name, line }, former ? [] : pathsOf(column, tablePaths));
    }
    const uses = usesOf(this.query, {
      tables: tablePaths.map((path) => catalog.find(path ?? '')),
      columnsOf: (column) => this.joinedByName(column, tablePaths).flatMap((one) => this.holders(one, tablePaths)),
    });
    if (uses) found.queries.push(uses);
  }

  /** The columns that a NATURAL JOIN compares, or did until a table lost one. Any other column stands for itself. */
  private joinedByName(column: QueryColumn, tablePaths: TablePaths): QueryColumn[] {
    const { sharedWith, holders, line } = column;
    if (!sharedWith) return [column];
    const tables = sharedWith.map((at) => this.catalog.find(tablePaths[at] ?? ''));
    if (tables.some((table) => !table || !this.catalog.listsAllColumns(table)))
      return [{ name: ALL_COLUMNS, holders, line }];
    return tables
      .flatMap((table) => table?.table?.columns ?? [])
      .map(({ name }) => ({ name, holders, line, isDoubtful: true }));
  }

  /** Where several schemas have the name, it means the table beside the view, or else the one in the default schema. */
  private within(source: string): TablePaths {
    return this.candidates.map((candidates) => {
      const paths = candidates.map(({ path }) => path).filter((path) => sourceOf(path) === source);
      if (paths.length < 2) return paths[0];
      const beside = paths.find((path) => folderOf(path) === folderOf(this.view ?? ''));
      return beside ?? paths.find((path) => folderOf(path) === this.catalog.defaultFolderOf(source));
    });
  }

  /** Gives each table that was not found the path that its name last resolved to. */
  private recalled(tablePaths: TablePaths): TablePaths {
    return this.query.tables.map(({ names, isOwn }, at) => {
      const former = isOwn ? undefined : this.found.recall('table', ...names);
      return tablePaths[at] ?? (former && this.sources.includes(sourceOf(former)) ? former : undefined);
    });
  }

  /** The path that an unknown table would have, unless it lies in a schema that the catalog leaves out. */
  private expected(source: string, at: number): string | undefined {
    const { names = [], isOwn } = this.query.tables[at] ?? {};
    const isBuiltIn = /^(?:pg|sqlite|duckdb|pragma)_/.test(folded(names.at(-1) ?? ''));
    if (isBuiltIn || isOwn || this.query.isUnparsed || this.candidates[at]?.length) return undefined;
    const folders = this.catalog.foldersOf(source);
    const folder =
      names.length > 1
        ? folders.find((path) => folded(path) === folded(`${pathOfNames(source, ...names.slice(0, -1))}/`))
        : (folders.find((path) => path === this.catalog.defaultFolderOf(source)) ?? folders[0]);
    return folder && folder + pathOfNames('', ...names.slice(-1)).slice(1);
  }

  private missing(tablePaths: TablePaths): QueryColumn[] {
    return this.query.columns.filter((column) => this.holders(column, tablePaths).length === 0);
  }

  /** The tables of the nearest SELECT that have this column, each with its own spelling of it. */
  private holders({ name, holders }: QueryColumn, tablePaths: TablePaths): BoundColumn[] {
    const levels = holders.map((level) =>
      level.flatMap((at): BoundColumn[] => {
        const target = this.catalog.find(tablePaths[at] ?? '');
        const spelled = target && (name === ALL_COLUMNS ? name : this.catalog.column(target, name)?.name);
        return target && spelled !== undefined ? [{ position: at, path: target.path, name: spelled }] : [];
      }),
    );
    return levels.find((level) => level.length > 0) ?? [];
  }

  /** Whether the query may be right although none of its tables lists this column. */
  private mayLack(column: QueryColumn, tablePaths: TablePaths): boolean {
    if (this.formerHolder(column, tablePaths)) return false;
    const tables = column.holders.flat().map((at) => this.catalog.find(tablePaths[at] ?? ''));
    return (
      Boolean(column.isDoubtful) ||
      this.mayBeOwn(column) ||
      tables.some((table) => !table || !this.catalog.listsAllColumns(table))
    );
  }

  private mayBeOwn({ holders }: QueryColumn): boolean {
    return holders.flat().some((at) => this.query.tables[at]?.isOwn);
  }

  private formerHolder(column: QueryColumn, tablePaths: TablePaths): string | undefined {
    if (column.mayBeAlias) return undefined;
    const notOwn = tablePaths.map((path, at) => (this.query.tables[at]?.isOwn ? undefined : path));
    return pathsOf(column, notOwn).find((path) => this.found.recall('column', path, column.name) !== undefined);
  }
}

/** A view may put a database before the schema. That counts only where paths have one, and the default is the view's own. */
export function tablesMeant(names: string[], catalog: CatalogView, view: string): MentionTarget[] {
  const home = sourceOf(view);
  const isInDatabase = catalog.sources.some(({ name, engines }) => name === home && engines.length > 0);
  if (!isInDatabase) return catalog.tablesNamed(names, home);
  const database = namesOfPath(view).at(-3);
  if (database === undefined || names.length < 2) return catalog.tablesNamed(names.slice(-2), home);
  // With the source's name in front, a database of the same name is not taken for the source.
  return catalog.tablesNamed([home, ...[database, ...names].slice(-3)], home);
}

function pathsOf({ holders }: QueryColumn, tablePaths: TablePaths): string[] {
  return [...new Set(holders.flat().flatMap((at) => tablePaths[at] ?? []))];
}
