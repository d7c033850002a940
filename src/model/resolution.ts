// What resolving an entry's mentions against the catalog gives.
import type { Statement } from './curation.js';
import type { Drift, LastResolved, MentionLink, TablePage } from './mentions.js';
import type { NoteSubject } from './notes.js';
import type { QueryUses } from './usage.js';

/** What a page adds to one table, apart from describing it. */
export interface Annotation {
  target: string;
  /** Set if the page is a note about the table. */
  note?: NoteSubject;
  statements: Statement[];
}

export interface Resolution {
  links: MentionLink[];
  drift: Drift[];
  tablePage?: TablePage & { target: string };
  annotations: Annotation[];
  queries: QueryUses[];
  memory: LastResolved;
}
