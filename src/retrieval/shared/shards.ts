import type { EntryReader } from '../../adapters/store/reader.js';
import type { Family, ShapeReader } from '../../adapters/store/field-index.js';
import { leafOf, nameOf } from '../../model/paths.js';
import { counted } from '../../support/wording.js';

const MAX_NAMED = 20;

export interface Shard {
  path: string;
  family?: Family;
}

/** Returns what stands for each of these heads: the shards whose names or numbers are in the text, or else the head itself. */
export async function shardsFor(
  reader: EntryReader & ShapeReader,
  heads: string[],
  text: string,
): Promise<(head: string) => Shard[]> {
  const families = await reader.families(heads);
  const words = families.size > 0 ? (text.toLowerCase().match(/[\p{L}\d_-]{1,255}/gu) ?? []) : [];
  const names = words.filter((word) => /\d\d/.test(word)).slice(0, MAX_NAMED);
  const numbers = names.flatMap((name) => [name.replace(/\D/g, ''), ...(name.match(/\d\d+/g) ?? [])]);
  const renumbered = numbers.flatMap((number) =>
    Array.from(families.keys(), (head) => leafOf(head).replace(/\d+(?=\D*$)/, number)),
  );
  const leaves = [...names, ...renumbered];
  const named = (await reader.pathsWithLeaves(leaves)).sort(
    (a, b) => leaves.indexOf(leafOf(a)) - leaves.indexOf(leafOf(b)),
  );
  const theirs = await reader.families(named);
  return (head) => {
    const own = named.filter((path) => theirs.get(path)?.newest === head);
    return (own.length > 0 ? own : [head]).map((path) => ({ path, family: families.get(head) }));
  };
}

export function describeFamily({ count, oldest, newest }: Family): string {
  return `one of ${counted(count, 'shard')}, ${nameOf(oldest)} to ${nameOf(newest)}`;
}
