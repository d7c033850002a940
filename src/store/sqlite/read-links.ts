import type { LinkState } from '../../core/references.js';
import type { LinkReader, StoredLink } from '../reader.js';
import { among, type Scope, VISIBLE } from './scope.js';

export interface LinkRow {
  source: string;
  target: string;
  relation: string;
  state: LinkState;
  written: string;
  anchor: string | null;
  line: number | null;
  last_target: string | null;
  inference: string | null;
  is_derived: number;
}

export const LINK_COLUMNS = `e.path AS source, l.relation, l.state, l.written, l.anchor, l.is_derived,
                 l.line, l.inference, iif(l.state = 'missing', l.last_target, NULL) AS last_target`;
const COLUMNS = `${LINK_COLUMNS}, coalesce(l.target, l.expected) AS target`;

/** A link into a source that the caller can't see is left out. */
export const TARGET_VISIBLE = `(l.target IS NULL OR substr(l.target, 1, instr(l.target, '/') - 1) ${among('sources')})`;

export function linkReader(scope: Scope): LinkReader {
  return {
    linksFrom: async (paths) =>
      scope
        .all<LinkRow>(
          `SELECT ${COLUMNS} FROM entries e CROSS JOIN links l ON l.entry_id = e.id
           WHERE e.path ${among('paths')} AND ${VISIBLE} AND ${TARGET_VISIBLE} ORDER BY e.path, l.id`,
          { paths },
        )
        .map(toLink),

    linksTo: async (paths) =>
      scope
        .all<LinkRow>(
          `SELECT ${COLUMNS} FROM entries t CROSS JOIN links l ON l.target_id = t.id CROSS JOIN entries e ON e.id = l.entry_id
           WHERE t.path ${among('paths')} AND ${VISIBLE} AND ${TARGET_VISIBLE} ORDER BY e.path, l.id`,
          { paths },
        )
        .map(toLink),
  };
}

export function toLink({ anchor, line, last_target, inference, is_derived, ...row }: LinkRow): StoredLink {
  return {
    ...row,
    isDerived: is_derived === 1,
    anchor: anchor ?? undefined,
    line: line ?? undefined,
    lastTarget: last_target ?? undefined,
    inference: inference === null ? undefined : JSON.parse(inference),
  };
}
