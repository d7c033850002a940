import { type CatalogReader, entryPages } from '../../adapters/store/reader.js';
import { familyOf } from '../../model/families.js';
import { shortNamesOf, sourceOf } from '../../model/paths.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { hashOf } from '../../support/hash.js';
import { groupBy } from '../../support/records.js';
import { tokenCounter } from '../../support/token-count.js';
import { counted, lines, listed, oneLine, shorten } from '../../support/wording.js';

const COLUMNS_NAMED = 8;

interface Table {
  path: string;
  /** From the shortest line to the fullest. */
  texts: string[];
  isModelWritten: boolean;
  weight: number;
}

/** The tables of some sources, with what tells whether they have changed. */
export interface Schemas {
  hash: string;
  /** By source, the most connected first. A family of shards is one. */
  tables: Map<string, Table[]>;
}

export async function readSchemas(reader: CatalogReader, sources: readonly ConfiguredSource[]): Promise<Schemas> {
  const defaultSchemas = new Map(sources.map(({ name, dialect }) => [name, dialect?.defaultSchema]));
  const shortName = (path: string): string => shortNamesOf(path, defaultSchemas.get(sourceOf(path))).join('.');
  let hash = '';
  const families = new Map<string, Table & { shards: number }>();
  const references = new Map<string, number>();
  for await (const page of entryPages(reader, { filter: { kinds: ['table'] } }))
    for (const entry of page) {
      const { path, description, generated, rows, table: { columns = [], foreign_keys = [] } = {} } = entry;
      hash = hashOf(hash + entry.hash);
      for (const { target } of foreign_keys) references.set(target, (references.get(target) ?? 0) + 1);
      const family = familyOf(entry);
      const shards = (families.get(family)?.shards ?? 0) + 1;
      const marks = [shards > 1 && counted(shards, 'shard'), rows !== undefined && `~${counted(rows, 'row')}`].filter(
        Boolean,
      );
      const name = `${shortName(path)}${marks.length > 0 ? ` [${marks.join(', ')}]` : ''}`;
      const about = description ?? (generated && `(model-written) ${generated.text}`);
      const names = `(${listed(
        columns.map((column) => column.name),
        COLUMNS_NAMED,
      )})`;
      const targets = [...new Set(foreign_keys.map(({ target }) => shortName(target)))];
      const short = `${name}${about ? `: ${shorten(about, 300)}` : ` ${names}`}`;
      const full = `${short}${about ? ` ${names}` : ''}${targets.length > 0 ? ` -> ${listed(targets)}` : ''}`;
      const texts = [name, short, full].map((text) => shorten(oneLine(text), 1000));
      families.set(family, {
        path,
        texts,
        shards,
        isModelWritten: !description && !!generated,
        weight: targets.length + Math.log10(1 + (rows ?? 0)),
      });
    }
  const weightOf = ({ path, weight }: Table): number => weight + (references.get(path) ?? 0);
  return {
    hash,
    tables: groupBy(
      [...families.values()].sort((a, b) => weightOf(b) - weightOf(a)),
      ({ path }) => sourceOf(path),
    ),
  };
}

/** The sources take turns. Half of the budget names as many tables as it can, and the rest says more of the first of them. */
export async function outline(
  { tables }: Schemas,
  sources: readonly ConfiguredSource[],
  maxTokens: number,
): Promise<{ text: string; isModelWritten: boolean }> {
  const count = await tokenCounter();
  const heading = (name: string, shown: number): string => {
    const all = tables.get(name)?.length ?? 0;
    const dialect = sources.find((source) => source.name === name)?.dialect?.name;
    return `# ${name} (${dialect}): ${counted(all, 'table')}${shown < all ? `, ${shown} shown` : ''}`;
  };
  const restOf = (left: number): string => `… and ${counted(left, 'more source')}`;
  let spent = count(restOf(tables.size));
  const afford = (tokens: number, limit = maxTokens): boolean => {
    if (spent + tokens > limit) return false;
    spent += tokens;
    return true;
  };
  const cost = (text = ''): number => (text ? count(text) + 1 : 0);

  const names = [...tables].flatMap(([name, { length }]) => (afford(cost(heading(name, length - 1))) ? name : []));
  const inTurns = names
    .flatMap(
      (name) =>
        tables
          .get(name)
          ?.slice(0, maxTokens)
          .map((table, place) => ({ table, place })) ?? [],
    )
    .sort((a, b) => a.place - b.place)
    .slice(0, maxTokens)
    .map(({ table }) => table);
  const forms = new Map<Table, number>();
  for (const [form, limit] of [
    [0, (spent + maxTokens) / 2],
    [1, maxTokens],
    [2, maxTokens],
    [0, maxTokens],
  ] as const)
    for (const table of inTurns) {
      const before = forms.get(table) ?? -1;
      if (before !== form - 1) continue;
      if (!afford(cost(table.texts[form]) - cost(table.texts[before]), limit)) break;
      forms.set(table, form);
    }

  const blocks = names.flatMap((name) => {
    const shown = tables.get(name)?.flatMap((table) => table.texts[forms.get(table) ?? -1] ?? []) ?? [];
    return [heading(name, shown.length), ...shown];
  });
  return {
    text: lines(...blocks, names.length < tables.size && restOf(tables.size - names.length)),
    isModelWritten: [...forms].some(([table, form]) => form > 0 && table.isModelWritten),
  };
}
