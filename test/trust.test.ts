// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the configuration's variables
import { expect, test } from 'vitest';
import { pinax } from './support/program.js';
import { Project } from './support/project.js';

const CONFIG = 'sources:\n  plain: { type: markdown, path: a }\n  variable: { type: markdown, path: "${FOLDER}" }\n';
const create = () =>
  new Project({
    'a/x.md': '',
    'b/x.md': '',
    'c/x.md': '',
    'pinax.yaml': CONFIG,
    '.pinax/.env': '\ufeffA=1\r\n  \r\nFOLDER=b\r\n',
  });
const failures = async (project, ...args) => (await pinax(project, 'scan', '--json', ...args)).json().failed_sources;
const UNTRUSTED = [{ source: 'variable', message: expect.stringContaining('pinax trust') }];

test("a found file reads variables only while it is trusted, and Pinax's own edits keep it so", async () => {
  const project = create();
  expect(await failures(project)).toEqual(UNTRUSTED);
  expect(await pinax(project, 'connect', 'cursor')).toMatchObject({ status: 1, stdout: '' });
  expect(await failures(project, '--config', 'pinax.yaml')).toEqual([]);
  await pinax(project, 'add', 'c');
  expect(await failures(project)).toEqual(UNTRUSTED);

  await pinax(project, 'trust');
  await pinax(project, 'remove', 'c');
  expect(await failures(project)).toEqual([]);
  project.write({ 'pinax.yaml': `${CONFIG}# edited\n` });
  expect((await pinax(project, 'status')).stdout).toMatch(/variable .*`pinax trust`/);
  expect(await failures(project)).toEqual(UNTRUSTED);
});

test('an unset variable fails only its own source', async () => {
  const project = create();
  project.remove('.pinax');
  expect(await failures(project, '--config', 'pinax.yaml')).toEqual([
    { source: 'variable', message: expect.stringContaining('FOLDER is set neither') },
  ]);
});
