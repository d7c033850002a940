import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Project } from '../../test/support/project.js';
import { pack } from '../core/packed-entry.js';
import { parseDocument } from '../sources/markdown/document.js';
import { openSqliteStore } from './sqlite/sqlite-store.js';

async function open(file = new Project().path('catalog.db')) {
  const store = await openSqliteStore(file);
  onTestFinished(() => store.close());
  const request = (name, more = {}) => {
    const path = `s/${name}`;
    const sighting = { path, stamp: more.stamp ?? '1', bytes: more.bytes };
    return store.writer.enqueue([
      { source: 's', fingerprint: 'f', task: 'read', path, priority: 'NORMAL', sighting, ...more },
    ]);
  };
  const claim = (more = {}) =>
    store.writer.claim({ owner: 'me', fingerprints: ['f'], leaseMs: 60_000, maxJobs: 10, maxBytes: 100, ...more });
  const commit = ({ lease, jobs }, text = '') =>
    store.writer.commit(
      lease,
      jobs.map((job) => [job, { result: 'read', entry: pack(parseDocument(job.path, 'plain', text)) }]),
    );
  return { store, reader: store.reader(['s']), request, claim, commit };
}
const pathsOf = (batch) => batch?.jobs.map((job) => job.path);

describe('the queue', () => {
  test('hands out batches by priority, then by age, within their limits', async () => {
    const { request, claim } = await open();
    await request('low', { priority: 'LOW' });
    for (const name of ['a', 'b', 'c']) await request(name, { bytes: 40 });
    await request('high', { priority: 'HIGH' });
    const batches = [await claim(), await claim(), await claim(), await claim(), await claim()];
    expect(batches.map(pathsOf)).toEqual([['s/high'], ['s/a', 's/b'], ['s/c'], ['s/low'], undefined]);
  });

  test('merges a repeated request, and only ever raises its priority', async () => {
    const { request, reader } = await open();
    const [id] = await request('a', { priority: 'LOW' });
    expect(await request('a', { priority: 'HIGH' })).toEqual([id]);
    await request('a');
    expect(await reader.job(id)).toMatchObject({ priority: 'HIGH', state: 'pending' });
  });

  test('runs a job once more, however often it was asked for while it ran', async () => {
    const { request, claim, commit, reader } = await open();
    const [id] = await request('a');
    const first = await claim();
    await request('a');
    await request('a');
    expect(await claim()).toBeUndefined();
    expect(await commit(first)).toHaveLength(1);
    expect(await commit(await claim())).toEqual([]);
    expect(await reader.job(id)).toMatchObject({ state: 'completed' });
  });

  test('drops a result that a later survey has overtaken', async () => {
    const { request, claim, commit } = await open();
    await request('a');
    const first = await claim();
    await request('a', { stamp: '2' });
    expect(await commit(first, 'old')).toEqual([]);
    expect(await commit(await claim(), 'new')).toMatchObject([{ change: 'added' }]);
  });

  test('gives a job whose lease ran out to another, and ignores its first holder', async () => {
    const { request, claim, commit, reader } = await open();
    await request('a');
    const slow = await claim({ leaseMs: -1 });
    await commit(await claim({ owner: 'other' }), 'second');
    expect(await commit(slow, 'first')).toEqual([]);
    expect((await reader.entry('s/a')).body).toBe('second');
  });

  test('a renewed lease holds', async () => {
    const { store, request, claim } = await open();
    await request('a');
    await claim({ leaseMs: -1 });
    await store.writer.renewLeases('me', 60_000);
    expect(await claim({ owner: 'other' })).toBeUndefined();
  });

  test('keeps work from a process that has configured the source otherwise', async () => {
    const { request, claim } = await open();
    await request('a');
    expect(await claim({ fingerprints: ['other'] })).toBeUndefined();
  });

  test('holds a retry back until it is due', async () => {
    const { store, request, claim, reader } = await open();
    const [id] = await request('a');
    const { lease, jobs } = await claim();
    await store.writer.commit(lease, [[jobs[0], { result: 'failed', error: 'busy', retryAt: Date.now() + 60_000 }]]);
    expect(await reader.job(id)).toMatchObject({ state: 'retrying', failures: 1, error: 'busy' });
    expect(await claim()).toBeUndefined();
  });
});

describe("a catalog's file", () => {
  test('is refused by name in a newer format', async () => {
    const project = new Project();
    await (await openSqliteStore(project.path('c.db'))).close();
    project.sql('c.db', 'PRAGMA user_version = 99');
    await expect(openSqliteStore(project.path('c.db'))).rejects.toThrow(/c\.db has format 99/);
  });

  test("is never another program's database", async () => {
    const project = new Project({ 'text.db': 'no database at all '.repeat(20) });
    project.sql('theirs.db', 'CREATE TABLE t (a)');
    const before = readFileSync(project.path('theirs.db'));
    await expect(openSqliteStore(project.path('theirs.db'))).rejects.toThrow('is not a Pinax catalog');
    expect(readFileSync(project.path('theirs.db')).equals(before)).toBe(true);
    await expect(openSqliteStore(project.path('text.db'))).rejects.toMatchObject({ code: 'store_unavailable' });
  });
});
