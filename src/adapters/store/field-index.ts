import type { Kind } from '../../model/kinds.js';
import type { EntryFilter } from './filter.js';

/** The tables or tools of one folder. A family of shards counts once. */
export interface Population {
  kind: Kind;
  folder: string;
  count: number;
  /** The words in each of the first `FIELDS`, of all together. */
  lengths: number[];
}

export interface ShapeMatch {
  path: string;
  kind: Kind;
  /** The words in each of the first `FIELDS`. */
  lengths: number[];
  /** For each of the terms that it has. See `countIn`. */
  counts: [term: string, counts: number][];
}

export interface Family {
  count: number;
  /** The paths of its first shard, and of its head. */
  oldest: string;
  newest: string;
}

/** What the ranking of tables and tools needs. Of a family of shards, it sees only the head. */
export interface ShapeReader {
  populations(filter: EntryFilter): Promise<Population[]>;
  /** The words of names and descriptions, one for each stem. */
  nameWords(): Promise<Map<string, string>>;
  /** All that have one of these stems, or a stem with one of these beginnings. */
  shapeMatches(terms: string[], prefixes: string[], filter: EntryFilter): Promise<ShapeMatch[]>;
  /** Each of these tables, with each table that a declared or inferred key joins it to in either direction. */
  neighbours(paths: string[], filter: EntryFilter): Promise<[path: string, neighbour: string][]>;
  /** By path, for those that are one of several shards. */
  families(paths: string[]): Promise<Map<string, Family>>;
}
