import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { createDatabase, lacksServer } from './support/databases.js';
import { environment, MAIN, pinax } from './support/program.js';
import type { Project } from './support/project.js';

const AREAS = "CREATE TABLE area (name TEXT); INSERT INTO area VALUES ('Japan'), ('Peru')";
const configOf = (project: Project) => parse(readFileSync(project.path('pinax.yaml'), 'utf8'));

test.skipIf(lacksServer('postgres'))(
  'a new server gets `profile: match`, and one that is there keeps its setting',
  async () => {
    const { sql, project, target, name } = await createDatabase('postgres');
    await sql(AREAS);
    expect((await pinax(project, 'add', target)).stderr).toMatch(
      /up to 12,000 rows of each table.*each join.*up to 11,000 keys/s,
    );
    expect(configOf(project).sources[name].profile).toBe('match');
    expect((await pinax(project, 'context', 'japan')).stdout).toContain("{'Japan', …}");

    expect((await pinax(project, 'add', target, '--no-profile')).stderr).not.toContain('12,000');
    expect((await pinax(project, 'add', target, '--hide', 'tmp_*')).stderr).not.toContain('12,000');
    expect(configOf(project).sources[name].profile).toBe(false);
    expect((await pinax(project, 'context', 'japan')).stdout).not.toContain('Japan');
  },
);

/** Runs `pinax add target` on a terminal that `script` makes, and types each answer once its question shows. */
async function addOnTerminal(project: Project, answers: [question: string, keys: string][], options = '') {
  const command = `stty cols 300; '${process.execPath}' ${options} '${MAIN}' add target`;
  const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: project.root, env: environment(project) });
  onTestFinished(() => void child.kill('SIGKILL'));
  const closed = once(child, 'close');
  let shown = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    shown += stripVTControlCharacters(text);
  });
  for (const [question, keys] of answers) {
    await expect.poll(() => shown, { timeout: 30_000 }).toContain(question);
    child.stdin.write(keys);
  }
  const [status] = await closed;
  return { shown, status };
}

test.skipIf(process.platform !== 'linux')(
  'on a terminal, `add` offers embeddings, and says what they lack',
  async () => {
    const { sql, project } = await createDatabase('sqlite');
    await sql(AREAS);
    const declined = await addOnTerminal(project, [
      ['12,000 rows', '\r'],
      ['search by meaning', '\r'],
    ]);
    expect(declined).toMatchObject({ status: 0, shown: expect.not.stringContaining('150 MB') });
    expect(configOf(project)).toEqual({ sources: { target: { type: 'sqlite', path: './target', profile: 'match' } } });

    project.write({
      'register.mjs': "import { register } from 'node:module'; register('./without-runtime.mjs', import.meta.url);",
      'without-runtime.mjs': `export function resolve(name, context, next) {
      if (name === 'onnxruntime-web') throw new Error('It is not installed.');
      return next(name, context);
    }`,
    });
    const accepted = await addOnTerminal(project, [['150 MB', 'y']], '--import ./register.mjs');
    expect(accepted).toMatchObject({
      status: 0,
      shown: expect.stringContaining('which is not installed. Run `npm install'),
    });
    expect(configOf(project).models).toEqual({ embeddings: { provider: 'local' } });
  },
);
