import { expect, onTestFinished, test } from 'vitest';
import { scannedDocs } from '../../test/support/project.js';
import { openStore } from '../adapters/store/open.js';
import { loadConfig } from '../app/config/file.js';
import { newOwner } from '../catalog/sync/owner.js';

test('a scan counts as running only while a process works on it', async () => {
  const { project, catalog: scanner } = await scannedDocs({ 'a.md': '# Refunds' });
  // Its background work goes on after the scan, and would take up the jobs that are queued below.
  await scanner.close();
  const catalog = await project.open();
  const config = loadConfig(project.path('pinax.yaml'));
  const store = await openStore(config.store.locate());
  onTestFinished(() => store.close());
  const [{ fingerprint }] = config.sources;
  const job = { source: 'docs', fingerprint, priority: 'NORMAL' };
  const notice = async () => (await catalog.search({ query: 'refunds' })).notice;

  await store.writer.enqueue([{ ...job, task: 'survey', path: '' }]);
  expect(await notice()).toBeUndefined();

  const owner = newOwner();
  await store.writer.claim({ owner, fingerprints: [fingerprint], leaseMs: 60_000, maxJobs: 1, maxBytes: 1 });
  expect(await notice()).toBe('The scan of docs has not finished.');

  await store.writer.release(owner);
  await store.writer.enqueue([{ ...job, task: 'read', path: 'docs/b.md' }]);
  expect(await notice()).toMatch(/^docs may be out of date\. Its last scan was stopped.*`pinax scan`/);

  await catalog.scan();
  expect(await notice()).toBeUndefined();
});
