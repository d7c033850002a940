// biome-ignore-all lint/suspicious/noTemplateCurlyInString: clients write their variables so
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Project } from '../../../test/support/project.js';
import { addSources } from '../../app/config/edit.js';

async function imported(name, text) {
  const project = new Project({ [name]: typeof text === 'string' ? text : JSON.stringify(text) });
  const add = () => addSources(project.path('pinax.yaml'), { target: project.path(name) });
  const read = (file) => readFileSync(project.path(file), 'utf8');
  return { ...(await add()), add, read, project, sources: parse(read('pinax.yaml')).sources };
}

test("a client's servers come without their secrets, and without Pinax", async () => {
  const { names, notes, sources, read, add } = await imported('.mcp.json', {
    mcpServers: {
      'My Git': {
        command: 'npx',
        args: ['git', '--api-key', 'hunter1', 'postgres://u:hunter2@h/db'],
        env: { ANY: 'hunter3', HOME_DIR: '${HOME}' },
      },
      'my git': {
        type: 'http',
        url: 'https://example.com/mcp?key=hunter4',
        headers: { Authorization: 'Bearer hunter5' },
      },
      catalog: { command: 'npx', args: ['pinax', 'serve'] },
      broken: { args: [] },
      unready: { command: 'x', envFile: '.env' },
      quoted: { command: 'x', env: { A: 'hunter6', B: '\'a\' #"b" #`c` #' } },
    },
  });
  expect(names).toEqual(['my-git', 'my-git-2']);
  expect(notes).toEqual(
    expect.arrayContaining([
      'Skipped catalog: it is Pinax itself.',
      'Skipped broken: it needs either a command or a URL.',
    ]),
  );
  expect(sources['my-git']).toMatchObject({ type: 'mcp', command: 'npx', env: { HOME_DIR: '${HOME}' } });
  expect(read('pinax.yaml')).not.toContain('hunter');
  expect(read('.pinax/.env').match(/hunter\d/g)).toHaveLength(5);

  const before = [read('pinax.yaml'), read('.pinax/.env')];
  expect((await add()).names).toEqual(names);
  expect([read('pinax.yaml'), read('.pinax/.env')]).toEqual(before);
});

test("VS Code's comments and variables are understood", async () => {
  const { sources, notes, project } = await imported(
    '.vscode/mcp.json',
    '\ufeff{ // Ours\r\n "servers": { "files": { "command": "x", "args": ["${workspaceFolder}/a"], "env": { "A": "${env:B}", "C": "${input:api-key}" }, } } }',
  );
  expect(sources.files).toMatchObject({ args: [project.path('a')], env: { A: '${B}', C: '${API_KEY}' } });
  expect(notes).toContain('files needs API_KEY, in the environment or in .pinax/.env.');
});

test.each([
  ['{\n"mcpServers": {', ':2: This is not valid JSON'],
  ['{"name": "a package"}', 'has neither `mcpServers` nor `servers`'],
])('%j is refused with its cause', async (text, cause) => {
  await expect(imported('mcp.json', text)).rejects.toThrow(cause);
});
