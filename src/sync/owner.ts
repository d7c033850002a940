import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { codeOf } from '../core/errors.js';

/** A name for the holder of leases, from which other processes on this machine can tell whether it lives. */
export function newOwner(): string {
  return `${hostname()}/${process.pid}/${randomUUID()}`;
}

/** Spares the wait for a killed process's leases. A wrong yes only repeats work, since a commit checks its lease. */
export function hasDied(owner: string): boolean {
  const [host, pid] = owner.split('/');
  if (host !== hostname()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
