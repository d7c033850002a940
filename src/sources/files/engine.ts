import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { DUCKDB } from '../../adapters/duckdb/dialect.js';
import type { Column } from '../../model/entry.js';
import { messageOf, PinaxError } from '../../model/errors.js';
import { withOrigins } from '../../model/generated-columns.js';
import { SAMPLE_CHARS, type SampleOptions } from '../../model/profile.js';
import type { SourceContext } from '../../model/source.js';
import { hashOf } from '../../support/hash.js';
import { counted } from '../../support/wording.js';
import { versionOf } from '../shared/folder/files.js';
import { watchFolder } from '../shared/folder/watch.js';
import {
  type Engine,
  type ListedRelation,
  type Relation,
  RelationalSource,
  type RelationListing,
  type RelationName,
  relationKey,
  type UnreadRelation,
} from '../shared/relational.js';
import { sampleQuery } from '../shared/sample-query.js';
import { type FileTable, FileTables } from './file-tables.js';
import { isDataName } from './folder.js';
import { columnsOf, locationsOf, refuseChanged, withoutQuotedLine } from './open-tables.js';
import type { FilesSettings } from './settings.js';
import { cautionsFor, shapeOf, type TableShape } from './table-shape.js';
import { viewSql } from './view.js';

/** A survey counts rows only where that is quick: in a source of few tables, for Parquet and for smaller files. */
const COUNTED = { tables: 500, bytes: 32 * 2 ** 20 };

export class FilesSource extends RelationalSource {
  constructor(
    private readonly settings: FilesSettings,
    context: SourceContext,
  ) {
    // A glob may name a table by its file, so the engine applies the globs.
    super(new FilesEngine(settings, context), { ...context, includes: () => true });
  }

  watch(changed: () => void, failed: (error: unknown) => void): Promise<() => Promise<void>> {
    const { path } = this.settings;
    const isFile = !statSync(path, { throwIfNoEntry: false })?.isDirectory() && isDataName(basename(path));
    return isFile
      ? watchFolder(dirname(path), (name) => name === basename(path), changed, failed, { isShallow: true })
      : watchFolder(path, (name) => isDataName(basename(name)), changed, failed);
  }
}

class FilesEngine implements Engine {
  readonly name = 'duckdb';
  private readonly tables: FileTables;
  /** The tables of the last survey. Listing the folder again for each sample would take quadratic time. */
  private surveyed?: { folder: string; byName: Map<string, FileTable> };

  constructor(
    settings: FilesSettings,
    private readonly context: SourceContext,
  ) {
    this.tables = new FileTables(settings, context);
  }

  async list(): Promise<RelationListing> {
    const { folder, tables, skipped } = await this.tables.find();
    const shown = tables.filter(({ isHidden }) => !isHidden);
    this.surveyed = { folder, byName: new Map(shown.map((table) => [relationKey(table.names), table])) };
    const relations: ListedRelation[] = [];
    for (const table of shown) {
      const stats = table.files.map(({ location }) => statSync(location, { throwIfNoEntry: false }));
      const version = hashOf(
        JSON.stringify([
          table.files.map(({ relative }) => relative),
          table.whyApart,
          stats.map((one) => one && versionOf(one)),
        ]),
      );
      const isQuick = table.files[0]?.format === 'parquet' || stats.every((one) => (one?.size ?? 0) <= COUNTED.bytes);
      const isCounted = table.series !== undefined || (isQuick && shown.length <= COUNTED.tables);
      const parts = isCounted ? await table.parts().catch(() => undefined) : undefined;
      const rows = parts?.reduce((sum, { layout }) => sum + layout.rows, 0);
      const hasSample = !this.isDenied(table);
      relations.push({ names: table.names, version, dataVersion: version, rows, hasSample });
    }
    return { relations, canWrite: false, warning: skipped.join(' ') || undefined };
  }

  async describe(names: RelationName[]): Promise<(Relation | UnreadRelation)[]> {
    const { folder, tables } = await this.tables.find(names);
    const relations: (Relation | UnreadRelation)[] = [];
    for (const table of tables.filter(({ isHidden }) => !isHidden))
      relations.push(
        await this.relationOf(table, folder).catch((error) => ({ names: table.names, error: messageOf(error) })),
      );
    return relations;
  }

  async sample(names: RelationName, columns: Column[], options?: SampleOptions): Promise<unknown[][]> {
    const known = this.surveyed?.byName.get(relationKey(names));
    const {
      folder,
      tables: [table],
    } = known && this.surveyed ? { ...this.surveyed, tables: [known] } : await this.tables.find([names]);
    if (!table) throw new PinaxError('not_found', `No file makes the table ${names.join('.')}.`);
    // The text of a struct could hold a denied field.
    const flat = columns.map((column) =>
      /^(?:STRUCT|MAP)|\]$/.test(column.type) ? { ...column, type: 'JSON' } : column,
    );
    const query = sampleQuery(
      DUCKDB,
      ['sampled'],
      flat,
      (column) => `left(${column}::VARCHAR, ${SAMPLE_CHARS})`,
      options,
    );
    const { reader } = this.tables;
    const shape = await shapeOf(table);
    try {
      const sql = `WITH sampled AS NOT MATERIALIZED (${viewSql(shape, await locationsOf(shape.parts, reader))}) ${query}`;
      return await reader.withDuckdb(folder, async (connection) => (await connection.runAndReadAll(sql)).getRowsJson());
    } catch (error) {
      throw withoutQuotedLine(error);
    } finally {
      refuseChanged(shape.parts);
    }
  }

  close(): Promise<void> {
    return this.tables.reader.close();
  }

  private async relationOf(table: FileTable, folder: string): Promise<Relation> {
    const shape = await shapeOf(table);
    const cautions = cautionsFor(shape, shape.columns);
    const origins = withOrigins(shape.columns);
    const generated = new Set(
      this.aliasesOf(table).flatMap((alias) => [...this.tables.deny.deniedColumns(alias, origins)]),
    );
    const columns = await columnsOf(shape, this.tables.reader, folder);
    return {
      names: table.names,
      type: 'table',
      description: descriptionOf(table, shape),
      columns: columns.map((column) =>
        generated.has(column.name) || this.isDenied(table, column.name) ? { ...column, readable: false } : column,
      ),
      primary_key: [],
      foreign_keys: [],
      indexes: [],
      partition_key: shape.partitionKey.length > 0 ? shape.partitionKey : undefined,
      ...(cautions.length > 0 && { cautions, problem: cautions.join(' '), severity: 'warning' }),
      readable: this.isDenied(table) ? false : undefined,
    };
  }

  /** The catalog applies `deny` by a table's own name, and knows none of its others. */
  private aliasesOf({ deniedAs }: FileTable): string[][] {
    return deniedAs.map((names) => [this.context.name, ...names]);
  }

  private isDenied(table: FileTable, column?: string): boolean {
    const { deny } = this.tables;
    return this.aliasesOf(table).some((alias) =>
      column === undefined ? deny.deniesTable(alias) : deny.deniesColumn(alias, column),
    );
  }
}

function descriptionOf({ files, series, whyApart }: FileTable, { parts }: TableShape): string | undefined {
  if (whyApart) return `Not one table with the files of like names, since ${whyApart}. See the setting \`series\`.`;
  const line = parts[0]?.layout.firstLine;
  if (!series?.isDated) return line === undefined ? undefined : `Starts in line ${line} of ${files[0]?.relative}.`;
  return `The rows of ${counted(files.length, 'file')}, from ${files[0]?.relative} to ${files.at(-1)?.relative}.`;
}
