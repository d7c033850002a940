import { expect, onTestFinished, test } from 'vitest';
import { scannedDocs } from '../../test/support/project.js';
import { App } from '../app/app.js';
import { loadConfig } from '../app/config/file.js';
import { LOCAL_USER } from '../model/caller.js';
import { exportPieces } from './export.js';

test('an export is of one moment, whatever is scanned while it is read', async () => {
  const pages = Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`a${at}.md`, '[last](z.md)']));
  const { catalog, project } = await scannedDocs({ ...pages, 'z.md': '' });
  const app = await App.open(loadConfig(project.path('pinax.yaml')));
  onTestFinished(() => app.close());

  let text = '';
  for await (const piece of exportPieces(app.context(LOCAL_USER), { format: 'json' })) {
    if (text === '') {
      project.remove('docs/z.md');
      expect(await catalog.scan()).toMatchObject({ deleted: 1, broken_links: 600 });
    }
    text += piece;
  }
  expect(JSON.parse(text).counts).toEqual({ entries: 601, links: 600, broken_links: 0 });
});
