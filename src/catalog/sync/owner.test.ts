import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { hasDied, newOwner } from './owner.js';

test.skipIf(process.platform !== 'linux')('only a process of this machine and container is known to have died', () => {
  const ended = newOwner().replace(`/${process.pid}/`, `/${spawnSync('true').pid}/`);
  const inAnotherContainer = ended.replace(/pid:\[\d+\]/, 'pid:[1]');
  expect([newOwner(), ended, inAnotherContainer].map(hasDied)).toEqual([false, true, false]);
});
