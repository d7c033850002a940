// Most names that a table looks up are no table's. They matter only once a table offers one, and are too many for a row each.
// So each table keeps its own as one list, and a Bloom filter for each block of tables says which lists are worth reading.
import { groupBy } from '../../../../support/records.js';
import type { Sql } from '../database.js';

const BLOCK_TABLES = 256;
/** A block misses about 10,000 different names, so one search in 200 reads its lists in vain. */
const FILTER_BITS = 2 ** 18;
const HASH_BYTES = 4;

const blockOf = (id: number): number => Math.floor(id / BLOCK_TABLES);
/** The lowest bit of a hash only tells its index. */
const bitsOf = (name: number): number[] => [(name >>> 1) % FILTER_BITS, (name >>> 12) % FILTER_BITS];

/** The value of the column `missed_names`. */
export function packNames(names: number[]): Buffer {
  const packed = Buffer.alloc(HASH_BYTES * names.length);
  for (const [at, name] of names.entries()) packed.writeInt32LE(name, HASH_BYTES * at);
  return packed;
}

function hasAny(packed: Buffer, names: Set<number>): boolean {
  for (let at = 0; at < packed.length; at += HASH_BYTES) if (names.has(packed.readInt32LE(at))) return true;
  return false;
}

/** Adds these tables' names to the filters. Their former names stay, which can only cause a needless read. */
export async function addMissedNames(sql: Sql, tables: { id: number; missed: number[] }[]): Promise<void> {
  const blocks = groupBy(tables, ({ id }) => blockOf(id));
  const stored = await sql.all<{ block: number; bits: Buffer }>(
    'SELECT block, bits FROM missed_name_filters WHERE block IN :blocks',
    { blocks: [...blocks.keys()] },
  );
  const changed = [...blocks].flatMap(([block, own]) => {
    const former = stored.find((filter) => filter.block === block)?.bits ?? Buffer.alloc(FILTER_BITS / 8);
    const bits = Buffer.from(former);
    for (const { missed } of own)
      for (const bit of missed.flatMap(bitsOf)) bits[bit >>> 3] = (bits[bit >>> 3] ?? 0) | (1 << (bit & 7));
    return bits.equals(former) ? [] : { block, bits };
  });
  await sql.insert('missed_name_filters', changed, 'ON CONFLICT (block) DO UPDATE SET bits = excluded.bits');
}

/** The rows of `join_tables` that have missed one of these names. */
export async function tablesThatMissed(sql: Sql, names: number[]): Promise<number[]> {
  if (names.length === 0) return [];
  const filters = await sql.all<{ block: number; bits: Buffer }>('SELECT block, bits FROM missed_name_filters');
  const wanted = new Set(names);
  const ids: number[] = [];
  for (const { block, bits } of filters) {
    const isSet = (bit: number): boolean => ((bits[bit >>> 3] ?? 0) & (1 << (bit & 7))) !== 0;
    if (!names.some((name) => bitsOf(name).every(isSet))) continue;
    const tables = await sql.all<{ id: number; missed_names: Buffer }>(
      'SELECT id, missed_names FROM join_candidates WHERE id >= :first AND id < :end',
      { first: block * BLOCK_TABLES, end: (block + 1) * BLOCK_TABLES },
    );
    ids.push(...tables.filter(({ missed_names }) => hasAny(missed_names, wanted)).map(({ id }) => id));
  }
  return ids;
}
