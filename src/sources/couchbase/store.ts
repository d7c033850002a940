import type { Index } from '../../model/entry.js';
import { compareText } from '../../model/paths.js';
import { SAMPLE_ROWS, type Sample } from '../../model/profile.js';
import { groupBy } from '../../support/records.js';
import type { Collection, CollectionListing, DocumentStore } from '../shared/collections.js';
import type { Inference } from '../shared/fields.js';
import { type Descriptor, inferenceOf, SAMPLE_VALUES, sampleFrom } from './flavors.js';
import { type CouchbaseSettings, collectionNames, QueryService, quoted } from './service.js';

const EMPTY_COLLECTION = 7014;
const GONE = [12003, 12020, 12021];
const ROWS_HIDDEN = 11011;

interface KeyspaceRow {
  name: string;
  bucket?: string;
  scope?: string;
  count?: number;
}

export interface IndexRow {
  name: string;
  keyspace_id: string;
  bucket_id?: string;
  scope_id?: string;
  index_key: string[];
  is_primary?: boolean;
  condition?: string;
}

export function toIndex({ name, index_key, is_primary, condition }: IndexRow): Index {
  return { name, columns: is_primary ? ['meta().id'] : index_key, unique: is_primary === true, where: condition };
}

export class CouchbaseStore implements DocumentStore {
  readonly name = 'couchbase';
  private readonly service: QueryService;

  constructor(settings: CouchbaseSettings) {
    this.service = new QueryService(settings);
  }

  async list(): Promise<CollectionListing> {
    const keyspaces = await this.service.query('SELECT RAW k FROM system:keyspaces_info AS k');
    const indexRows = (await this.service.query('SELECT RAW i FROM system:indexes AS i')).results as IndexRow[];
    const indexes = groupBy(
      indexRows.sort((a, b) => compareText(a.name, b.name)),
      (row) => collectionNames(row.keyspace_id, row.bucket_id, row.scope_id).join('/'),
    );
    return {
      collections: (keyspaces.results as KeyspaceRow[]).map(({ name, bucket, scope, count }) => {
        const names = collectionNames(name, bucket, scope);
        return { names, type: 'collection', count, indexes: (indexes.get(names.join('/')) ?? []).map(toIndex) };
      }),
      whyIncomplete: keyspaces.warnings.some(({ code }) => code === ROWS_HIDDEN)
        ? 'Couchbase hides some collections from this login, so none counts as deleted.'
        : undefined,
    };
  }

  async infer(collection: Collection): Promise<Inference | undefined> {
    const flavors = await this.flavors(collection, 0);
    return flavors && inferenceOf(flavors);
  }

  async sample(collection: Collection): Promise<Sample> {
    return sampleFrom((await this.flavors(collection, SAMPLE_VALUES)) ?? []);
  }

  async close(): Promise<void> {
    this.service.close();
  }

  private async flavors({ names }: Collection, values: number): Promise<Descriptor[] | undefined> {
    const options = JSON.stringify({ sample_size: SAMPLE_ROWS, num_sample_values: values });
    const { results, errors } = await this.service.query(`INFER ${quoted(names)} WITH ${options}`, [
      EMPTY_COLLECTION,
      ...GONE,
    ]);
    if (errors.some(({ code }) => GONE.includes(code))) return undefined;
    return Array.isArray(results[0]) ? results[0] : [];
  }
}
