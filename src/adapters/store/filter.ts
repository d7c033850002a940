import type { Trust } from '../../model/entry.js';
import type { Kind } from '../../model/kinds.js';

export interface EntryFilter {
  kinds?: Kind[];
  pathPrefix?: string;
  /** Types, tags and statuses are compared without regard to case. An entry needs one of the types, and all the tags. */
  types?: string[];
  tags?: string[];
  statuses?: string[];
  trust?: Trust[];
  stale?: boolean;
}

export function isNarrowerThanKinds({ pathPrefix, types, tags, statuses, trust, stale }: EntryFilter): boolean {
  return stale !== undefined || [pathPrefix, types, tags, statuses, trust].some((wanted) => wanted?.length);
}
