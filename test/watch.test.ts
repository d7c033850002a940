import { readdirSync, readlinkSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { serving } from './support/http.js';
import { found, Project } from './support/project.js';

const config = (rest = '', source = 'docs') => `sources: { ${source}: { type: markdown, path: docs } }\n${rest}`;

/**
 * Counts a process's open file descriptors. Sockets are left out, because they come and go with the test's own
 * requests.
 */
function descriptorsOf(pid: number) {
  return readdirSync(`/proc/${pid}/fd`).filter((fd) => {
    try {
      return !readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith('socket:');
    } catch {
      return false;
    }
  }).length;
}

test.runIf(process.platform === 'linux')('new folders, resubscribing and reloads leave no descriptor', async () => {
  const sync = 'sync: { folder_secs: 1 }';
  const project = new Project({ 'pinax.yaml': config(sync), 'docs/a.md': 'first' });
  const { client, child } = await serving(project);
  await expect.poll(() => found(client, 'first')).toEqual(['docs/a.md']);
  const before = descriptorsOf(child.pid);
  for (const name of ['apple', 'pear', 'plum', 'cherry', 'lemon']) {
    project.write({ [`docs/${name}/page.md`]: name });
    await expect.poll(() => found(client, name)).toEqual([`docs/${name}/page.md`]);
  }
  for (const source of ['notes', 'wiki', 'pages']) {
    project.write({ 'pinax.yaml': config(sync, source) });
    await expect.poll(() => found(client, 'first')).toEqual([`${source}/a.md`]);
  }
  await sleep(2500);
  await expect.poll(() => descriptorsOf(child.pid)).toBeLessThanOrEqual(before);
});

test('a server follows a folder that was moved away and back', async () => {
  const project = new Project({ 'pinax.yaml': config(), 'docs/sub/a.md': 'first' });
  const { client } = await serving(project);
  const isStale = async () => (await client.getCatalogStatus()).status === 'stale';
  await expect.poll(() => found(client, 'first')).toEqual(['docs/sub/a.md']);
  renameSync(project.path('docs'), project.path('away'));
  await expect.poll(isStale).toBe(true);
  renameSync(project.path('away'), project.path('docs'));
  await expect.poll(isStale).toBe(false);
  project.write({ 'docs/sub/a.md': 'second' });
  await expect.poll(() => found(client, 'second')).toEqual(['docs/sub/a.md']);
});
