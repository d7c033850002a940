// The kinds of entry, and what each can do. Code asks this table and does not compare kinds. Where a layer has behaviour
// of its own for each kind, it keeps a `Record<Kind, …>`, so a new kind does not compile until every layer handles it.
import * as z from 'zod';

export const kindSchema = z.enum(['document', 'table', 'tool']);
export type Kind = z.infer<typeof kindSchema>;

export interface KindTraits {
  /** It is searched as running text. Otherwise it is searched by its fields: name, description, columns or parameters. */
  isProse: boolean;
  /** Pages and queries rely on its columns or parameters, so a change to it can break them. */
  hasSchema: boolean;
  /** It can be queried, profiled and joined. */
  hasRows: boolean;
  isCallable: boolean;
  /** Its source reports changes as they happen. */
  isWatched: boolean;
  /** The key under `sync` that says how often its source is surveyed. Without it, no timer surveys that source. */
  surveyInterval?: 'folder_secs' | 'database_secs';
}

export const KINDS: Record<Kind, KindTraits> = {
  document: {
    isProse: true,
    hasSchema: false,
    hasRows: false,
    isCallable: false,
    isWatched: true,
    surveyInterval: 'folder_secs',
  },
  table: {
    isProse: false,
    hasSchema: true,
    hasRows: true,
    isCallable: false,
    isWatched: false,
    surveyInterval: 'database_secs',
  },
  tool: { isProse: false, hasSchema: true, hasRows: false, isCallable: true, isWatched: true },
};

type Trait = Exclude<keyof KindTraits, 'surveyInterval'>;

export function kindsWith(trait: Trait): Kind[] {
  return kindSchema.options.filter((kind) => KINDS[kind][trait]);
}

/** Whether a source, or a type of source, holds any kind with this trait. */
export function holdsKindWith({ kinds }: { kinds: readonly Kind[] }, trait: Trait): boolean {
  return kinds.some((kind) => KINDS[kind][trait]);
}
