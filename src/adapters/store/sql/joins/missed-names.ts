// Most names that a table looks up are no table's. They matter only once a table offers one, and are too many for a row each.
// So each table keeps its own as one text, and a Bloom filter for each block of tables says which texts are worth reading.
import { hashesAsText } from '../../../../model/joins/dependencies.js';
import { groupBy } from '../../../../support/records.js';
import type { Sql } from '../database.js';
import { numbered } from '../scope.js';

const BLOCK_TABLES = 256;
/** A block misses about 10,000 different names, so one search in 200 reads its texts in vain. */
const FILTER_BITS = 2 ** 18;
/** Looking for more names than this in a block takes longer than inferring its joins again. */
const MAX_NAMES = 40;

const blockOf = (id: number): number => Math.floor(id / BLOCK_TABLES);
/** The lowest bit of a hash only tells its index. */
const bitsOf = (name: number): number[] => [(name >>> 1) % FILTER_BITS, (name >>> 12) % FILTER_BITS];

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

/** The rows of `join_tables` that have missed one of these names, and perhaps some more. */
export async function tablesThatMissed(sql: Sql, names: number[]): Promise<number[]> {
  if (names.length === 0) return [];
  const filters = await sql.all<{ block: number; bits: Buffer }>('SELECT block, bits FROM missed_name_filters');
  const ids: number[] = [];
  for (const { block, bits } of filters) {
    const possible = names.filter((name) => bitsOf(name).every((bit) => (bits[bit >>> 3] ?? 0) & (1 << (bit & 7))));
    if (possible.length === 0) continue;
    const texts = possible.length > MAX_NAMES ? [] : possible.map((name) => hashesAsText([name]));
    const missesOne = texts.map((_, at) => `instr(missed_names, :name${at}) > 0`).join(' OR ') || 'true';
    const found = await sql.column<number>(
      `SELECT id FROM join_candidates WHERE id >= :first AND id < :end AND (${missesOne})`,
      { first: block * BLOCK_TABLES, end: (block + 1) * BLOCK_TABLES, ...numbered('name', texts) },
    );
    ids.push(...found);
  }
  return ids;
}
