// Lineage: which pages, views and computations depend on which tables, columns and tools. A source reports what an entry
// mentions; this file binds each mention to the catalog, and reports drift where a mention no longer fits. `impact.ts`
// follows the resulting links, and `explain.ts` words the drift.

import type { MentioningEntry } from '../../adapters/store/mentions.js';
import type { Store } from '../../adapters/store/store.js';
import { KINDS } from '../../model/kinds.js';
import type { CodeMention, Resolution } from '../../model/mentions.js';
import { leafOf, sourceOf } from '../../model/paths.js';
import { resolveAddress } from './addresses.js';
import { CatalogView } from './catalog-view.js';
import { Findings } from './findings.js';
import { resolveQuery } from './queries.js';

const ENTRIES_PER_TRANSACTION = 200;

/** Resolves the mentions of every entry that has changed, or whose tables have. */
export async function resolveMentions(store: Store, signal: AbortSignal): Promise<void> {
  for (;;) {
    signal.throwIfAborted();
    const due = await store.reader([]).dueMentions(ENTRIES_PER_TRANSACTION);
    if (due.entries.length === 0) return;
    const catalog = new CatalogView(due);
    await store.writer.putResolutions(
      due.entries.map((entry) => ({ path: entry.path, turn: entry.turn, ...resolutionOf(entry, catalog) })),
    );
  }
}

function resolutionOf({ path, kind, status, mentions, memory }: MentioningEntry, catalog: CatalogView): Resolution {
  const found = new Findings(memory);
  const view = KINDS[kind].hasRows ? path : undefined;
  for (const mention of mentions) {
    if (mention.form === 'address') resolveAddress(mention, catalog, found);
    else if (mention.form === 'code') resolveCode(mention, catalog, found);
    else resolveQuery(mention, catalog, found, view);
  }
  // A deprecated page or a log describes the past, and the database keeps its own views valid, so neither has drift.
  const isHistory = status === 'deprecated' || ['log', 'changelog'].includes(leafOf(path));
  const resolution = found.resolution();
  return isHistory || view ? { ...resolution, drift: [], note: undefined } : resolution;
}

/** `a.b.c` may be the column `c` of `a.b`, or the nested field `b.c` of `a`. */
function resolveCode({ names, line }: CodeMention, catalog: CatalogView, found: Findings): void {
  const [only, second] = names.slice(1).flatMap((_, at) =>
    catalog.tablesNamed(names.slice(0, at + 1)).flatMap((table) => {
      const column = catalog.column(table, names.slice(at + 1).join('.'));
      return column ? [[table.path, column.name]] : [];
    }),
  );
  if (second) return;
  const [target, column]: (string | undefined)[] = only ?? JSON.parse(found.recall('code', ...names) ?? '[]');
  if (!target || !catalog.sources.some(({ name }) => name === sourceOf(target))) return;
  found.remember(JSON.stringify([target, column]), 'code', ...names);
  const link = { relation: 'mentions' as const, target, column, line };
  if (only) found.link(link);
  else if (catalog.find(target)?.isPartial === false) found.reportGone(link);
  else if (catalog.isGone(target)) {
    found.link(link);
    found.report({ target, line });
  }
}
