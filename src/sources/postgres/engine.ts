import pg from 'pg';
import { hashOf } from '../../core/hash.js';
import type { Engine, ListedRelation, Relation, RelationName, UnreadRelation } from '../relational.js';
import type { ServerSettings } from '../server.js';
import { Postgres } from './connection.js';
import { describe, LIST } from './queries.js';

interface ListedRow extends RelationName {
  oid: number;
  ddl: string;
  uses: number[] | null;
  rows: number | null;
}

export class PostgresEngine implements Engine {
  readonly name = 'postgres';
  private readonly server: Postgres;

  constructor(settings: ServerSettings) {
    this.server = new Postgres(settings);
  }

  async list(): Promise<ListedRelation[]> {
    const listed = await this.server.query<ListedRow>(LIST);
    const ddl = new Map(listed.map((row) => [row.oid, row.ddl]));
    return listed.map(({ oid, schema, name, uses, rows }) => ({
      schema,
      name,
      stamp: hashOf([oid, ...(uses ?? [])].map((relation) => `${relation}=${ddl.get(relation)}`).join()),
      rows: rows === null ? undefined : Math.round(rows),
    }));
  }

  async describe(relations: RelationName[]): Promise<(Relation | UnreadRelation)[]> {
    const rows = await this.server.query<{ relation: Relation | UnreadRelation }>(
      describe(pg.escapeLiteral(JSON.stringify(relations))),
    );
    return rows.map((row) => row.relation);
  }

  async close(): Promise<void> {
    this.server.close();
  }
}
