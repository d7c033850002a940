// The source behind every SQL engine. An engine only reads its own system catalog (see `Engine`), and this file turns
// that into paths and entries. Document stores use `collections.ts` in the same way.
import type { Column, ForeignKey, TableSchema } from '../../model/entry.js';
import { withOrigins } from '../../model/generated-columns.js';
import type { History } from '../../model/history.js';
import { hasInvalidText, INVALID_NAME, invalidTextMessage } from '../../model/invalid-text.js';
import { pack } from '../../model/packed-entry.js';
import { namesOfPath, pathOfNames } from '../../model/paths.js';
import { type LargerSample, LOOKUP_ROWS, type Sample, type SampleOptions, sampleOf } from '../../model/profile.js';
import type { ListedItem, ReadResult, Source, SourceContext, Survey } from '../../model/source.js';
import { listed } from '../../support/wording.js';
import { type TableFacts, tableEntry } from './table-entry.js';

/** The full name of a table or view, in as many parts as its engine has: `[schema, table]`, `[catalog, schema, table]`. */
export type RelationName = string[];

export interface ListedRelation {
  names: RelationName;
  /** Changes whenever the relation's description does. */
  version: string;
  /** The engine's estimate of the number of rows, if it has one. */
  rows?: number;
  /** Whether this is a base table of which the login may read a column. */
  hasSample: boolean;
  /** Changes when the rows change, if the engine can tell. */
  dataVersion?: string;
}

export interface RelationListing {
  relations: ListedRelation[];
  /** The catalogs or schemas that could not be listed. Their tables stay in Pinax's catalog. */
  gaps?: { names: string[]; cause: string }[];
  /** Whether the login has rights beyond reading. */
  canWrite?: boolean;
  /** Something that the user should know about the server. */
  warning?: string;
}

/** An entry's hash depends on the order of these keys. An engine that reorders them marks all its tables as modified. */
export interface Relation extends Omit<TableSchema, 'foreign_keys' | 'columns'> {
  names: RelationName;
  type: string;
  /** A generated column has its expression. */
  columns: (Column & { expression?: string })[];
  description?: string;
  foreign_keys: (Omit<ForeignKey, 'target'> & { target: RelationName })[];
  /** Whether the login may read any column. */
  readable?: boolean;
  /** Whether row-level security filters the rows for this login. */
  row_security?: boolean;
  /** Where a query looks for a bare name, if that is not the engine's usual schema. */
  search_path?: string;
  /** Why the description is incomplete. The relation is cataloged all the same. */
  problem?: string;
  severity?: TableFacts['severity'];
}

/** A relation that exists, but can't be described at present. */
export interface UnreadRelation {
  names: RelationName;
  error: string;
}

/** Reads an engine's system catalog. On a server, each call takes a fixed number of queries, however many tables there are. */
export interface Engine {
  name: string;
  readonly history?: History;
  list(): Promise<RelationListing>;
  /** Leaves out the relations that no longer exist. */
  describe(relations: RelationName[]): Promise<(Relation | UnreadRelation)[]>;
  /** Like `sample`, for the rows that have one of these lists of values. Returns nothing if the plan would scan the table. */
  matchingRows?(relation: RelationName, columns: Column[], values: string[][]): Promise<unknown[][] | undefined>;
  /** Returns the first rows, with each value as the start of its text. */
  sample(relation: RelationName, columns: Column[], options?: SampleOptions): Promise<unknown[][]>;
  /** The first rows are usually the oldest. This gives values from the rest of a large table, without scanning it. */
  laterValues?(relation: RelationName, columns: Column[], options: SampleOptions): Promise<Sample | undefined>;
  /** Rows at the table's end, without a scan. An engine needs this only if its `laterValues` are not such rows. */
  lastRows?(relation: RelationName, columns: Column[]): Promise<Sample | undefined>;
  close?(): Promise<void>;
}

/** A source whose entries are an engine's tables and views. A path is the source's name, then each part of the table's. */
export class RelationalSource implements Source {
  constructor(
    private readonly engine: Engine,
    private readonly context: SourceContext,
  ) {}

  get history(): History | undefined {
    return this.engine.history;
  }

  async survey(): Promise<Survey> {
    const { relations, gaps, canWrite, warning } = await this.engine.list();
    const items = relations.map(({ names, ...facts }) => ({
      path: this.pathOf(names),
      ...facts,
      // A path is normalised to NFC, and the engine needs the names as it spelled them.
      locator: JSON.stringify(names),
    }));
    return {
      // Names that differ only in invalid bytes have the same path.
      items: [...new Map(items.map((item) => [item.path, item])).values()].filter(({ path }) =>
        this.context.includes(path),
      ),
      gaps: gaps?.map(({ names, cause }) => ({ prefix: `${this.pathOf(names)}/`, cause })),
      canWrite,
      warning,
    };
  }

  async read(items: ListedItem[]): Promise<ReadResult[]> {
    // The survey's version is older than this read, so a change in between is read again.
    const versions = new Map(items.map(({ path, version }) => [path, version]));
    const results: ReadResult[] = [];
    for (const relation of await this.describe(items.map(namesOfItem))) {
      const path = this.pathOf(relation.names);
      const version = versions.get(path);
      if (version === undefined) continue;
      if ('error' in relation) results.push({ path, error: relation.error });
      else results.push({ path, version, entry: pack(tableEntry(this.factsOf(path, relation))) });
    }
    return results;
  }

  async sample(item: ListedItem, columns: Column[], options?: SampleOptions): Promise<Sample> {
    const read = async (wanted: Column[]): Promise<Sample> =>
      sampleOf(wanted, await this.engine.sample(namesOfItem(item), wanted, options));
    // No statement can name a column whose name was not valid text.
    const named = columns.filter(({ name }) => !hasInvalidText(name));
    if (named.length === columns.length) return read(columns);
    return read(columns).catch(() => (named.length > 0 ? read(named) : new Map()));
  }

  async largerSample(item: ListedItem, columns: Column[], options: SampleOptions): Promise<LargerSample> {
    const names = namesOfItem(item);
    const rows = await this.engine.sample(names, columns, { ...options, rows: LOOKUP_ROWS });
    const later = rows.length < LOOKUP_ROWS ? undefined : await this.engine.laterValues?.(names, columns, options);
    return { first: sampleOf(columns, rows), later };
  }

  async close(): Promise<void> {
    await this.engine.close?.();
  }

  async firstKeys(path: string, columns: Column[], rows: number): Promise<Sample> {
    return sampleOf(columns, await this.engine.sample(namesOfPath(path), columns, { rows }));
  }

  async lastKeys(path: string, columns: Column[], primaryKey: string[]): Promise<Sample | undefined> {
    const names = namesOfPath(path);
    return this.engine.lastRows
      ? this.engine.lastRows(names, columns)
      : this.engine.laterValues?.(names, columns, { primaryKey });
  }

  async matchingKeys(path: string, columns: Column[], values: string[][]): Promise<Sample | undefined> {
    const rows = await this.engine.matchingRows?.(namesOfPath(path), columns, values);
    return rows && sampleOf(columns, rows);
  }

  /** A name with U+FFFD is asked for by itself. Unless it was stored that way, the engine won't find it. */
  private async describe(relations: RelationName[]): Promise<(Relation | UnreadRelation)[]> {
    const valid = relations.filter((names) => !names.some(hasInvalidText));
    const described = valid.length > 0 ? await this.engine.describe(valid) : [];
    for (const names of relations.filter((names) => names.some(hasInvalidText))) {
      const [found] = await this.engine.describe([names]).catch(() => []);
      described.push(found && 'columns' in found && found.columns.length > 0 ? found : { names, error: INVALID_NAME });
    }
    return described;
  }

  private factsOf(path: string, relation: Relation): TableFacts {
    const { names, type, description, readable, row_security, search_path, problem, severity, ...shape } = relation;
    const metadata = {
      engine: this.engine.name,
      schema: names.at(-2),
      ...(readable === false && { readable }),
      row_security,
      search_path,
    };
    const columns = readable === false ? shape.columns.map(({ readable: _, ...column }) => column) : shape.columns;
    const table = {
      ...shape,
      columns: withOrigins(columns),
      foreign_keys: shape.foreign_keys.map((key) => ({ ...key, target: this.pathOf(key.target) })),
    };
    return {
      path,
      name: names.at(-1) ?? '',
      type,
      description,
      metadata,
      table,
      problem: problem ?? invalidTextIn(relation),
      severity,
    };
  }

  private pathOf(names: RelationName): string {
    return pathOfNames(this.context.name, ...names);
  }
}

function invalidTextIn({ description, definition, columns, indexes, foreign_keys }: Relation): string | undefined {
  const parts: [string, unknown][] = [
    ['comment', description],
    ['definition', [definition, indexes, foreign_keys]],
    ...columns.map((column): [string, unknown] => [`column ${column.name}`, column]),
  ];
  const spoilt = parts.filter(([, part]) => hasInvalidText(JSON.stringify(part))).map(([name]) => name);
  return spoilt.length > 0 ? invalidTextMessage(`The text of its ${listed(spoilt)}`) : undefined;
}

/** The queue outlives an upgrade, so a job's locator may be in an earlier release's format. The path serves in its place. */
function namesOfItem({ path, locator }: ListedItem): RelationName {
  return locator?.startsWith('["') ? JSON.parse(locator) : namesOfPath(path);
}

/** A relation's name as the key of a map. */
export function relationKey(names: RelationName): string {
  return names.join('\0');
}

/** The values in a type that spells them out, such as `enum('a', 'b')`. */
export function labelsIn(type: string): string[] | undefined {
  // MySQL spells a label that is not text as `x'e7'`.
  const quoted = /^(?:enum|set)\(/i.test(type) && !/[(,]x'/.test(type) ? type.match(/(?:'[^']*')+/g) : undefined;
  return quoted?.map((label) => label.slice(1, -1).replaceAll("''", "'"));
}
