// Whoever can edit a configuration, as through `git pull` or an agent, is not always its user. So each part of it starts a
// program, contacts a server or loosens a restriction only as far as the user has vouched for.
import { sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../../sources/source-type.js';
import { isRestricted, type Part, sectionOf } from './parts.js';
import { RESTRICTIONS } from './restrictions.js';
import type { Grants } from './trust-record.js';

export interface Verdict {
  /** Without trust, the part does nothing. */
  isTrusted: boolean;
  /** The restrictions that hold in place of looser ones. */
  kept: Settings;
}

export type Judge = (key: string, part: Part) => Verdict;

export const TRUST_ALL: Judge = () => ({ isTrusted: true, kept: {} });

/** What one process trusts. A restriction that it has once applied stays until the user vouches for a looser one. */
export class Trust {
  private readonly accepted = new Map<string, Part>();
  /** When each grant of the record was given, as last seen. */
  private readonly seen = new Map<string, number>();

  /** With `isNamed`, the user has named the file, and so trusts it as it stands at the start. */
  constructor(
    grants: Grants,
    readonly isNamed: boolean,
  ) {
    for (const [key, grant] of Object.entries(grants)) {
      this.seen.set(key, grant.at);
      if (isBinding(key, grant, grants)) this.accepted.set(key, grant);
    }
  }

  /** Takes in what the user has vouched for since. */
  update(grants: Grants): void {
    for (const [key, grant] of Object.entries(grants)) {
      if (this.seen.get(key) !== grant.at) this.accepted.set(key, grant);
      this.seen.set(key, grant.at);
    }
  }

  /** Notes the parts that have come into use. */
  accept(parts: Iterable<[string, Part]>): void {
    for (const [key, part] of parts) this.accepted.set(key, part);
  }

  readonly judge: Judge = (key, part) => {
    const former = this.accepted.get(key);
    const isTrusted = part.needsTrust
      ? former?.identity === part.identity || this.isFirstToken(key)
      : !this.overlapsRestricted(key, part);
    const kept = Object.entries(RESTRICTIONS[sectionOf(key)] ?? {}).flatMap(([name, stricter]) => {
      const [before, now] = [former?.restrictions[name], part.restrictions[name]];
      // Only a token's list of sources means something by its absence.
      if (!former || (name !== 'sources' && (before === undefined || now === undefined))) return [];
      const strictest = stricter(before, now);
      return isDeepStrictEqual(strictest, now) ? [] : [[name, strictest]];
    });
    return { isTrusted, kept: Object.fromEntries(kept) };
  };

  /** On a server that was open to all who reached it, a token gives nobody more than they had. */
  private isFirstToken(key: string): boolean {
    const guards = [...this.accepted].filter(
      ([other, { needsTrust }]) => needsTrust && /^(?:tokens|allowed_hosts)\b/.test(other),
    );
    return sectionOf(key) === 'tokens' && this.isNamed && guards.length === 0 && !process.env.PINAX_TOKEN;
  }

  /** A second source on the same file or folder would pass the restrictions of the first. */
  private overlapsRestricted(key: string, part: Part): boolean {
    const { location } = part;
    if (location === undefined || this.accepted.get(key)?.location === location) return false;
    return [...this.accepted.values()].some((other) => isRestricted(other) && overlap(other, part));
  }
}

/** Between runs, a folder or an unrestricted file may be edited freely: its editor could read it anyway. */
function isBinding(key: string, part: Part, grants: Grants): boolean {
  if (part.needsTrust) return true;
  if (sectionOf(key) === 'sources') return isDatabase(part) && isRestricted(part);
  return Object.values(grants).some(({ needsTrust }) => needsTrust);
}

function isDatabase({ restrictions }: Part): boolean {
  return 'query' in restrictions;
}

function overlap(a: Part, b: Part): boolean {
  if (a.location === undefined || isDatabase(a) !== isDatabase(b)) return false;
  const [first, second] = [`${a.location}${sep}`, `${b.location}${sep}`];
  return first.startsWith(second) || second.startsWith(first);
}
