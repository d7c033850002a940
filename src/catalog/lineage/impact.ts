import type { StoredLink } from '../../adapters/store/links.js';
import type { MentionReader } from '../../adapters/store/mentions.js';
import type { EntryReader } from '../../adapters/store/reader.js';
import { isComputation } from '../../model/computation.js';
import type { Kind } from '../../model/kinds.js';
import { ALL_COLUMNS } from '../../model/mentions.js';
import { compareText } from '../../model/paths.js';
import { anchorKey } from '../../model/references.js';
import { groupBy } from '../../support/records.js';

export interface Affected {
  path: string;
  kind: 'document' | 'view' | 'computation';
  lines: number[];
  columns: string[];
  /** The view through which it depends on the subject. */
  via?: string;
}

export interface Subject {
  path: string;
  /** Without columns, the whole table is meant. */
  columns?: string[];
}

/** A table depends on another only as a view, and a tool depends on nothing. */
const DEPENDENT_KINDS: Record<Kind, Affected['kind'] | undefined> = {
  document: 'document',
  table: 'view',
  tool: undefined,
};

/** For each subject, the documents, views and computations that depend on it: directly first, and then through views. */
export async function impactOf(reader: EntryReader & MentionReader, subjects: Subject[]): Promise<Affected[][]> {
  const linksTo = new Map<string, StoredLink[]>();
  const kinds = new Map<string, Affected['kind'] | undefined>();
  for (let wanted = [...new Set(subjects.map(({ path }) => path))]; wanted.length > 0; ) {
    const links = await reader.dependents(wanted);
    const sources = await reader.summaries([...new Set(links.map(({ source }) => source))]);
    for (const entry of sources)
      kinds.set(entry.path, isComputation(entry) ? 'computation' : DEPENDENT_KINDS[entry.kind]);
    // A foreign key is left out, since the database enforces it.
    const binding = links.filter(({ source, relation }) => kinds.get(source) !== 'view' || relation === 'reads');
    const byTarget = groupBy(binding, ({ target }) => target);
    for (const path of wanted) linksTo.set(path, byTarget.get(path) ?? []);
    wanted = [...new Set(binding.map(({ source }) => source))].filter(
      (path) => kinds.get(path) === 'view' && !linksTo.has(path),
    );
  }

  return subjects.map(({ path, columns }) => {
    const affected = new Map<string, Affected>();
    const add = (links: StoredLink[], via?: string): void => {
      const bySource = [...groupBy(links, ({ source }) => source)].sort(([a], [b]) => compareText(a, b));
      for (const [source, own] of bySource) {
        const kind = kinds.get(source);
        if (!kind || source === path || affected.has(source)) continue;
        const lines = [...new Set(own.flatMap(({ line }) => line ?? []))];
        const named = own.flatMap(({ anchor, relation }) => (anchor && !via && relation !== 'links_to' ? anchor : []));
        affected.set(source, { path: source, kind, lines, columns: [...new Set(named)], via });
      }
    };
    add((linksTo.get(path) ?? []).filter((link) => !columns || touches(link, columns)));
    // A map's iterator also visits what is added meanwhile.
    for (const { path: view, kind } of affected.values()) if (kind === 'view') add(linksTo.get(view) ?? [], view);
    return [...affected.values()];
  });
}

function touches({ anchor }: StoredLink, columns: string[]): boolean {
  if (anchor === undefined) return false;
  return (
    anchor === ALL_COLUMNS ||
    columns.some((name) => [name.toLowerCase(), anchorKey(name)].includes(anchor.toLowerCase()))
  );
}
