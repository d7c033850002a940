import pg from 'pg';
import { Postgres } from '../../adapters/postgres/connection.js';
import type { ServerSettings } from '../../adapters/servers/server.js';
import type { Column } from '../../model/entry.js';
import { SAMPLE_CHARS, type Sample, type SampleOptions, sampleOf } from '../../model/profile.js';
import { hashOf } from '../../support/hash.js';
import { withChecks } from '../shared/checks.js';
import { whereMatching } from '../shared/matching-rows.js';
import type { Engine, Relation, RelationListing, RelationName, UnreadRelation } from '../shared/relational.js';
import { sampleQuery } from '../shared/sample-query.js';
import { POSTGRES } from './dialect.js';
import { PostgresHistory } from './history.js';
import { describe, LIST } from './queries.js';
import { commonValues, somePages } from './sampling.js';

interface ListedRow {
  schema: string;
  name: string;
  oid: number;
  ddl: string;
  data: string | null;
  sampled: boolean;
  writable: boolean;
  uses: number[] | null;
  rows: number | null;
}

interface DescribedRelation extends Relation {
  /** `column` is set for the constraint of a domain. */
  checks?: { condition: string; column?: string }[];
}

export class PostgresEngine implements Engine {
  readonly name = 'postgres';
  readonly history: PostgresHistory;
  private readonly server: Postgres;

  constructor(settings: ServerSettings) {
    this.server = new Postgres(settings);
    this.history = new PostgresHistory(this.server);
  }

  async list(): Promise<RelationListing> {
    const listed = await this.server.query<ListedRow>(LIST);
    const ddl = new Map(listed.map((row) => [row.oid, row.ddl]));
    const relations = listed.map(({ oid, schema, name, uses, data, rows, sampled }) => ({
      names: [schema, name],
      hasSample: sampled,
      version: hashOf([oid, ...(uses ?? [])].map((relation) => `${relation}=${ddl.get(relation)}`).join()),
      rows: rows === null ? undefined : Math.round(rows),
      dataVersion: data ?? undefined,
    }));
    return { relations, canWrite: listed.some(({ writable }) => writable) };
  }

  async matchingRows(relation: RelationName, columns: Column[], values: string[][]): Promise<unknown[][] | undefined> {
    const query = sampleQuery(POSTGRES, relation, columns, asText, {
      clause: whereMatching(POSTGRES, relation, columns, values),
    });
    const run = (sql: string): Promise<object[]> => this.server.query(`SET LOCAL enable_seqscan = off; ${sql}`);
    // A child table may lack its parent's index, and an index may be invalid or have another collation.
    const plan = (await run(`EXPLAIN ${query}`)).flatMap(Object.values).join();
    return /Seq Scan|Foreign Scan|Filter:/.test(plan) ? undefined : (await run(query)).map(Object.values);
  }

  async describe(relations: RelationName[]): Promise<(Relation | UnreadRelation)[]> {
    const wanted = relations.map(([schema, name]) => ({ schema, name }));
    const rows = await this.server.query<{ relation: DescribedRelation | UnreadRelation }>(
      describe(pg.escapeLiteral(JSON.stringify(wanted))),
    );
    return rows.map(({ relation }) => ('error' in relation ? relation : toRelation(relation)));
  }

  async sample(relation: RelationName, columns: Column[], options: SampleOptions = {}): Promise<unknown[][]> {
    const clause = options.hasRowSecurity ? somePages(relation) : '';
    const query = sampleQuery(POSTGRES, relation, columns, asText, { rows: options.rows, clause });
    return (await this.server.query(query)).map(Object.values);
  }

  async laterValues(relation: RelationName, columns: Column[]): Promise<Sample> {
    const rows = await this.server.query<{ name: string; common: string[] }>(commonValues(relation, columns));
    // ANALYZE lists a value only if it saw it more than once, so each counts as one that repeats.
    return new Map(rows.map(({ name, common }) => [name, [...common, ...common]]));
  }

  /** The last rows of a sample of pages. That needs no index, and no right to read other columns. */
  async lastRows(relation: RelationName, columns: Column[]): Promise<Sample | undefined> {
    const clause = `${somePages(relation)} ORDER BY row_number() OVER () DESC`;
    const query = sampleQuery(POSTGRES, relation, columns, asText, { clause });
    // A partition that is a foreign table ignores TABLESAMPLE.
    const plan = (await this.server.query(`EXPLAIN ${query}`)).flatMap(Object.values).join();
    return plan.includes('Foreign Scan')
      ? undefined
      : sampleOf(columns, (await this.server.query(query)).map(Object.values));
  }

  async close(): Promise<void> {
    this.server.close();
  }
}

function toRelation({ checks = [], ...relation }: DescribedRelation): Relation {
  const conditions = checks.map(({ condition, column }) => ({ tokens: POSTGRES.tokenize(condition), column }));
  return { ...relation, columns: withChecks(relation.columns, conditions) };
}

function asText(column: string): string {
  return `left(${column}::text, ${SAMPLE_CHARS})`;
}
