import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '../../model/errors.js';

const MACHINE = hostname() + processSpace();

/** A name for the holder of leases, from which other processes on this machine can tell whether it lives. */
export function newOwner(): string {
  return `${MACHINE}/${process.pid}/${randomUUID()}`;
}

/** Spares the wait for a killed process's leases. A wrong yes would take a live one's jobs and tool requests. */
export function hasDied(owner: string): boolean {
  const [host, pid] = owner.split('/');
  if (host !== MACHINE) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** Containers and cloned machines may share a host name, though they can't see each other's processes. Only Linux tells. */
function processSpace(): string {
  try {
    return ` ${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return '';
  }
}
