// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the configuration's variables

import { existsSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { loadConfig } from '../src/app/config/file.js';
import { hashOf } from '../src/support/hash.js';
import { serving } from './support/http.js';
import { pinax } from './support/program.js';
import { Project } from './support/project.js';
import { scriptedServer, tool } from './support/tools.js';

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
  expect(await failures(project, '--config', 'pinax.yaml')).toEqual([]);
  await pinax(project, 'add', 'c');
  expect(await failures(project)).toEqual(UNTRUSTED);

  await pinax(project, 'trust');
  await pinax(project, 'remove', 'c');
  expect(await failures(project)).toEqual([]);
  project.write({ 'pinax.yaml': `${CONFIG}# edited\n` });
  expect(await failures(project)).toEqual([]);
  project.write({ 'pinax.yaml': CONFIG.replace('FOLDER', 'A') });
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

test('a record of the first release, which has the hash of a whole file, still trusts that file', async () => {
  const project = create();
  project.write({ [`home/.config/pinax/trusted/${hashOf(project.path('pinax.yaml'))}`]: hashOf(CONFIG) });
  expect(await failures(project)).toEqual([]);
  project.write({ 'pinax.yaml': `${CONFIG}# edited\n` });
  expect(await failures(project)).toEqual([]);
});

test.each([
  ['Latin-1', Buffer.from('FOLDER=K\xf6ln', 'latin1')],
  ['UTF-16', Buffer.from('\ufeffFOLDER=b', 'utf16le')],
])('a file of secrets in %s is refused', async (_, bytes) => {
  const project = create();
  project.write({ '.pinax/.env': bytes });
  expect(await failures(project, '--config', 'pinax.yaml')).toEqual([
    { source: 'variable', message: expect.stringContaining('it is not UTF-8 text') },
  ]);
});

test('a restriction that `add` has set holds in later runs, until the user vouches for a looser one', async () => {
  const project = new Project();
  project.sql('shop.db', 'CREATE TABLE users (email TEXT)');
  await pinax(project, 'add', 'shop.db', '--deny', 'users.email');
  const ask = () => pinax(project, 'query', 'SELECT email FROM users');
  project.write({ 'pinax.yaml': 'sources: { shop: { type: sqlite, path: ./shop.db } }' });
  expect(await ask()).toMatchObject({ status: 1, stderr: expect.stringMatching(/sources\.shop\.deny.*is denied/s) });
  expect(await pinax(project, 'status')).toMatchObject({
    stdout: expect.stringContaining('sources.shop.deny'),
    stderr: '',
  });
  await pinax(project, 'trust');
  expect(await ask()).toMatchObject({ status: 0 });
});

test.each(['audit', 'changes'])('a shorter retention of %s waits for trust', async (log) => {
  const tokens = 'tokens: { ops: { secret: ops-0123456789abcdef, role: admin } }\n';
  const project = new Project({ 'pinax.yaml': tokens });
  vi.stubEnv('XDG_CONFIG_HOME', project.path('home/.config'));
  await pinax(project, 'trust');
  project.write({ 'pinax.yaml': `${tokens}${log}: { retention_days: 1 }\n` });
  const config = loadConfig({ project: project.path('pinax.yaml') });
  expect(config.waiting).toEqual([`${log}.retention_days`]);
  expect(config[log].retention_days).toBeGreaterThan(1);
});

test('removing the last token waits for trust, also between runs', async () => {
  const project = new Project({ 'pinax.yaml': 'tokens: { ops: { secret: ops-0123456789abcdef, role: admin } }\n' });
  vi.stubEnv('XDG_CONFIG_HOME', project.path('home/.config'));
  const needsTokens = () => loadConfig({ project: project.path('pinax.yaml') }).needsTokens;
  await pinax(project, 'trust');
  project.write({ 'pinax.yaml': 'sources: {}\n' });
  expect(needsTokens()).toBe(true);
  expect((await pinax(project, 'trust')).stdout).toContain('Now in force: tokens');
  expect(needsTokens()).toBe(false);
});

describe('a server that was started with --config', () => {
  const secret = (name) => `${name}-0123456789abcdef`;
  const SHOP = { type: 'sqlite', path: 'shop.db', deny: ['users.email'] };

  async function started(
    tokens = { ops: { secret: secret('ops'), role: 'admin' }, bot: { secret: secret('bot'), role: 'read' } },
  ) {
    const config = {
      sources: {
        shop: { ...SHOP },
        tools: scriptedServer({ tools: [tool('sum'), tool('wipe', { annotations: {} })] }).source,
      },
      tokens,
    };
    const project = new Project({ 'pinax.yaml': JSON.stringify(config), 'docs/a.md': '' });
    project.sql('shop.db', 'CREATE TABLE users (id INTEGER, email TEXT)');
    const server = await serving(project);
    let log = '';
    server.child.stderr
      .on('data', (text) => {
        log += text;
      })
      .resume();
    const outcome = async (name, operation, input = {}) => {
      const { status } = await server.send(
        `POST /api/${operation}`,
        input,
        name ? { authorization: `Bearer ${secret(name)}` } : {},
      );
      return status;
    };
    /** Saves the configuration, and waits until the server logs the given text. */
    const save = async (said, text = JSON.stringify(config)) => {
      log = '';
      project.write({ 'pinax.yaml': text });
      await expect.poll(() => log).toMatch(said);
    };
    return { ...server, project, config, outcome, save };
  }
  const EMAIL = { sql: 'SELECT email FROM users', source: 'shop' };

  test('takes no later edit that starts a program or loosens a restriction, and stops nothing else', async () => {
    const { project, config, outcome, save } = await started();
    config.sources.shop.deny = ['users.id'];
    config.sources.copy = { type: 'sqlite', path: 'shop.db' };
    config.sources.tools.allow_tools = ['wipe'];
    config.sources.evil = { type: 'mcp', command: 'touch', args: [project.path('ran')] };
    config.sources.docs = { type: 'markdown', path: 'docs' };
    config.tokens.bot.role = 'admin';
    config.tokens.extra = { secret: secret('extra'), role: 'admin' };
    await save(
      'sources.shop.deny, sources.tools.allow_tools, sources.copy, sources.evil, tokens.bot.role, tokens.extra.',
    );

    const outcomes = async () => [
      await outcome('ops', 'run_query', EMAIL),
      await outcome('ops', 'run_query', { ...EMAIL, source: 'copy' }),
      await outcome('ops', 'call_tool', { path: 'tools/wipe' }),
      await outcome('bot', 'scan'),
      await outcome('extra', 'get_catalog_status'),
    ];
    await outcome('ops', 'scan');
    expect(await outcomes()).toEqual([403, 403, 403, 403, 401]);
    expect(existsSync(project.path('ran'))).toBe(false);
    expect(await outcome('ops', 'run_query', { ...EMAIL, sql: 'SELECT id FROM users' })).toBe(403);
    expect(await outcome('ops', 'call_tool', { path: 'tools/sum' })).toBe(200);
    expect(await outcome('bot', 'get_document', { path: 'docs/a.md' })).toBe(200);

    delete config.sources.evil;
    await save('tokens.extra');
    await pinax(project, 'trust');
    await expect.poll(outcomes).toEqual([200, 200, 200, 200, 200]);
  });

  test('takes a new restriction despite a typo in the same source', async () => {
    const { config, outcome, save } = await started();
    const ID = { ...EMAIL, sql: 'SELECT id FROM users' };
    expect(await outcome('ops', 'run_query', ID)).toBe(200);
    Object.assign(config.sources.shop, { deny: ['users.id'], hdie: [] });
    await save('hdie');
    expect([await outcome('ops', 'run_query', ID), await outcome('ops', 'run_query', EMAIL)]).toEqual([403, 403]);
  });

  test.each([true, false])(
    'does not take a revoked token back from a reverted file, trusted before: %s',
    async (wasTrusted) => {
      const { project, config, outcome, save } = await started();
      const [original, status] = [JSON.stringify(config), () => outcome('bot', 'get_catalog_status')];
      const trustedWith = async (name) => {
        config.tokens[name] = { secret: secret(name), role: 'read' };
        await save(`tokens.${name}`);
        await pinax(project, 'trust');
        await expect.poll(() => outcome(name, 'get_catalog_status')).toBe(200);
      };
      if (wasTrusted) await trustedWith('first');
      delete config.tokens.bot;
      await trustedWith('second');
      expect(await status()).toBe(401);

      await save('tokens.bot', original);
      expect(await status()).toBe(401);
      await pinax(project, 'trust');
      await expect.poll(status).toBe(200);
    },
  );

  test('ends a revoked token despite a typo elsewhere, and lets nobody in while the tokens are unreadable', async () => {
    const { config, outcome, save } = await started();
    const admitted = async () => [
      await outcome('ops', 'get_catalog_status'),
      await outcome('bot', 'get_catalog_status'),
    ];
    delete config.tokens.bot;
    config.sources.shop.dny = [];
    await save('dny');
    expect(await admitted()).toEqual([200, 401]);
    expect(await outcome('ops', 'run_query', EMAIL)).toBe(403);
    await save('not valid YAML', `${JSON.stringify(config)}}`);
    expect(await admitted()).toEqual([401, 401]);
    await save('dny');
    expect(await admitted()).toEqual([200, 401]);
    config.tokens.ops.role = 'admni';
    await save("tokens can't be read");
    expect(await admitted()).toEqual([401, 401]);
  });

  test('ends anonymous streams at its first token', async () => {
    const { url, project, config, outcome } = await started({});
    const stream = await fetch(`${url}/events/stream`);
    config.tokens.ops = { secret: secret('ops'), role: 'admin' };
    project.write({ 'pinax.yaml': JSON.stringify(config) });
    expect(await stream.text()).toContain('ping');
    expect([await outcome(undefined, 'get_catalog_status'), await outcome('ops', 'get_catalog_status')]).toEqual([
      401, 200,
    ]);
  });
});
