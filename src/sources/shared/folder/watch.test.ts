import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  watch as watchFolder,
} from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Project, under } from '../../../../test/support/project.js';
import { isDocumentName } from '../../../model/paths.js';
import { FolderWatch } from './watch.js';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, watch: vi.fn(fs.watch) };
});

const PAGES = { 'a.md': '', 'sub/deep/b.md': '' };
/** Longer than a poll of the root, so that no report of an earlier change can pass for that of a save. */
const QUIET_MS = 700;

async function watching(project: Project) {
  const [changed, failed] = [vi.fn(), vi.fn()];
  const watch = new FolderWatch(project.path('docs'), isDocumentName, changed, failed);
  onTestFinished(() => watch.stop());
  await watch.start();
  const quiet = async () => {
    do {
      changed.mockClear();
      await sleep(QUIET_MS);
    } while (changed.mock.calls.length > 0);
  };
  return {
    watch,
    changed,
    failed,
    quiet,
    async hearsSaves() {
      for (const name of Object.keys(PAGES)) {
        await quiet();
        project.write({ [`docs/${name}`]: 'saved' });
        await expect.poll(() => changed).toHaveBeenCalled();
      }
      expect(failed).not.toHaveBeenCalled();
    },
  };
}

const move = (project: Project, from: string, to: string) => renameSync(project.path(from), project.path(to));

function inotifyWatches() {
  return readdirSync('/proc/self/fdinfo')
    .map((fd) => `/proc/self/fdinfo/${fd}`)
    .flatMap((file) => (existsSync(file) ? (readFileSync(file, 'utf8').match(/^inotify /gm) ?? []) : [])).length;
}

test.each([
  ['docs', 0],
  ['docs', 100],
  ['docs', 1200],
  ['docs/sub', 100],
])('saves are heard after %s was away for %i ms', async (folder, ms) => {
  const project = new Project(under('docs', PAGES));
  const { hearsSaves } = await watching(project);
  move(project, folder, 'away');
  if (ms > 0) await sleep(ms);
  move(project, 'away', folder);
  await hearsSaves();
});

test.each(['docs', 'docs/sub'])('saves are heard after %s was deleted and made again at once', async (folder) => {
  const project = new Project(under('docs', PAGES));
  const { hearsSaves } = await watching(project);
  project.remove(folder);
  project.write(under('docs', PAGES));
  await hearsSaves();
});

test('saves are heard in a folder that took the place of one that was moved out and deleted', async () => {
  const project = new Project(under('docs', PAGES));
  const { hearsSaves, quiet } = await watching(project);
  move(project, 'docs/sub', 'away');
  project.remove('away');
  await quiet();
  project.write(under('docs', PAGES));
  await hearsSaves();
});

test('a linked root is followed to its new target, and the former one is no longer heard', async () => {
  const project = new Project({ ...under('first', PAGES), ...under('second', PAGES) });
  symlinkSync('first', project.path('docs'));
  const { hearsSaves, quiet, changed } = await watching(project);
  symlinkSync('second', project.path('next'));
  move(project, 'next', 'docs');
  await expect.poll(() => changed).toHaveBeenCalled();
  await hearsSaves();
  await quiet();
  project.write({ 'first/a.md': 'saved' });
  await sleep(QUIET_MS);
  expect(changed).not.toHaveBeenCalled();
});

test('a root that is missing at the start is reported when it comes', async () => {
  const project = new Project();
  const { hearsSaves, changed } = await watching(project);
  project.write(under('docs', PAGES));
  await expect.poll(() => changed).toHaveBeenCalled();
  await hearsSaves();
});

test.runIf(process.platform === 'linux')('a folder that vanishes during the walk stops nothing', async () => {
  const project = new Project({ ...under('docs', PAGES), 'docs/vanishing/c.md': '' });
  const real = vi.mocked(watchFolder).getMockImplementation();
  onTestFinished(() => void vi.mocked(watchFolder).mockImplementation(real));
  vi.mocked(watchFolder).mockImplementation((folder, ...rest) => {
    if (folder.endsWith('vanishing')) project.remove('docs/vanishing');
    return real(folder, ...rest);
  });
  await (await watching(project)).hearsSaves();
});

test.runIf(process.platform === 'linux')('each listed folder has one watch, until it leaves or all stop', async () => {
  const project = new Project(under('docs', { ...PAGES, 'node_modules/x/c.md': '', '.git/objects/d': '' }));
  const { watch } = await watching(project);
  expect(inotifyWatches()).toBe(3);
  mkdirSync(project.path('docs/new/inner'), { recursive: true });
  await expect.poll(inotifyWatches).toBe(5);
  move(project, 'docs/sub', 'away');
  await expect.poll(inotifyWatches).toBe(3);
  await watch.stop();
  expect(inotifyWatches()).toBe(0);
});

test.runIf(process.platform === 'linux')('running out of watches is reported, and gives all back', async () => {
  const limit = Object.assign(new Error('no more watches'), { code: 'ENOSPC' });
  vi.mocked(watchFolder)
    .mockImplementationOnce(vi.mocked(watchFolder).getMockImplementation())
    .mockImplementationOnce(() => {
      throw limit;
    });
  const { failed } = await watching(new Project(under('docs', PAGES)));
  expect([failed.mock.calls, inotifyWatches()]).toEqual([[[limit]], 0]);
});
