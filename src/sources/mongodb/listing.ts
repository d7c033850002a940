// Lists databases and collections, both for the catalog and for the checks of a query.
import type { CollectionInfo, MongoClient } from 'mongodb';

/** The databases that the login may use. */
export async function listDatabases(client: MongoClient): Promise<string[]> {
  const { databases } = await client.db().admin().listDatabases({ nameOnly: true, authorizedDatabases: true });
  return databases.map(({ name }) => name);
}

export interface CollectionFilter {
  /** Lists only the collection of this name. */
  name?: string;
  /** Also reads each collection's options, such as a view's pipeline. This takes more rights than the names do. */
  withOptions?: boolean;
}

/** The collections and views of a database that the login may use. */
export function listCollections(
  client: MongoClient,
  database: string,
  { name, withOptions = false }: CollectionFilter = {},
): Promise<CollectionInfo[]> {
  const filter = name === undefined ? {} : { name };
  const options = { nameOnly: !withOptions, authorizedCollections: true };
  return client.db(database).listCollections<CollectionInfo>(filter, options).toArray();
}
