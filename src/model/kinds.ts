// The kinds of entry, and what each can do. Code asks this table and does not compare kinds. Where a layer has
// behaviour of its own for each kind, it keeps a `Record<Kind, …>`, so a new kind does not compile until every layer
// handles it.
import * as z from 'zod';

export const kindSchema = z.enum(['document', 'table', 'tool']);
export type Kind = z.infer<typeof kindSchema>;

export interface KindTraits {
  /** The entry is searched as running text. Other entries are searched by their fields, such as name and columns. */
  isProse: boolean;
  /** Pages and queries rely on the entry's columns or parameters, so a change to it can break them. */
  hasSchema: boolean;
  /** The entry can be queried, profiled and joined. */
  hasRows: boolean;
  /** The entry can be run with `call_tool`, for as long as its source answers. */
  isCallable: boolean;
  /** Each entry is a file of its own, and counts toward a scan's `total_files`. */
  isFile: boolean;
  /** The entry's source reports changes as they happen. */
  isWatched: boolean;
  /** The key under `sync` that says how often the source is surveyed. Without it, no timer surveys that source. */
  surveyInterval?: 'folder_secs' | 'database_secs';
}

export const KINDS: Record<Kind, KindTraits> = {
  document: {
    isProse: true,
    hasSchema: false,
    hasRows: false,
    isCallable: false,
    isFile: true,
    isWatched: true,
    surveyInterval: 'folder_secs',
  },
  table: {
    isProse: false,
    hasSchema: true,
    hasRows: true,
    isCallable: false,
    isFile: false,
    isWatched: false,
    surveyInterval: 'database_secs',
  },
  tool: { isProse: false, hasSchema: true, hasRows: false, isCallable: true, isFile: false, isWatched: true },
};

export type Trait = Exclude<keyof KindTraits, 'surveyInterval'>;

export function kindsWith(trait: Trait): Kind[] {
  return kindSchema.options.filter((kind) => KINDS[kind][trait]);
}

/** Whether a source, or a type of source, holds any kind with this trait. */
export function holdsKindWith({ kinds }: { kinds: readonly Kind[] }, trait: Trait): boolean {
  return kinds.some((kind) => KINDS[kind][trait]);
}
