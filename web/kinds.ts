// How the page presents each kind of entry. A new kind does not compile until it has a row here and a component in
// `ENTRY_BODIES` (entry/entry-view.tsx). Also give it a colour, with a `[data-tone]` rule in styles/base.css.
// The page can't ask the server's `KINDS` table, because importing that module would add zod to the bundle.
import type { Kind } from '../src/model/kinds.js';
import { nameOf } from '../src/model/paths.js';
import type { ResultOf } from './data/api.js';

interface KindDisplay {
  /** The kind's name in the search filter. */
  filterLabel: string;
  /** The singular noun for the count on the start page. */
  noun: string;
  countIn(statistics: ResultOf<'get_catalog_status'>['statistics']): number;
  treeLabel(entry: { path: string; title: string }): string;
  /** Whether modifying an entry can break its dependents, so that the change log lists them. */
  changesCanBreak: boolean;
  /** Whether a source of this kind makes the health view show the versions of the tool catalog. */
  isInToolCatalog: boolean;
}

export const KIND_DISPLAY: Record<Kind, KindDisplay> = {
  document: {
    filterLabel: 'Documents',
    noun: 'document',
    countIn: ({ documents }) => documents,
    treeLabel: ({ path }) => nameOf(path),
    changesCanBreak: false,
    isInToolCatalog: false,
  },
  table: {
    filterLabel: 'Tables',
    noun: 'table',
    countIn: ({ collections_indexed }) => collections_indexed,
    treeLabel: ({ title }) => title,
    changesCanBreak: true,
    isInToolCatalog: false,
  },
  tool: {
    filterLabel: 'Tools',
    noun: 'tool',
    countIn: ({ tools }) => tools,
    treeLabel: ({ title }) => title,
    changesCanBreak: true,
    isInToolCatalog: true,
  },
};
