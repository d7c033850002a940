// A configuration can be edited by others than its user, such as through `git pull` or by an agent. So a part of it may
// start a program, contact a server or loosen a restriction only after the user has approved that with `pinax trust`.
import { sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { hasAccessSettings } from '../../model/access.js';
import type { Settings } from '../../sources/source-type.js';
import { grantsAccess, isRestricted, type Part, sectionOf } from './parts.js';
import type { KeyRules } from './restrictions.js';
import type { Grants } from './trust-record.js';

export interface TrustDecision {
  /** Without trust, the part does nothing. */
  isTrusted: boolean;
  /** The earlier restrictions that stay in force because the new values are looser. */
  kept: Settings;
}

export type TrustCheck = (key: string, part: Part, rules: KeyRules) => TrustDecision;

export const TRUST_ALL: TrustCheck = () => ({ isTrusted: true, kept: {} });

/** What one process trusts. A restriction that the process has applied stays until the user approves a looser one. */
export class Trust {
  private readonly accepted = new Map<string, Part>();
  /** The time of each grant in the trust record, as of the last reading. */
  private readonly grantTimes = new Map<string, number>();

  /** `isNamed` says that the user named the file explicitly, and so trusts it as it is when the process starts. */
  constructor(
    grants: Grants,
    readonly isNamed: boolean,
  ) {
    for (const [key, grant] of Object.entries(grants)) {
      this.grantTimes.set(key, grant.at);
      if (isBinding(key, grant, grants)) this.accepted.set(key, grant);
    }
  }

  /**
   * Accepts the parts that the user has approved since the last reading of the record, and revokes those that have left it.
   * Returns whether anything was approved.
   */
  update(grants: Grants): boolean {
    for (const key of this.grantTimes.keys()) if (!(key in grants)) this.revoke(key);
    const approved = Object.entries(grants).filter(([key, { at }]) => this.grantTimes.get(key) !== at);
    for (const [key, grant] of approved) {
      this.accepted.set(key, grant);
      this.grantTimes.set(key, grant.at);
    }
    return approved.length > 0;
  }

  /** With `--config`, a part may never have been in the record. It ends when the user approves a file without it. */
  revokeUnrecorded(inFile: ReadonlyMap<string, Part>): void {
    for (const key of this.accepted.keys()) if (!inFile.has(key) && !this.grantTimes.has(key)) this.revoke(key);
  }

  /** The part's restrictions stay, and a server that had a token still takes no first one. */
  private revoke(key: string): void {
    this.grantTimes.delete(key);
    const part = this.accepted.get(key);
    if (part) this.accepted.set(key, { ...part, identity: '' });
  }

  /** Notes the parts that have come into use. */
  accept(parts: Iterable<[string, Part]>): void {
    for (const [key, part] of parts) this.accepted.set(key, part);
  }

  readonly check: TrustCheck = (key, part, rules) => {
    const former = this.accepted.get(key);
    const isTrusted = part.needsTrust
      ? former?.identity === part.identity || this.isFirstToken(key)
      : !this.overlapsRestricted(key, part);
    return { isTrusted, kept: former ? keptRestrictions(key, former, part, rules) : {} };
  };

  /**
   * The first token needs no trust. The server was open to all who reached it, so a token gives nobody more than
   * before.
   */
  private isFirstToken(key: string): boolean {
    const accessControls = [...this.accepted].filter(
      ([other, { needsTrust }]) => needsTrust && (grantsAccess(other) || other === 'allowed_hosts'),
    );
    return sectionOf(key) === 'tokens' && this.isNamed && accessControls.length === 0 && !process.env.PINAX_TOKEN;
  }

  /** A second source on the same file or folder would bypass the restrictions of the first. */
  private overlapsRestricted(key: string, part: Part): boolean {
    const { location } = part;
    if (location === undefined || this.accepted.get(key)?.location === location) return false;
    return [...this.accepted.values()].some((other) => isRestricted(other) && overlap(other, part));
  }
}

function keptRestrictions(key: string, former: Part, part: Part, rules: KeyRules): Settings {
  const kept: Settings = {};
  for (const [name, stricter] of Object.entries(rules.restrictions)) {
    const before = former.restrictions[name];
    const now = part.restrictions[name];
    // Only the list of sources of a token or rule means something by its absence.
    const mayBeAbsent = grantsAccess(key) && name === 'sources';
    if (!mayBeAbsent && (before === undefined || now === undefined)) continue;
    const strictest = stricter(before, now);
    if (!isDeepStrictEqual(strictest, now)) kept[name] = strictest;
  }
  return kept;
}

/**
 * Whether a recorded part still limits a new process. Between runs, the source of a folder or of an unrestricted file
 * may be edited freely, because whoever edits it could read those files anyway.
 */
function isBinding(key: string, part: Part, grants: Grants): boolean {
  if (part.needsTrust) return true;
  if (sectionOf(key) === 'sources') return isDatabase(part) && isRestricted(part);
  return Object.values(grants).some(({ needsTrust }) => needsTrust);
}

function isDatabase({ restrictions }: Part): boolean {
  return hasAccessSettings(restrictions);
}

function overlap(a: Part, b: Part): boolean {
  if (a.location === undefined || isDatabase(a) !== isDatabase(b)) return false;
  const [first, second] = [`${a.location}${sep}`, `${b.location}${sep}`];
  return first.startsWith(second) || second.startsWith(first);
}
