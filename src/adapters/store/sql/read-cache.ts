// Keeps what is costly to read and changes only with the entries, such as the statistics of every table.
import { randomInt } from 'node:crypto';
import type { Sql } from './database.js';

const MAX_KEPT = 32;

/** What a cached value is read from. Tools count as tables. An edited page thus leaves what is cached of the tables. */
export type CacheSubject = 'documents' | 'tables';

/** Call it in each transaction that changes something which is cached. Every process then reads that again. */
export async function startGeneration(sql: Sql, subject: CacheSubject): Promise<void> {
  // A counter would repeat itself after a backup is restored.
  await sql.run(`UPDATE catalog SET ${subject}_generation = :generation`, { generation: randomInt(2 ** 47) });
}

export class ReadCache {
  private generation?: number;
  /** In the order of their last use. */
  private readonly kept = new Map<string, Promise<unknown>>();

  constructor(private readonly subject: CacheSubject) {}

  /** A value that is read while a change is committed is filed under the earlier generation, and so is not used again. */
  async get<Value>(sql: Sql, key: string, read: () => Promise<Value>): Promise<Value> {
    const [generation] = await sql.column<number>(`SELECT ${this.subject}_generation FROM catalog`);
    if (generation !== this.generation) this.kept.clear();
    this.generation = generation;
    const value = (this.kept.get(key) as Promise<Value> | undefined) ?? read();
    this.kept.delete(key);
    this.kept.set(key, value);
    for (const oldest of [...this.kept.keys()].slice(0, -MAX_KEPT)) this.kept.delete(oldest);
    return value.catch((error) => {
      if (this.kept.get(key) === value) this.kept.delete(key);
      throw error;
    });
  }
}
