import type { Column, ForeignKey, TableShape } from '../../model/entry.js';
import { withOrigins } from '../../model/generated-columns.js';
import { pack } from '../../model/packed-entry.js';
import { pathOfNames } from '../../model/paths.js';
import { type Sample, sampleOf } from '../../model/profile.js';
import type { ListedItem, ReadResult, Source, SourceContext, Survey } from '../../model/source.js';
import { tableEntry } from './table-entry.js';

export interface RelationName {
  schema: string;
  name: string;
}

export interface ListedRelation extends RelationName {
  /** Changes whenever its description would. */
  version: string;
  /** An estimate. Absent where the engine has none. */
  rows?: number;
  hasSample: boolean;
  /** Changes when its rows do, where the engine can tell. */
  dataVersion?: string;
  /** Whether the login may change it. */
  isWritable?: boolean;
}

export interface Relation extends RelationName, Omit<TableShape, 'foreign_keys' | 'columns'> {
  type: string;
  /** A generated column has its expression. */
  columns: (Column & { expression?: string })[];
  description?: string;
  foreign_keys: (Omit<ForeignKey, 'target'> & { target: RelationName })[];
  /** Whether the login may read its rows. */
  readable?: boolean;
  /** Whether row-level security filters them for the login. */
  row_security?: boolean;
  /** Where a query looks for a bare name, if that is not the engine's usual schema. */
  search_path?: string;
}

export interface UnreadRelation extends RelationName {
  error: string;
}

export interface RelationListing {
  relations: ListedRelation[];
  /** What its user should know of the server. */
  warning?: string;
}

/** An engine's system catalog. Each call takes a fixed number of queries, however many relations there are. */
export interface Engine {
  name: string;
  list(): Promise<RelationListing>;
  describe(relations: RelationName[]): Promise<(Relation | UnreadRelation)[]>;
  /** The first rows, with each cell as the start of its text. */
  sample(relation: RelationName, columns: Column[]): Promise<unknown[][]>;
  close?(): Promise<void>;
}

/** A source whose entries are an engine's tables and views, at `<source>/<schema>/<name>`. */
export class RelationalSource implements Source {
  constructor(
    private readonly engine: Engine,
    private readonly context: SourceContext,
  ) {}

  async survey(): Promise<Survey> {
    const { relations: listed, warning } = await this.engine.list();
    const items = listed.map(({ schema, name, isWritable: _, ...facts }) => ({
      path: this.pathOf({ schema, name }),
      ...facts,
      locator: JSON.stringify({ schema, name }),
    }));
    return {
      items: items.filter(({ path }) => this.context.includes(path)),
      canWrite: listed.some(({ isWritable }) => isWritable),
      warning,
    };
  }

  async read(items: ListedItem[]): Promise<ReadResult[]> {
    // The survey's version is older than this read, so a change in between is read again.
    const versions = new Map(items.map(({ path, version }) => [path, version]));
    const relations = await this.engine.describe(items.map(({ locator = '' }) => JSON.parse(locator)));
    return relations.flatMap((relation): ReadResult | [] => {
      const path = this.pathOf(relation);
      if (!versions.has(path)) return [];
      if ('error' in relation) return { path, error: relation.error };
      const { schema, name, type, description, readable, row_security, search_path, foreign_keys, ...shape } = relation;
      const table = {
        ...shape,
        columns: withOrigins(shape.columns),
        foreign_keys: foreign_keys.map((key) => ({ ...key, target: this.pathOf(key.target) })),
      };
      const metadata = {
        engine: this.engine.name,
        schema,
        ...(readable === false && { readable }),
        row_security,
        search_path,
      };
      return {
        path,
        version: versions.get(path),
        entry: pack(tableEntry({ path, name, type, description, metadata, table })),
      };
    });
  }

  async sample({ locator = '' }: ListedItem, columns: Column[]): Promise<Sample> {
    return sampleOf(columns, await this.engine.sample(JSON.parse(locator), columns));
  }

  async close(): Promise<void> {
    await this.engine.close?.();
  }

  private pathOf({ schema, name }: RelationName): string {
    return pathOfNames(this.context.name, schema, name);
  }
}

/** For looking a relation up in a map. */
export function relationKey({ schema, name }: RelationName): string {
  return `${schema}\0${name}`;
}

/** The values in a type that spells them out, such as `enum('a', 'b')`. */
export function labelsIn(type: string): string[] | undefined {
  const quoted = /^(?:enum|set)\(/i.test(type) ? type.match(/(?:'[^']*')+/g) : undefined;
  return quoted?.map((label) => label.slice(1, -1).replaceAll("''", "'"));
}
