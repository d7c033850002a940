import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '../../model/errors.js';

const MACHINE = hostname() + pidNamespace();

/**
 * Names this process as an owner of leases. From the name, other processes on this machine can tell whether it is
 * alive.
 */
export function newOwner(): string {
  return `${MACHINE}/${process.pid}/${randomUUID()}`;
}

/**
 * Whether an owner is certainly dead, so that its leases can be released before they run out. In doubt the answer is
 * false, because a wrong answer would take a live process's jobs and tool requests.
 */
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

/**
 * Tells apart containers and cloned machines that share a host name but can't see each other's processes. It works only
 * on Linux.
 */
function pidNamespace(): string {
  try {
    return ` ${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return '';
  }
}
