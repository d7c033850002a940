import { PinaxError } from './errors.js';

/** Each may do all that those before it may. */
export const ROLES = ['read', 'query', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Who runs an operation. Everything that it reads from the store is limited to the caller's sources. */
export interface Caller {
  name: string;
  role: Role;
  /** Every configured source when absent. */
  sources?: readonly string[];
  /** How many of its queries may run at once. */
  maxQueries?: number;
}

/** The person at the keyboard, and the agents that they start. */
export const LOCAL_USER: Caller = { name: 'local', role: 'admin' };

/** Who comes over HTTP with `PINAX_TOKEN`, or to a server without tokens. */
export const HTTP_USER: Caller = { name: 'http', role: 'admin' };

/** The writer of tool catalogs and responses. */
export const PINAX_ITSELF = 'pinax';

export function hasRole({ role }: Caller, wanted: Role = 'read'): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(wanted);
}

export function seesSource({ sources }: Caller, name: string): boolean {
  return sources?.includes(name) ?? true;
}

/** What may tell of any source, as breadcrumbs and metrics do, is only for such a caller. */
export function seesAllSources({ sources }: Caller): boolean {
  return sources === undefined;
}

/** `action` completes "may not". */
export function demandRole(caller: Caller, role: Role | undefined, action: string): void {
  if (!hasRole(caller, role))
    throw new PinaxError('forbidden', `${caller.name} may not ${action}.`, `That takes the role ${role}.`);
}

export function demandAllSources(caller: Caller, action: string): void {
  if (!seesAllSources(caller))
    throw new PinaxError(
      'forbidden',
      `${caller.name} may not ${action}.`,
      'That takes a token without a list of sources.',
    );
}
