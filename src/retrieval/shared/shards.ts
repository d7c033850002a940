import type { Family, FamilyReader } from '../../adapters/store/field-index.js';
import type { EntryReader } from '../../adapters/store/reader.js';
import { leafOf, nameOf } from '../../model/paths.js';
import { counted } from '../../support/wording.js';
import type { Question } from '../question/question.js';

export type ShardReader = FamilyReader & Pick<EntryReader, 'pathsWithLeaves'>;

/** The entry that is shown for a ranked path. */
export interface Shard {
  path: string;
  /** Only a sharded table has one. */
  family?: Family;
}

/**
 * Only the head of a family of shards is ranked. This maps each ranked path to the shards that the question names by name
 * or by number, or else to the path itself.
 */
export async function resolveShards(
  reader: ShardReader,
  paths: string[],
  { numberedNames }: Question,
): Promise<Map<string, Shard[]>> {
  const families = paths.length > 0 ? await reader.families(paths) : new Map<string, Family>();
  const named = await namedShards(reader, [...families.keys()], numberedNames);
  return new Map(
    paths.map((path) => {
      const own = named.filter(({ head }) => head === path).map((shard) => shard.path);
      const shown = own.length > 0 ? own : [path];
      return [path, shown.map((shard) => ({ path: shard, family: families.get(path) }))];
    }),
  );
}

/** The shards that have one of these names, or a head's name with one of their numbers in it. They keep the question's order. */
async function namedShards(
  reader: ShardReader,
  heads: string[],
  names: string[],
): Promise<{ path: string; head?: string }[]> {
  if (heads.length === 0 || names.length === 0) return [];
  const numbers = names.flatMap((name) => [name.replace(/\D/g, ''), ...(name.match(/\d\d+/g) ?? [])]);
  const renumbered = numbers.flatMap((number) => heads.map((head) => leafOf(head).replace(/\d+(?=\D*$)/, number)));
  const leaves = [...names, ...renumbered];
  const paths = await reader.pathsWithLeaves(leaves);
  paths.sort((a, b) => leaves.indexOf(leafOf(a)) - leaves.indexOf(leafOf(b)));
  const families = await reader.families(paths);
  return paths.map((path) => ({ path, head: families.get(path)?.newest }));
}

export function describeFamily({ count, oldest, newest }: Family): string {
  return `one of ${counted(count, 'shard')}, ${nameOf(oldest)} to ${nameOf(newest)}`;
}
