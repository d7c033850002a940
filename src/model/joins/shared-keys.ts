// A warehouse may have `course_id` in many tables, and no table of courses. Such tables join each other.
import type { Column, ForeignKey } from '../entry.js';
import { KEY_WORD, singulars, typesAgree, type Words } from './columns.js';
import type { Candidate, Table } from './inferred-join.js';
import { KeyIndex } from './key-index.js';

/**
 * Joins each of them to the main one: the widest table without a primary key whose name starts with `course`. The column
 * is seldom unique there, so the join also takes in the dimensions that both tables point at, such as the term.
 */
export function sharedKeyJoins(tables: Table[], joinsOf: (table: Table) => ForeignKey[], wordsOf: Words): Candidate[] {
  const plain = ({ name }: Column): string => wordsOf(name).join('');
  const isJoined = (table: Table, { name }: Column): boolean =>
    joinsOf(table).some(({ columns }) => columns.includes(name));
  const keyless = tables.filter(({ table }) => table.primary_key.length === 0 && table.definition === undefined);
  const keys = keyless.flatMap((owner) => {
    const [first = '', second] = wordsOf(owner.title);
    const isSubject = (name: string): boolean =>
      KEY_WORD.test(name) && singulars(first).includes(name.replace(KEY_WORD, ''));
    const columns = second ? owner.table.columns.filter((column) => isSubject(plain(column))) : [];
    return columns
      .filter((column) => !isJoined(owner, column))
      .map((column) => ({ owner, column, name: plain(column) }));
  });
  const index = new KeyIndex(keys.sort((a, b) => b.owner.table.columns.length - a.owner.table.columns.length));

  return keyless.flatMap((from) =>
    from.table.columns.flatMap((column): Candidate | [] => {
      const [key] = index.near(from.path, plain(column));
      if (!key || key.owner === from || isJoined(from, column) || !typesAgree(column, key.column)) return [];
      const { owner } = key;
      if (joinsOf(owner).some(({ target }) => target === from.path)) return [];
      if (joinsOf(from).some(({ target }) => target === owner.path)) return [];
      const dimensions = joinsOf(from)
        .filter((own) =>
          joinsOf(owner).some((its) => its.target === own.target && `${its.columns}` === `${own.columns}`),
        )
        .flatMap(({ columns }) => columns);
      const columns = [column.name, ...dimensions];
      return {
        source: from.path,
        columns,
        target: owner.path,
        target_columns: [key.column.name, ...dimensions],
        reason: `${owner.title} also has ${columns.join(' and ')}, which may not be unique there`,
        strength: 'doubtful',
      };
    }),
  );
}
