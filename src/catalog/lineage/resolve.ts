import type { Mentioner } from '../../adapters/store/mentions.js';
import type { Store } from '../../adapters/store/store.js';
import type { CodeMention, Resolution } from '../../model/mentions.js';
import { leafOf, sourceOf } from '../../model/paths.js';
import { resolveAddress } from './addresses.js';
import { Known } from './catalog-view.js';
import { Findings } from './findings.js';
import { resolveQuery } from './queries.js';

const ENTRIES_PER_TRANSACTION = 200;

/** Binds all mentions that are due. */
export async function resolveMentions(store: Store, signal: AbortSignal): Promise<void> {
  for (;;) {
    signal.throwIfAborted();
    const due = await store.reader([]).dueMentions(ENTRIES_PER_TRANSACTION);
    if (due.entries.length === 0) return;
    const known = new Known(due);
    await store.writer.putResolutions(
      due.entries.map((entry) => ({ path: entry.path, turn: entry.turn, ...resolutionOf(entry, known) })),
    );
  }
}

function resolutionOf({ path, kind, status, mentions, memory }: Mentioner, known: Known): Resolution {
  const found = new Findings(memory);
  for (const mention of mentions) {
    if (mention.form === 'address') resolveAddress(mention, known, found);
    else if (mention.form === 'code') resolveCode(mention, known, found);
    else resolveQuery(mention, known, found, kind === 'table' ? path : undefined);
  }
  // A deprecated page and a log tell how things were, and a view is its database's business.
  const isHistory = status === 'deprecated' || ['log', 'changelog'].includes(leafOf(path));
  return { ...found.resolution(), ...((isHistory || kind === 'table') && { drift: [], note: undefined }) };
}

/** `a.b.c` may be the column `c` of `a.b`, or the nested field `b.c` of `a`. */
function resolveCode({ names, line }: CodeMention, known: Known, found: Findings): void {
  const [only, second] = names.slice(1).flatMap((_, at) =>
    known.tablesNamed(names.slice(0, at + 1)).flatMap((table) => {
      const column = known.column(table, names.slice(at + 1).join('.'));
      return column ? [[table.path, column.name]] : [];
    }),
  );
  if (second) return;
  const [target, column]: (string | undefined)[] = only ?? JSON.parse(found.recall('code', ...names) ?? '[]');
  if (!target || !known.sources.some(({ name }) => name === sourceOf(target))) return;
  found.remember(JSON.stringify([target, column]), 'code', ...names);
  const link = { relation: 'mentions' as const, target, column, line };
  if (only) found.link(link);
  else if (known.at(target)?.isPartial === false) found.reportGone(link);
  else if (known.isGone(target)) {
    found.link(link);
    found.report({ target, line });
  }
}
