import { describe, expect, onTestFinished, test } from 'vitest';
import { commitEntries, Project } from '../../../test/support/project.js';
import { pack } from '../../model/packed-entry.js';
import { parseDocument } from '../../sources/markdown/document.js';
import { openStore } from './open.js';

async function open(file = new Project().path('catalog.db')) {
  const store = await openStore({ file });
  onTestFinished(() => store.close());
  const request = (name, more = {}) => {
    const path = `s/${name}`;
    const item = { path, version: more.version ?? '1', bytes: more.bytes };
    return store.writer.enqueue([
      { source: 's', fingerprint: 'f', task: 'read', path, priority: 'NORMAL', item, ...more },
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
    await request('a', { version: '2' });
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

describe('processes that share a catalog', () => {
  async function three() {
    const file = new Project().path('catalog.db');
    return Promise.all([open(file), open(file), open(file)]);
  }

  test('open it together, and never claim the same job', async () => {
    const all = await three();
    expect(new Set(await Promise.all(all.map(({ reader }) => reader.catalogId()))).size).toBe(1);
    for (let at = 0; at < 60; at++) await all[0].request(`p${at}`);
    const work = async ({ claim, commit }, owner) => {
      const changes = [];
      for (let batch = await claim({ owner, maxJobs: 3 }); batch; batch = await claim({ owner, maxJobs: 3 }))
        changes.push(...(await commit(batch)));
      return changes;
    };
    const changes = (await Promise.all(all.map((one, at) => work(one, `process ${at}`)))).flat();
    expect(changes.map(({ seq }) => seq).sort((a, b) => a - b)).toEqual(Array.from({ length: 60 }, (_, at) => at + 1));
    expect(await all[1].reader.jobCounts()).toMatchObject({ completed: 60, pending: 0, in_progress: 0 });
  });

  test('queue scheduled work once', async () => {
    const request = { source: 's', fingerprint: 'f', task: 'survey', path: '', priority: 'NORMAL' };
    const queued = await Promise.all((await three()).map(({ store }) => store.writer.enqueueOnce([request], 10 ** 13)));
    expect(queued.flat()).toHaveLength(1);
  });

  test('hear of every event, and never see one before those with lower ids', async () => {
    const [{ store, reader }, ...writers] = await three();
    const seen = [];
    let reading = Promise.resolve();
    const catchUp = async () => void seen.push(...(await reader.events(seen.at(-1)?.id ?? 0, 10 ** 6)));
    onTestFinished(
      store.watchEvents(() => {
        reading = reading.then(catchUp).catch(() => {});
      }),
    );
    const write = async ({ store, request, claim, commit }, who) => {
      for (let at = 0; at < 20; at++) {
        await request(`${who}-${at}`);
        const crumb = { id: `${who}-${at}`, by: 'me', title: '', tags: [], context: '1', extras: '{}' };
        await Promise.all([store.writer.createBreadcrumb(crumb), claim().then((batch) => batch && commit(batch))]);
      }
    };
    await Promise.all(writers.map(write));
    const { last } = await reader.eventRange();
    await expect.poll(() => seen.map(({ id }) => id)).toEqual(Array.from({ length: last }, (_, at) => at + 1));
    expect(seen.filter(({ type }) => type === 'breadcrumb.updated')).toHaveLength(40);
  });
});

test('takes names of any length, and text with any characters', async () => {
  const { store, reader, request, claim, commit } = await open();
  const long = Array.from({ length: 600 }, (_, at) => String.fromCodePoint(0x4e00 + ((at * 7919) % 20_000))).join('');
  await request('a.md');
  await commit(
    await claim(),
    `---\ntitle: "a\\0b\\ud800"\naliases: [${long}${long}]\n---\n[[${long}]] \`${long}${long}.b\` ${long} :name + $1`,
  );
  await store.writer.resolveLinks(10);
  expect(await reader.entry('s/a.md')).toMatchObject({
    title: expect.stringMatching(/^a.b/s),
    body: expect.stringContaining(':name + $1'),
  });
  expect(await reader.linksFrom(['s/a.md'])).toMatchObject([{ state: 'missing' }]);
});

test('a source with more entries than one transaction removes goes whole, and leaves its neighbour', async () => {
  const { store } = await open();
  const paths = [...Array.from({ length: 2001 }, (_, at) => `s/${at}.md`), 's2/a.md'];
  await commitEntries(store, new Map(paths.map((path) => [path, parseDocument(path, 'plain', '')])));
  expect(await store.writer.removeSource('s')).toBe(2001);
  expect(await store.reader(['s', 's2']).entryCounts()).toMatchObject([{ source: 's2', entries: 1 }]);
});
